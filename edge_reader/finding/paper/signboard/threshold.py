"""One threshold a board: ink is what departs from the colour that the board's planes expect."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from ..thresholds import as_ink
from ._threshold import departures
from .boards import Board

NOBODY = 255
LEAST_THRESHOLD = 10  # Lab units; a blank board has no ink


def share_out(boards: Sequence[Board], shape: tuple[int, ...]) -> np.ndarray:
    """Give each pixel to the last board whose hull covers it, or else to the nearest."""
    owners = np.full(shape, NOBODY, np.uint8)
    for index, board in enumerate(boards):
        cv2.fillConvexPoly(owners, board.hull, index)
    is_free = owners == NOBODY
    _, nearest = cv2.distanceTransformWithLabels(
        is_free.view(np.uint8), cv2.DIST_L1, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return owners[~is_free][nearest - 1]


def otsu(histograms: np.ndarray) -> np.ndarray:
    """For each row, the last bin of the lower class. OpenCV's own takes one whole picture at a time."""
    counts = histograms.cumsum(axis=1, dtype=float)
    sums = (histograms * np.arange(histograms.shape[1], dtype=float)).cumsum(axis=1)
    count, total = counts[:, -1:], sums[:, -1:]
    return ((total * counts - sums * count) ** 2 / np.maximum(counts * (count - counts), 1)).argmax(axis=1)


def mark_ink(lab: np.ndarray, boards: Sequence[Board], fitted_shape: tuple[int, ...]) -> np.ndarray:
    """The ink of one level, (height, width, 3) uint8, on boards that were fitted at another size."""
    height, width = lab.shape[:2]
    owners, count = share_out(boards, fitted_shape), len(boards)
    # A board's rim holds some of its neighbour's colour. It gets a number of its own, to keep it out of Otsu.
    owners[cv2.morphologyEx(owners, cv2.MORPH_GRADIENT, None) > 0] += count
    owners = cv2.resize(owners, (width, height), interpolation=cv2.INTER_NEAREST)
    rescale = np.array([[fitted_shape[1] / width], [fitted_shape[0] / height], [1]], np.float32)
    planes = np.stack([board.planes for board in boards] * 2) * rescale
    distances, is_lighter, histograms = departures(lab, owners, planes)
    thresholds = np.maximum(otsu(histograms[:count]), LEAST_THRESHOLD).astype(np.uint8)
    is_ink = distances > cv2.LUT(owners, np.resize(thresholds, 256))
    return as_ink(is_ink & ~is_lighter, is_ink & is_lighter)
