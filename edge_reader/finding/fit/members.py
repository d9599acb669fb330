"""Which blobs lie in which line. A line claims every blob inside it, from all levels of the pyramid."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ._members import find_members

TALL = 0.55  # The share of a line's height from which a blob is a whole character and not a part.


@dataclass(frozen=True, slots=True)
class Members:
    """One row for each pair of a line and a blob inside it, sorted by line."""

    lines: int
    line: np.ndarray
    blob: np.ndarray
    along: np.ndarray
    """From -1 at the line's start to 1 at its end."""
    gaps: np.ndarray
    """(m, 2): from the top line to the blob and from the blob to the base line, in heights."""
    width: np.ndarray
    """As a share of the line's length."""
    is_tall: np.ndarray
    tall: float = TALL

    @classmethod
    def of(cls, bands: np.ndarray, properties: np.ndarray, tall: float = TALL) -> Members:
        rows = find_members(bands, properties)
        line, blob = rows["line"].astype(np.intp), rows["blob"].astype(np.intp)
        gaps, is_tall = np.array([rows["above"], rows["below"]]).T, rows["above"] + rows["below"] < 1 - tall
        return cls(len(bands), line, blob, rows["along"], gaps, rows["width"], is_tall, tall)

    def sum(self, values: np.ndarray | None) -> np.ndarray:
        """Add up one value a row for each line. With None, count the rows."""
        return np.bincount(self.line, values, self.lines)
