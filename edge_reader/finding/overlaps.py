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
        rows, low, high = [], b.min(1), b.max(1)
        for start in range(0, len(a), BLOCK):
            block = a[start : start + BLOCK, :, None]
            meet = ((block.min(1) < high) & (low < block.max(1))).all(2)
            for i, j in (np.argwhere(meet) + np.array([start, 0])).tolist():
                areas = max(cv2.contourArea(a[i]), 1e-6), max(cv2.contourArea(b[j]), 1e-6)
                rows.append((i, j, min(max(cv2.intersectConvexConvex(a[i], b[j])[0], 0), *areas), *areas))
        first, second, *areas_of_pairs = np.array(rows).reshape(-1, len(cls._fields)).T
        return cls(first.astype(np.intp), second.astype(np.intp), *areas_of_pairs)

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
    return np.array([min(cv2.minAreaRect(np.array(quad, np.float32))[1]) for quad in quads])
