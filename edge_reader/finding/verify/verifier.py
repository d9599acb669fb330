"""Looks along bands with the verifier, and reports the lines that it sees there."""

from __future__ import annotations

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
BATCH_COLUMNS = 1024  # about as many as keep the network's work in the processor's cache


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
        numbers = [end // BATCH_COLUMNS for end in accumulate(columns.tolist())]
        breaks = [i for i in range(1, len(numbers)) if numbers[i] != numbers[i - 1]]
        batches = [slice(*ends) for ends in pairwise([0, *breaks, len(columns)])]

        def verdict_on(batch: slice) -> np.ndarray:
            return self.network(sample(self.planes, asked.bands[batch], columns[batch])[None])[0, :, 0]

        verdict = np.concatenate(self.workers.map(verdict_on, batches), 1)
        bands, measures, poses, scripts, sources = trace_lines(
            verdict, asked.bands, columns, COLUMN_THRESHOLD, self.taper_gain
        )
        vertical = take_poses(bands, measures, poses)
        inherit(bands, measures, scripts, sources, asked.bands, asked.measures, asked.scripts)
        return Findings(bands, measures, scripts, vertical)
