"""Gathers what is known of each verified line, for the small network that rates it."""

from __future__ import annotations

import numpy as np

from .bands import ANGLE, HEIGHT, LENGTH, X, Y
from .members import Members
from .verifier import LOGIT, NOTES, Findings

CLUES = [
    *NOTES,
    *("height", "slant", "vertical", "script", "border"),
    *("blobs", "mass", "coverage", "tall_coverage", "tall_gap", "best_logit", "second_logit"),
]


def gather_clues(lines: Findings, members: Members, text: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """(lines, CLUES + scripts) float32. `text` is each blob's probability, `size` that of level 0."""
    bands = lines.bands
    mass = text[members.blob]
    width = mass * members.width
    tall = width * members.is_tall
    tall_coverage = members.sum(tall)
    # Text seldom comes alone, and a picture with none has no good line.
    logits = np.sort(np.append(lines.notes[:, LOGIT], (0, 0)))
    reach = (
        np.abs(np.exp(1j * bands[:, [ANGLE]]).view(np.float32))
        * (bands[:, [LENGTH]] - bands[:, [HEIGHT]])
        / 2
    )
    room = np.minimum(bands[:, X : Y + 1], np.float32(size) - bands[:, X : Y + 1]) - reach
    extra = np.empty((len(CLUES) - len(NOTES), len(lines)), np.float32)
    extra[0], extra[1], extra[2] = np.log(bands[:, HEIGHT]), np.abs(np.sin(bands[:, ANGLE])), lines.vertical
    extra[3], extra[4] = lines.scripts.max(1), np.minimum(room.min(1) / bands[:, HEIGHT], 1.5)
    extra[5], extra[6], extra[7], extra[8] = np.log1p(
        [members.sum(None), members.sum(mass), members.sum(width), tall_coverage]
    )
    extra[9] = members.sum(tall * np.abs(members.gaps).sum(1)) / (tall_coverage + 0.01)
    extra[10], extra[11] = logits[-1], logits[-2]
    return np.concatenate([lines.notes, extra.T, lines.scripts], 1, dtype=np.float32)
