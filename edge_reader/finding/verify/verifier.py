"""Looks along bands with the verifier, and reports the lines that it sees there."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from ...workers import ALONE, Workers
from .._planes import Planes
from ..tables import join
from ._trace_lines import MEASURES, inherit, take_poses, trace_lines
from .strips import sample

COLUMN_THRESHOLD = 0.5  # the probability at which a column joins a line
# Batches depend on the strips alone, since a strip's neighbour sways its verdict a little.
MOST_BATCH = 640  # columns: about as many as keep the network's work in the processor's cache
LEAST_BATCH = 200  # columns, beside which a call of the network costs little
SHARES = 4  # Batches come in multiples of this where they can, to keep two or four threads equally busy.


@dataclass(frozen=True, slots=True)
class Findings:
    """Bands, with what the verifier has made of them so far."""

    bands: np.ndarray
    measures: np.ndarray
    """A table of MEASURES, which _trace_lines.pxd describes."""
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
        rows = rows.nonzero()[0] if rows.dtype == bool else rows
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

        def verdict_on(batch: slice) -> np.ndarray:
            return self.network(sample(self.planes, asked.bands[batch], columns[batch])[None])[0, :, 0]

        verdict = np.concatenate(self.workers.map(verdict_on, _batches(columns)), 1)
        bands, measures, poses, scripts, sources = trace_lines(
            verdict, asked.bands, columns, COLUMN_THRESHOLD, self.taper_gain
        )
        vertical = take_poses(bands, measures, poses)
        inherit(bands, measures, scripts, sources, asked.bands, asked.measures, asked.scripts)
        return Findings(bands, measures, scripts, vertical)


def _batches(columns: np.ndarray) -> list[slice]:
    """Runs of strips with about equally many columns."""
    ends = [0, *accumulate(columns.tolist())]
    count = SHARES * math.ceil(ends[-1] / (SHARES * MOST_BATCH))
    while count > 1 and ends[-1] < count * LEAST_BATCH:
        count //= 2
    breaks = {bisect(ends, ends[-1] * k / count) for k in range(1, count)} - {len(ends)}
    return [slice(*run) for run in pairwise(sorted({0, *breaks, len(columns)}))]
