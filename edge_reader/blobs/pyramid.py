"""The default blob source: a local threshold at every level of the pyramid.

This is the paper's colour-based method (4.1.2). The coarse levels stand in for a choice of window, and
join the strokes of a Hangul or Han character, or the dots of an LED board, into one blob.
"""

from __future__ import annotations

import cv2
import numpy as np

from ..scaling import BLUE, LUMA, RED, Pyramid
from ._threshold import mark
from .layers import Ink, Layer

WINDOW = (21, 21)  # pixels at each level
LEAST_CONTRAST = 5  # grey levels
LEAST_COLOUR_CONTRAST = 4
COLOUR_LEVELS = (1, 2, 3)
COLOUR_ADVANTAGE = 1.5  # Cr and Cb span less than brightness does for a step that looks as large.


def local_statistics(plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean around each pixel, and the mean distance from it."""
    mean = cv2.blur(plane, WINDOW)
    return mean, cv2.blur(cv2.absdiff(plane, mean), WINDOW)


def find_ink(pyramid: Pyramid) -> Ink:
    layers = []
    for level, planes in enumerate(pyramid.levels):
        mean, spread = local_statistics(planes[LUMA])
        layers.append(Layer(mark(planes[LUMA], mean, spread, spread, LEAST_CONTRAST), level))
        if level in COLOUR_LEVELS and pyramid.colour.ndim == 3:
            # Colour is looked at only where it says more than brightness does.
            rival = cv2.convertScaleAbs(spread, alpha=1 / COLOUR_ADVANTAGE)
            for plane in (RED, BLUE):
                ink = mark(planes[plane], *local_statistics(planes[plane]), rival, LEAST_COLOUR_CONTRAST)
                layers.append(Layer(ink, level, plane))
    return Ink(layers)
