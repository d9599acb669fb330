"""Histograms of oriented gradients (Dalal and Triggs 2005). OpenCV 5 no longer has them."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

CELL = 16  # pixels
BINS = 9  # over 180 degrees
BLOCK = 2  # cells on a side
EPSILON = 1.0  # grey levels


def cell_histograms(grey: np.ndarray) -> np.ndarray:
    """(rows, columns, BINS). Each pixel shares its gradient between the two nearest directions."""
    rows, columns = (side // CELL for side in grey.shape)
    whole_cells = np.s_[: rows * CELL, : columns * CELL]
    dx, dy = (
        cv2.Sobel(grey, cv2.CV_32F, *order, ksize=1)[whole_cells] for order in ((1, 0), (0, 1))
    )  # Eq. 1
    strength, angle = cv2.cartToPolar(dx, dy)
    position = angle * np.float32(BINS / np.pi)
    lower = position.astype(np.int32)
    upper_vote = strength * (position - lower)
    cell = (np.arange(rows * CELL)[:, None] // CELL * columns + np.arange(columns * CELL) // CELL) * BINS
    index, size = (cell + lower % BINS).ravel(), rows * columns * BINS
    lower_votes, upper_votes = (
        np.bincount(index, vote.ravel(), size).reshape(rows, columns, BINS)
        for vote in (strength - upper_vote, upper_vote)
    )
    return lower_votes + np.roll(upper_votes, 1, axis=2)


def hog(grey: np.ndarray) -> np.ndarray:
    """One float32 vector: every overlapping block of cells, each of unit length (Eq. 2)."""
    windows = sliding_window_view(cell_histograms(grey), (BLOCK, BLOCK), axis=(0, 1))
    blocks = windows.reshape(-1, BLOCK * BLOCK * BINS)
    lengths = np.sqrt((blocks**2).sum(axis=1, keepdims=True) + EPSILON**2)
    return (blocks / lengths).astype(np.float32).ravel()
