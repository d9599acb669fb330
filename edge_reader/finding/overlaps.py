"""How far quads cover each other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._overlaps import find_pairs

Quads = Sequence[ArrayLike] | np.ndarray

RIVAL = 0.3  # Two lines are rivals if they share this much of the smaller one's area.


class Pairs(NamedTuple):
    """The quads of two lists whose upright boxes meet. On a page of print, they are few of all the pairs."""

    first: np.ndarray
    second: np.ndarray
    shared: np.ndarray
    """The area that both cover."""
    first_area: np.ndarray
    second_area: np.ndarray

    @classmethod
    def of(cls, these: Quads, those: Quads) -> Pairs:
        table = find_pairs(_corners(these), _corners(those))
        return cls(*(table[field] for field in cls._fields))

    @property
    def iou(self) -> np.ndarray:
        return self.shared / (self.first_area + self.second_area - self.shared)

    @property
    def share(self) -> np.ndarray:
        """Of the smaller one."""
        return self.shared / np.minimum(self.first_area, self.second_area)


def overlaps(these: Quads, those: Quads) -> tuple[np.ndarray, np.ndarray]:
    """(these, those): `Pairs.iou` and `Pairs.share` in full, for a few quads."""
    pairs, (iou, share) = Pairs.of(these, those), np.zeros((2, len(these), len(those)))
    iou[pairs.first, pairs.second], share[pairs.first, pairs.second] = pairs.iou, pairs.share
    return iou, share


def thickness_of(quads: Quads) -> np.ndarray:
    """Each one's height, or a column's width."""
    a, b, c, d = _corners(quads).T
    return np.minimum(abs(b - a + c - d), abs(c - b + d - a)) / 2


def _corners(quads: Quads) -> np.ndarray:
    """(quads, 4), as x + iy."""
    return np.array(quads, np.float64, order="C").reshape(-1, 8).view(np.complex128)
