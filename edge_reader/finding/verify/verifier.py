"""Looks along bands with the verifier, and reports the lines that it sees there."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .._planes import Planes
from ..bands import turn_over
from ..tables import join
from ..workers import ALONE, Workers
from ._trace_lines import MEASURES, trace_lines
from .strips import STACKED, UPRIGHT, UPSIDE_DOWN, sample

COLUMN_THRESHOLD = 0.3  # the probability at which a column joins a line
BATCH_COLUMNS = 1024  # about as many as keep the network's work in the processor's cache
UPSIDE_DOWN_ODDS = 0.02  # against a sign that is the right way up
STEEP = 0.7  # the sine of the angle from which a band can be a column of characters
EARLIER_SHARE = 0.35  # of the look before, in a line's script evidence
LEVEL = 0.5  # the cosine of the angle up to which a band plainly runs rightwards or leftwards


@dataclass(frozen=True, slots=True)
class Findings:
    """Bands, with what the verifier has made of them so far."""

    bands: np.ndarray
    measures: np.ndarray
    """A table of MEASURES, which _trace_lines.pyx describes."""
    scripts: np.ndarray
    """(n, scripts) probabilities."""
    vertical: np.ndarray

    @classmethod
    def unseen(cls, bands: np.ndarray, ranks: np.ndarray, scripts: int) -> Findings:
        measures = np.zeros(len(bands), MEASURES)
        measures["rank"] = ranks
        return cls(bands, measures, np.zeros((len(bands), scripts), np.float32), np.zeros(len(bands), bool))

    def __len__(self) -> int:
        return len(self.bands)

    def __getitem__(self, rows: np.ndarray) -> Findings:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Findings(
            self.bands.take(rows), self.measures.take(rows), self.scripts.take(rows, 0), self.vertical[rows]
        )

    def __add__(self, other: Findings) -> Findings:
        if not (len(self) and len(other)):
            return self if len(self) else other
        return Findings(
            join(self.bands, other.bands),
            join(self.measures, other.measures),
            np.concatenate([self.scripts, other.scripts]),
            np.concatenate([self.vertical, other.vertical]),
        )


@dataclass(frozen=True, slots=True)
class Verifier:
    """The verifier, set to one picture."""

    network: Callable[[np.ndarray], np.ndarray]
    taper_gain: float
    """See `Model.taper_gain`."""
    planes: Planes
    workers: Workers = ALONE

    def look(self, asked: Findings, columns: np.ndarray) -> Findings:
        """A band may give no line, one, or several, each with corrected edges and ends."""
        breaks = np.flatnonzero(np.diff(columns.cumsum() // BATCH_COLUMNS)) + 1
        batches = [slice(*ends) for ends in pairwise([0, *breaks.tolist(), len(columns)])]

        def verdict_on(batch: slice) -> np.ndarray:
            return self.network(sample(self.planes, asked.bands[batch], columns[batch])[None])[0, :, 0]

        verdict = np.concatenate(self.workers.map(verdict_on, batches), 1)
        bands, measures, poses, scripts, sources = trace_lines(
            verdict, asked.bands, columns, COLUMN_THRESHOLD, self.taper_gain
        )
        pose = _likeliest_pose(poses, bands["angle"])
        measures["pose"] = poses[np.arange(len(pose)), pose]

        # A line in a strip's margin is a new one, and inherits nothing.
        earlier = asked[sources]
        distance = np.hypot(bands["x"] - earlier.bands["x"], bands["y"] - earlier.bands["y"])
        same = 2 * distance < np.maximum(bands["length"], earlier.bands["length"])
        measures["looks"] = earlier.measures["looks"] * same + 1
        measures["rank"] = earlier.measures["rank"] * same
        measures["earlier_logit"] = earlier.measures["logit"] * same
        scripts += earlier.scripts * (same[:, None] * np.float32(EARLIER_SHARE / (1 - EARLIER_SHARE)))

        if (turned := pose == UPSIDE_DOWN).any():
            turn_over(bands, turned)
            measures["turn"][turned] = np.pi
        return Findings(bands, measures, scripts / scripts.sum(1, keepdims=True), pose == STACKED)


def _likeliest_pose(poses: np.ndarray, angles: np.ndarray) -> np.ndarray:
    rightwards = np.cos(angles)
    odds = poses.copy()
    odds[rightwards < -LEVEL, UPRIGHT] *= UPSIDE_DOWN_ODDS
    odds[rightwards > LEVEL, UPSIDE_DOWN] *= UPSIDE_DOWN_ODDS
    odds[:, STACKED] *= np.sin(angles) > STEEP
    return odds.argmax(1)
