"""Looks along bands with the verifier, and reports the lines that it sees there."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .._planes import Planes
from ..bands import ANGLE, LENGTH, TAPER, X, Y
from ._trace_lines import MEASURES, trace_lines
from .strips import STACKED, UPSIDE_DOWN, sample

COLUMN_THRESHOLD = 0.3  # the probability at which a column joins a line
BATCH_COLUMNS = 1024  # about as many as keep the network's work in the processor's cache
UPSIDE_DOWN_ODDS = 0.02  # against a sign that is the right way up
STEEP = 0.7  # the sine of the angle from which a band can be a column of characters
EARLIER_SHARE = 0.35  # of the look before, in a line's script evidence

HISTORY = ("pose", "looks", "earlier_logit", "rank")
NOTES = (*MEASURES, *HISTORY)
TEXT, LOGIT, OPEN_START, OPEN_END, RESCALE, OFFSET, TURN, POSE, LOOKS, EARLIER_LOGIT, RANK = map(
    NOTES.index, ("text", "logit", "open_start", "open_end", "rescale", "offset", "turn", *HISTORY)
)


@dataclass(frozen=True, slots=True)
class Findings:
    """Bands, with what the verifier has made of them so far."""

    bands: np.ndarray
    notes: np.ndarray
    """(n, len(NOTES)) float32."""
    scripts: np.ndarray
    """(n, scripts) probabilities."""
    vertical: np.ndarray

    @classmethod
    def unseen(cls, bands: np.ndarray, ranks: np.ndarray, scripts: int) -> Findings:
        notes = np.zeros((len(bands), len(NOTES)), np.float32)
        notes[:, RANK] = ranks
        return cls(bands, notes, np.zeros((len(bands), scripts), np.float32), np.zeros(len(bands), bool))

    def __len__(self) -> int:
        return len(self.bands)

    def __getitem__(self, rows: np.ndarray) -> Findings:
        return Findings(self.bands[rows], self.notes[rows], self.scripts[rows], self.vertical[rows])

    def __add__(self, other: Findings) -> Findings:
        if not (len(self) and len(other)):
            return self if len(self) else other
        return Findings(
            *(np.concatenate([getattr(self, part), getattr(other, part)]) for part in self.__slots__)
        )


def look(
    verifier: Callable[[np.ndarray], np.ndarray], planes: Planes, asked: Findings, columns: np.ndarray
) -> Findings:
    """A band may give no line, one, or several, each with corrected edges and ends."""
    starts = [0, *(np.flatnonzero(np.diff(columns.cumsum() // BATCH_COLUMNS)) + 1).tolist(), len(columns)]
    batches = (sample(planes, asked.bands[a:b], columns[a:b]) for a, b in pairwise(starts))
    verdict = np.concatenate([verifier(strips[None])[0, :, 0] for strips in batches], 1)
    bands, measures, sources = trace_lines(verdict, asked.bands, columns, COLUMN_THRESHOLD)
    notes = np.zeros((len(bands), len(NOTES)), np.float32)
    notes[:, : len(MEASURES)] = measures[:, : len(MEASURES)]
    poses, scripts = measures[:, len(MEASURES) : len(MEASURES) + 3], measures[:, len(MEASURES) + 3 :]
    pose = _likeliest_pose(poses, bands[:, ANGLE])
    notes[:, POSE] = poses[np.arange(len(pose)), pose]

    # A line in a strip's margin is a new one, and inherits nothing.
    earlier = asked[sources]
    distance = np.hypot(bands[:, X] - earlier.bands[:, X], bands[:, Y] - earlier.bands[:, Y])
    same = 2 * distance < np.maximum(bands[:, LENGTH], earlier.bands[:, LENGTH])
    inherited = earlier.notes * same[:, None]
    notes[:, LOOKS], notes[:, RANK] = inherited[:, LOOKS] + 1, inherited[:, RANK]
    notes[:, EARLIER_LOGIT] = inherited[:, LOGIT]
    scripts = scripts + earlier.scripts * (same[:, None] * np.float32(EARLIER_SHARE / (1 - EARLIER_SHARE)))

    if (turned := pose == UPSIDE_DOWN).any():
        bands[turned, ANGLE] += np.pi
        bands[turned, TAPER] *= -1
        notes[turned, TURN] = np.pi
    return Findings(bands, notes, scripts / scripts.sum(1, keepdims=True), pose == STACKED)


def _likeliest_pose(poses: np.ndarray, angles: np.ndarray) -> np.ndarray:
    rightwards = np.cos(angles)
    odds = poses.copy()
    odds[rightwards < -0.5, 0] *= UPSIDE_DOWN_ODDS
    odds[rightwards > 0.5, UPSIDE_DOWN] *= UPSIDE_DOWN_ODDS
    odds[:, STACKED] *= np.sin(angles) > STEEP
    return odds.argmax(1)
