"""How far quads cover each other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

Quads = Sequence[ArrayLike] | np.ndarray

RIVAL = 0.3  # Two lines are rivals if they share this much of the smaller one's area.
BLOCK = 256  # quads whose boxes are compared with all the others at once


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
        a, b = (np.array(quads, np.float32).reshape(-1, 4, 2) for quads in (these, those))
        meetings, low, high = [np.empty((0, 2), np.intp)], b.min(1), b.max(1)
        for start in range(0, len(a), BLOCK):
            block = a[start : start + BLOCK, :, None]
            meet = ((block.min(1) < high) & (low < block.max(1))).all(2)
            meetings.append(np.argwhere(meet) + np.array([start, 0]))
        first, second = np.concatenate(meetings).T
        a, b = a[first], b[second]
        shared = np.array([area for area, _ in map(cv2.intersectConvexConvex, a, b)])
        areas = _area_of(a), _area_of(b)
        return cls(first, second, np.minimum(np.maximum(shared, 0), np.minimum(*areas)), *areas)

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
    a, b, c, d = _corners(quads)
    return np.minimum(abs(b - a + c - d), abs(c - b + d - a)) / 2


def _area_of(quads: Quads) -> np.ndarray:
    a, b, c, d = _corners(quads)
    return np.maximum(abs(((c - a).conj() * (d - b)).imag) / 2, 1e-6)


def _corners(quads: Quads) -> np.ndarray:
    """(4, quads), as x + iy."""
    return np.array(quads, np.float64, order="C").reshape(-1, 8).view(np.complex128).T
