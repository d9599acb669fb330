"""The default blob source: a local threshold at every level of the pyramid.

This is the paper's colour-based method (4.1.2). The coarse levels stand in for a choice of window, and
join the strokes of a Hangul or Han character, or the dots of an LED board, into one blob.
"""

from __future__ import annotations

from ..scaling import BLUE, LUMA, RED, Pyramid
from ._threshold import mark
from .layers import Ink, Layer

LEAST_CONTRAST = 5  # grey levels
LEAST_COLOUR_CONTRAST = 4
COLOUR_LEVELS = (1, 2, 3)


def find_ink(pyramid: Pyramid) -> Ink:
    layers = []
    for level, planes in enumerate(pyramid.levels):
        ink, spread = mark(planes[LUMA], LEAST_CONTRAST)
        layers.append(Layer(ink, level))
        if level in COLOUR_LEVELS:
            # Colour is looked at only where it says about as much as brightness does.
            layers += [
                Layer(mark(planes[p], LEAST_COLOUR_CONTRAST, spread)[0], level, p) for p in (RED, BLUE)
            ]
    return Ink(layers)
