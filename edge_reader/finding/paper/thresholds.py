"""Three of the paper's ways to mark ink in a grey picture (4.1), each for dark and for light text."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from ..blobs.ink import DARK, LIGHT, BlobSource, Ink, Layer
from ..scaling import LUMA

WINDOW = 25  # pixels on a side, at every level
NIBLACK_K = 0.4  # deviations from the mean
LEAST_MARGIN = 5  # grey levels; without it, a plain wall's noise is all ink
SAUVOLA_K = 0.15
SAUVOLA_R = 128  # grey levels: more than any window's deviation
WEAKEST_EDGE = 80  # Sobel's units: a sharp step of one grey level gives 4
SIDE_WINDOW = 7  # pixels


def at_every_level(threshold: Callable[[np.ndarray], np.ndarray]) -> BlobSource:
    return lambda pyramid: Ink(
        [Layer(threshold(planes[LUMA]), level) for level, planes in enumerate(pyramid.levels)]
    )


def niblack(grey: np.ndarray) -> np.ndarray:
    """Eq. 4.1."""
    mean, deviation = mean_and_deviation(grey)
    margin = np.maximum(NIBLACK_K * deviation, LEAST_MARGIN)
    return as_ink(grey < mean - margin, grey > mean + margin)


def sauvola(grey: np.ndarray) -> np.ndarray:
    """Eq. 4.2. K is positive whatever the text's colour: light text is dark text of the inverted picture."""
    mean, deviation = mean_and_deviation(grey)
    share = (1 - SAUVOLA_K) + (SAUVOLA_K / SAUVOLA_R) * deviation
    return as_ink(grey < mean * share, ~grey < (255 - mean) * share)


def sobel(grey: np.ndarray) -> np.ndarray:
    """Section 4.1.1. Each edge is split into its dark and its light side, as later stages need a polarity."""
    dx, dy = (cv2.Sobel(grey, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    is_edge = cv2.magnitude(dx, dy) > WEAKEST_EDGE
    middle = cv2.blur(grey, (SIDE_WINDOW, SIDE_WINDOW))
    return as_ink(is_edge & (grey < middle), is_edge & (grey > middle))


def mean_and_deviation(grey: np.ndarray, window: int = WINDOW) -> tuple[np.ndarray, np.ndarray]:
    """Two float32 pictures. Box filters keep running sums, so a wide window costs no more than a narrow."""
    mean = cv2.boxFilter(grey, cv2.CV_32F, (window, window))
    variance = cv2.sqrBoxFilter(grey, cv2.CV_32F, (window, window))
    variance -= mean * mean
    return mean, np.sqrt(np.abs(variance, out=variance), out=variance)


def as_ink(dark: np.ndarray, light: np.ndarray) -> np.ndarray:
    """One layer from two boolean masks that share no pixel."""
    return dark * np.uint8(DARK) + light * np.uint8(LIGHT)
