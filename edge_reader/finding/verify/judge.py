"""Gathers what is known of each verified line, for the small network that rates it."""

from __future__ import annotations

import numpy as np

from ..bands import ANGLE, HEIGHT, LENGTH, NO_BANDS, X, Y
from ..fit.members import Members
from ._overlap import count_alike
from .search import Search
from .verifier import LOGIT, NOTES, Findings

CLUES = [
    *NOTES,
    *("height", "slant", "vertical", "script", "border", "best_logit", "second_logit"),
    *("blobs", "mass", "coverage", "tall_coverage", "tall_gap", "seen_alike", "seen_near", "asked"),
]
ALIKE, NEAR, SHOWN = 0.15, 0.4, 0.5  # heights
FAR_FROM_BORDER = 1.5


def gather_clues(
    search: Search, lines: Findings, members: Members, text: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    """(lines, CLUES + scripts) float32. `text` is each blob's probability, `size` that of level 0."""
    bands, height = lines.bands, lines.bands[:, HEIGHT]
    across, down = np.abs(np.cos(bands[:, ANGLE])), np.abs(np.sin(bands[:, ANGLE]))
    x, y, reach = bands[:, X], bands[:, Y], (bands[:, LENGTH] - height) / 2
    room = np.minimum(np.minimum(x, size[0] - x) - across * reach, np.minimum(y, size[1] - y) - down * reach)
    # Text seldom comes alone, and a picture with none has no good line.
    second, best = np.sort(np.append(lines.notes[:, LOGIT], (0, 0)))[-2:, None].repeat(len(lines), 1)
    place = (
        np.log(height),
        down,
        lines.vertical,
        lines.scripts.max(1),
        np.minimum(room / height, FAR_FROM_BORDER),
    )

    mass = text[members.blob]
    width = mass * members.width
    tall = width * members.is_tall
    sums = [members.sum(values) for values in (None, mass, width, tall)]
    tall_gap = members.sum(tall * np.abs(members.gaps).sum(1)) / (sums[-1] + 0.01)

    seen, asked = (np.concatenate([NO_BANDS, *rounds]) for rounds in (search.sightings, search.shortlist))
    votes = count_alike(bands, seen, ALIKE), count_alike(bands, seen, NEAR), count_alike(bands, asked, SHOWN)
    extra = np.array([*place, best, second, *np.log1p(sums), tall_gap, *np.log1p(votes)])
    return np.concatenate([lines.notes, extra.T, lines.scripts], 1, dtype=np.float32)
