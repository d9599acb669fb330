"""What Niblack's and Sauvola's thresholds share: the statistics of a window around each pixel."""

from __future__ import annotations

import cv2
import numpy as np

from ..blobs.layers import DARK, LIGHT

WINDOW = 25  # pixels on a side, at every level


def mean_and_deviation(grey: np.ndarray, window: int = WINDOW) -> tuple[np.ndarray, np.ndarray]:
    """Two float32 pictures. Box filters keep running sums, so a wide window costs no more than a narrow."""
    mean = cv2.boxFilter(grey, cv2.CV_32F, (window, window))
    variance = cv2.sqrBoxFilter(grey, cv2.CV_32F, (window, window))
    variance -= mean * mean
    return mean, np.sqrt(np.abs(variance, out=variance), out=variance)


def as_ink(dark: np.ndarray, light: np.ndarray) -> np.ndarray:
    """One layer from two boolean masks that share no pixel."""
    return dark * np.uint8(DARK) + light * np.uint8(LIGHT)
