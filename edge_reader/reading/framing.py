"""How a line's strips are cut: at first as it was found, and then by what its first view showed."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median

import numpy as np

from ..images import Frame, Picture
from ..result import Line
from ..scripts import is_square
from . import strips
from ._columns import View
from .recogniser import Recogniser
from .strips import Kind

LETTER_PITCH, SQUARE_PITCH = 18, 25
"""Pixels of a strip from one character to the next, at which a further view shows them."""
LEAST_STRETCH, MOST_STRETCH = 0.7, 1.5
THINNEST = 0.3
"""The least height of ink that is believed, in shares of the first frame's."""
FIXED_WORK = 96
"""Pixels of a strip's width that take as long to read as the work round any strip does."""
FOUND_END_MARGIN = 0.3
"""Line heights beyond the ends of a line that we found, which often lie inside its outermost characters."""


@dataclass(slots=True)
class Cut:
    """How one strip is to be cut."""

    pixels: np.ndarray
    """The picture's, or a patch of them."""
    frame: Frame
    margin: float = 0
    """The share of the frame's length that lies beyond each end of the line."""
    stretch: float = 1
    centres: np.ndarray | None = None
    """Where a column's characters lie, in shares of its length."""
    width: int = field(init=False)
    """Its strip's width, in pixels."""

    def __post_init__(self) -> None:
        self.width = strips.width_of(self.frame, self.stretch)

    @property
    def work(self) -> int:
        """What reading it costs, in pixels of a strip's width."""
        return self.width + FIXED_WORK

    @classmethod
    def first(cls, picture: Picture, frame: Frame, is_given: bool = False, stretch: float = 1) -> Cut:
        """A given line may be one word of several, so it gets less room at its ends than a found one."""
        end = strips.END_MARGIN if is_given else FOUND_END_MARGIN
        pixels, origin, scale = picture.showing(frame.box, frame.height)
        margin = end / (frame.length / frame.height + 2 * end)
        return cls(pixels, frame.moved(origin, scale).with_margins(strips.SIDE_MARGIN, end), margin, stretch)

    def again(self, view: View, turn: int, side: float, stretch: float) -> Cut:
        """Upright, `side` ink heights from the ink that this cut's view showed, and at the usual pitch."""
        frame, centres = _tightened(self.frame, view, side), view.centres
        if turn >= Kind.ROW_OVERTURNED:
            frame, centres = Frame(frame.c, frame.d, frame.a, frame.b), [1 - x for x in reversed(centres)]
        if turn % 2:
            return Cut(self.pixels, frame, centres=np.array(centres or [0.5]))
        return Cut(self.pixels, frame, self.margin, stretch * _usual_stretch(frame, centres, view.texts[0]))

    @property
    def is_at_edge(self) -> bool:
        """Whether the middle of either end lies outside the picture."""
        middle, half, (height, width) = self.frame.middle, self.frame.along / 2, self.pixels.shape[:2]
        x, y = abs(half.real), abs(half.imag)
        return not (x <= middle.real <= width - x and y <= middle.imag <= height - y)

    def crop(self, height: int, stride: int = strips.STRIDE) -> np.ndarray:
        """An upright row, in the picture's colours."""
        crop = strips.cut(self.pixels, self.frame, self.stretch, height, stride)
        if self.centres is None:
            return crop
        crop = strips.unstack(crop, self.centres * crop.shape[1])
        return crop[:, : crop.shape[1] // stride * stride]


def take_views(recogniser: Recogniser, cuts: Sequence[Cut]) -> list[View]:
    # Each is cut just before it is read, so that one thread's Python falls while another is in the network.
    crops = (cut.crop(recogniser.height, recogniser.stride) for cut in cuts)
    normalised = (strips.normalise(crop, recogniser.channels) for crop in crops)
    return recogniser.views_of(normalised, [cut.margin for cut in cuts])


def turned(line: Line, turn: int) -> Line:
    """The line with its quad starting at the text's own top-left."""
    if not (steps := line.vertical - turn):
        return line
    characters = line.characters and tuple(Frame.of(box, steps).quad for box in line.characters)
    if characters and turn >= Kind.ROW_OVERTURNED:
        characters = characters[::-1]
    return replace(line, quad=Frame.of(line.quad, steps).quad, vertical=bool(turn % 2), characters=characters)


def _tightened(frame: Frame, view: View, margin: float) -> Frame:
    """The frame with its long sides `margin` ink heights from the ink. Found quads are often loose."""
    (top, far_top), (bottom, far_bottom) = view.ink
    reach, far_reach = (max(ink, THINNEST) * (0.5 + margin) for ink in (bottom - top, far_bottom - far_top))
    near, far = (top + bottom) / 2, (far_top + far_bottom) / 2
    return frame.within([(0, near - reach), (1, far - far_reach), (1, far + far_reach), (0, near + reach)])


def _usual_stretch(frame: Frame, centres: list[float], text: str) -> float:
    """The stretch that brings condensed or wide type nearer to the usual."""
    if len(centres) < 2 or not text:
        return 1
    pitch = median([right - left for left, right in pairwise(centres)]) * strips.width_of(frame)
    usual = SQUARE_PITCH if any(map(is_square, text)) else LETTER_PITCH
    return min(max(usual / pitch, LEAST_STRETCH), MOST_STRETCH)
