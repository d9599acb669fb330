"""Lines that a caller has found, and only wants read."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..errors import SettingsError
from ..images import Picture
from ..result import Line, as_quad
from ..scripts import Script
from . import strips

FARTHEST = 1e6
"""Pixels from the picture's corner."""
COLUMN_SHAPE = 1.6
BOX_CORNERS = [0, 1, 2, 1, 2, 3, 0, 3]


def given_lines(quads: Iterable[ArrayLike]) -> tuple[Line, ...]:
    if not isinstance(quads, Iterable):
        raise SettingsError(f"quads must be a list, not {reprlib.repr(quads)}")
    return tuple(map(given_line, quads))


def given_line(quad: ArrayLike) -> Line:
    """A line that a caller has found. One that is much taller than wide is first taken for a column."""
    try:
        numbers = np.array(quad, np.float64)
        corners = (numbers[BOX_CORNERS] if numbers.shape == (4,) else numbers).reshape(4, 2)
    except (OverflowError, TypeError, ValueError):
        wanted = "four (x, y) corners or a box (x1, y1, x2, y2)"
        raise SettingsError(f"a quad must be {wanted}, not {reprlib.repr(quad)}") from None
    if numbers.shape == (4,) and (numbers[2:] < numbers[:2]).any():
        raise SettingsError(f"a quad of four numbers must be (x1, y1, x2, y2), not {reprlib.repr(quad)}")
    if not (np.abs(corners) < FARTHEST).all():
        raise SettingsError(f"a quad's corners must be numbers of pixels below {FARTHEST:.0f}")
    corners = clockwise(corners)
    width, height = strips.size_of(corners)
    return Line(as_quad(corners), Script.OTHER, 1.0, vertical=height > COLUMN_SHAPE * width)


def clockwise(corners: np.ndarray) -> np.ndarray:
    """The same first corner, and the others in turn. Another order would mirror or twist a strip."""
    offsets = corners - corners.mean(axis=0)
    angles = np.arctan2(offsets[:, 1], offsets[:, 0])
    return corners[np.argsort((angles - angles[0]) % (2 * np.pi), kind="stable")]


def whole_picture(picture: Picture) -> Line:
    return given_line(strips.SQUARE * (picture.width, picture.height))
