"""Which blobs lie in which line. A line claims every blob inside it, from all levels of the pyramid."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ._members import find_members

TALL = 0.55  # The share of a line's height from which a blob is a whole character and not a part.


@dataclass(frozen=True, slots=True)
class Members:
    rows: np.ndarray
    """One for each pair of a line and a blob inside it, sorted by line. _members.pxd describes the fields."""
    tall: float = TALL

    @classmethod
    def of(cls, bands: np.ndarray, properties: np.ndarray, tall: float = TALL) -> Members:
        return cls(find_members(bands, properties, tall), tall)

    @property
    def line(self) -> np.ndarray:
        return self.rows["line"]

    @property
    def blob(self) -> np.ndarray:
        return self.rows["blob"]
