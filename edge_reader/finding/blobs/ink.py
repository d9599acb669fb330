"""A blob source marks ink, and shared code does all the rest. This is that seam, and the default source."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .._planes import POLARITIES
from ..scaling import BLUE, LUMA, RED, Pyramid
from ._threshold import mark

DARK, LIGHT = POLARITIES
LEAST_CONTRAST = 7  # grey levels
LEAST_COLOUR_CONTRAST = 4
COLOUR_LEVEL = 2  # Cameras and JPEG keep too little of finer colour.
LEAST_COARSE_COLOUR = 2000  # pixels. The level after it is used too, if it has room for larger lines.


@dataclass(frozen=True, slots=True)
class Layer:
    """The ink of one plane at one level of the pyramid."""

    ink: np.ndarray
    """uint8, shaped like that level: 0 for background, else DARK or LIGHT."""
    level: int
    plane: int = 0


@dataclass(frozen=True, slots=True)
class Ink:
    """All that a source found."""

    layers: list[Layer]
    boards: tuple[np.ndarray, ...] = ()
    """Signboards as (4, 2) quads in the pixels of level 0, from a source that fits them."""


BlobSource = Callable[[Pyramid], Ink]


def find_ink(pyramid: Pyramid) -> Ink:
    """A local threshold at every level of the pyramid: the paper's colour-based method (4.1.2).

    The coarse levels stand in for a choice of window, and join the strokes of a Hangul or Han character, or
    the dots of an LED board, into one blob.
    """
    layers = []
    for level, planes in enumerate(pyramid.levels):
        ink, spread = mark(planes[LUMA], LEAST_CONTRAST)
        layers.append(Layer(ink, level))
        if level == COLOUR_LEVEL or (level == COLOUR_LEVEL + 1 and ink.size >= LEAST_COARSE_COLOUR):
            # Colour is looked at only where it says about as much as brightness does.
            layers += [
                Layer(mark(planes[p], LEAST_COLOUR_CONTRAST, spread)[0], level, p) for p in (RED, BLUE)
            ]
    return Ink(layers)
