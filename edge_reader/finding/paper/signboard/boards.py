"""From labelled pixels to boards.

The energy has no spatial term, so one model may cover several boards, and two models may share one.
A board is a connected region in which the fitted colour makes no step.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from ._regions import row_ends
from .fitting import Fit
from .planes import fit_models
from .superpixels import colour_steps, connected, neighbours

SEAMLESS_STEP = 12.0  # Lab units, between two models that meet on one board
LEAST_SHARE = 0.002  # of the picture's pixels
LEAST_FILL = 0.3  # of a board's convex hull; the rest is its ink
MOST_BOARDS = 100  # twice this must fit in a byte: see threshold.py


@dataclass(frozen=True, slots=True)
class Board:
    """In the pixels of the fitted picture."""

    planes: np.ndarray
    hull: np.ndarray
    thickness: float

    @property
    def quad(self) -> np.ndarray:
        """(4, 2) around the hull's pixels, clockwise from the top-left. It narrows under perspective."""
        corners = (self.hull + np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)).reshape(-1, 2)
        quad = cv2.approxPolyN(corners.astype(np.float32), 4).reshape(4, 2)
        around = quad - quad.mean(axis=0)
        quad = quad[np.arctan2(around[:, 1], around[:, 0]).argsort()]
        return np.roll(quad, -quad.sum(axis=1).argmin(), axis=0)


def find_regions(fit: Fit) -> np.ndarray:
    """Each pixel's region, the largest first. A pixel that no model explains is a region of its own."""
    first, second = neighbours(fit.labels)
    is_joined = (first == second) | (colour_steps(fit.colours) < SEAMLESS_STEP)
    return connected(fit.labels.shape, is_joined & (first >= 0) & (second >= 0))


def find_boards(lab: np.ndarray, fit: Fit) -> list[Board]:
    """The largest first. Each gets planes of its own, since its model may also serve others far away."""
    regions = find_regions(fit)
    sizes = np.bincount(regions.ravel())[:MOST_BOARDS]
    count = int((sizes >= LEAST_SHARE * regions.size).sum())
    boards = []
    for size, planes, ends in zip(
        sizes, fit_models(lab, regions, count).planes, row_ends(regions, count), strict=False
    ):
        rows = np.flatnonzero(ends[:, 0] >= 0).astype(np.intc)
        hull = cv2.convexHull(np.stack([ends[rows].ravel(), rows.repeat(2)], axis=1))
        if size >= LEAST_FILL * cv2.contourArea(hull):
            boards.append(Board(planes, hull, min(cv2.minAreaRect(hull)[1]) + 1))
    return sorted(boards, key=lambda board: -cv2.contourArea(board.hull))
