"""Ink by Sauvola's threshold (Milevskiy, Eq. 4.2), for dark and for light text."""

from __future__ import annotations

import numpy as np

from ..blobs.layers import Ink, Layer
from ..scaling import LUMA, Pyramid
from .window import as_ink, mean_and_deviation

K = 0.15
R = 128  # grey levels: more than any window's deviation


def threshold(grey: np.ndarray) -> np.ndarray:
    """K is positive whatever the text's colour: light text is dark text of the inverted picture."""
    mean, deviation = mean_and_deviation(grey)
    share = (1 - K) + (K / R) * deviation
    return as_ink(grey < mean * share, ~grey < (255 - mean) * share)


def find_ink(pyramid: Pyramid) -> Ink:
    return Ink([Layer(threshold(planes[LUMA]), level) for level, planes in enumerate(pyramid.levels)])
