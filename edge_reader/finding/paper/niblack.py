"""Ink by Niblack's threshold (Milevskiy, Eq. 4.1), for dark and for light text."""

from __future__ import annotations

import numpy as np

from ..blobs.layers import Ink, Layer
from ..scaling import LUMA, Pyramid
from .window import as_ink, mean_and_deviation

K = 0.4  # deviations from the mean
LEAST_MARGIN = 5  # grey levels; without it, a plain wall's noise is all ink


def threshold(grey: np.ndarray) -> np.ndarray:
    mean, deviation = mean_and_deviation(grey)
    margin = np.maximum(K * deviation, LEAST_MARGIN)
    return as_ink(grey < mean - margin, grey > mean + margin)


def find_ink(pyramid: Pyramid) -> Ink:
    return Ink([Layer(threshold(planes[LUMA]), level) for level, planes in enumerate(pyramid.levels)])
