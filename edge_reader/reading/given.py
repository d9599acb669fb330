"""Lines that a caller has found, and only wants read."""

from __future__ import annotations

import cmath
import math
import reprlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..errors import SettingsError
from ..images import Frame, Picture
from ..images.crops import SQUARE
from ..result import Line
from ..scripts import Script
from ..text import letters
from .evidence import Evidence
from .framing import turned
from .strips import Kind
from .views import TAKEOVER

FARTHEST = 1e6
"""Pixels from the picture's corner."""
COLUMN_SHAPE = 1.6
BOX_CORNERS = [0, 1, 2, 1, 2, 3, 0, 3]
TILTS = (5, 10, 16, 23, 31, 40)
"""Degrees, each way."""
HEIGHTS = 0.7, 1.25
"""Shares of a box's height, for one that is too loose or too tight."""
THINNEST = 0.2
"""The least share of a box's height that a tilted line in it may have."""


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
    frame = Frame.of(clockwise(corners))
    return Line(frame.quad, Script.OTHER, 1.0, vertical=frame.height > COLUMN_SHAPE * frame.length)


def clockwise(corners: np.ndarray) -> np.ndarray:
    """The same first corner, and the others in turn. Another order would mirror or twist a strip."""
    offsets = corners - corners.mean(axis=0)
    angles = np.arctan2(offsets[:, 1], offsets[:, 0])
    return corners[np.argsort((angles - angles[0]) % (2 * np.pi), kind="stable")]


def whole_picture(picture: Picture) -> Line:
    return given_line(SQUARE * (picture.width, picture.height))


def in_best_frame(
    box: Line, seen: Evidence, observe: Callable[[Sequence[Line]], Sequence[Evidence]]
) -> Evidence:
    """A caller's box is often upright while its text is not, so an unsure row is tried at several tilts.

    One of so many frames will score a little more by chance, so it must do clearly better.
    """
    if seen.best.score >= 1 - TAKEOVER or box.vertical or seen.is_foreign:
        return seen
    # What was seen in the box may have been turned the wrong way, so the frames start from the box itself.
    frames = [replace(box, quad=frame.quad) for frame in _other_frames(Frame.of(box.quad))]
    least, choices = seen.best.score + min(TAKEOVER, (1 - seen.best.score) / 2), [seen]
    for own, frame in zip(observe(frames), frames, strict=True):
        if own.best.score > least and not own.line.vertical:
            turn = Kind.ROW if own.line == frame else Kind.ROW_OVERTURNED
            choices.append(replace(own, line=turned(box, turn), opinion=seen.opinion))
    return max(choices, key=lambda each: each.best.score * len(letters(each.best.text)))


def _other_frames(box: Frame) -> Iterator[Frame]:
    """The box at other heights, and for each tilt the rectangle that touches all four sides of the box."""
    yield from (box.with_margins((share - 1) / 2, 0) for share in HEIGHTS)
    width, height = box.length, box.height
    for angle in np.radians([*TILTS, *np.negative(TILTS)]).tolist():
        cos, sin, both = math.cos(angle), abs(math.sin(angle)), math.cos(2 * angle)
        length, high = (width * cos - height * sin) / both, (height * cos - width * sin) / both
        if THINNEST * height < high < length:
            corners = ((SQUARE - 0.5) @ (length, 1j * high)) * cmath.exp(1j * angle)
            yield box.within((each.real / width + 0.5, each.imag / height + 0.5) for each in corners)
