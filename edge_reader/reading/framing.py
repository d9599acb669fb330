"""Which way a line runs and where its ink lies, from the recogniser's first view of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import median

import numpy as np

from ..images import Picture
from ..result import Line, as_quad
from ..scripts import is_square
from . import strips
from ._decode import fit_edge
from .recogniser import Recogniser, View
from .strips import Kind

TURNS = 4
# Nats, beside a strip's mean log chance of each turn.
AS_FOUND = 1.0
RIGHT_WAY_UP = 1.0
"""Most signs are photographed the right way up."""
LIKE_THE_SIGN, LIKE_THE_PICTURE = 3.0, 1.5
RARITY = np.array([0, 1.8, 2.8, 2.2])
"""The network holds its training's odds against the rarer turns. This takes most of that off."""
COLUMNS_A_VOTE, MOST_VOTES = 10, 8
"""A strip has one vote on the way up for so many of its columns, up to a limit."""
LETTER_PITCH, SQUARE_PITCH = 18, 25
"""Pixels of a strip from one character to the next, at which a further view shows them."""
LEAST_STRETCH, MOST_STRETCH = 0.7, 1.5
THINNEST = 0.3
"""The least height of ink that is believed, in shares of the first frame's."""
FIXED_WORK = 96
"""Pixels of a strip's width that take as long to read as the work round any strip does."""
FOUND_END_MARGIN = 0.3
"""Line heights beyond the ends of a line that we found, which often lie inside its outermost characters."""


def along_length(line: Line) -> np.ndarray:
    """The line's corners, from the one that is a strip's top-left. A column lies with its top at the left."""
    return np.array([*line.quad[line.vertical :], *line.quad[: line.vertical]], np.float32)


@dataclass(slots=True)
class Cut:
    """How one strip is to be cut."""

    pixels: np.ndarray
    """The picture's, or a patch of them."""
    frame: np.ndarray
    margin: float
    """The share of the frame's length that lies beyond each end of the line."""
    stretch: float = 1
    centres: np.ndarray | None = None
    """Of a column's characters, in shares of its length."""
    height: float = field(init=False)
    """Of the frame, in `pixels`."""
    work: int = field(init=False)
    """What reading it costs, in pixels of a strip's width."""

    def __post_init__(self) -> None:
        self.height = strips.size_of(self.frame)[1]
        self.work = strips.width_of(self.frame, self.stretch) + FIXED_WORK

    @classmethod
    def first(cls, picture: Picture, line: Line, is_given: bool = False, stretch: float = 1) -> Cut:
        """A given line may be one word of several, so it gets less room at its ends than a found one."""
        quad, end = along_length(line), strips.END_MARGIN if is_given else FOUND_END_MARGIN
        length, height = strips.size_of(quad)
        pixels, quad = picture.showing(quad, height)
        margin = end * height / (length + 2 * end * height)
        return cls(pixels, strips.with_margins(quad, end=end), margin, stretch)

    def again(self, view: View, turn: Kind, side: float, stretch: float) -> Cut:
        """Upright, `side` ink heights from the ink that this cut's view showed, and at the usual pitch."""
        frame, centres = tightened(self.frame, view, side), view.centres
        if turn >= Kind.ROW_OVERTURNED:
            frame, centres = frame[[2, 3, 0, 1]], [1 - centre for centre in reversed(centres)]
        if turn % 2:
            return Cut(self.pixels, frame, 0, 1, np.array(centres or [0.5]))
        return Cut(self.pixels, frame, self.margin, stretch * _usual_stretch(frame, centres, view.texts[0]))

    @property
    def is_at_edge(self) -> bool:
        """Whether the middle of either end lies outside the picture."""
        (a, b, c, d), (height, width) = self.frame.tolist(), self.pixels.shape[:2]
        ends = (a, d), (b, c)
        return not all(0 <= x + u <= 2 * width and 0 <= y + v <= 2 * height for (x, y), (u, v) in ends)

    def crop(self, height: int, stride: int = strips.STRIDE) -> np.ndarray:
        """An upright row, in the picture's colours."""
        crop = strips.cut(self.pixels, self.frame, self.stretch, height, stride)
        if self.centres is not None:
            crop = strips.unstack(crop, self.centres * crop.shape[1])
        return crop[:, : crop.shape[1] // stride * stride]


def take_views(recogniser: Recogniser, cuts: Sequence[Cut]) -> list[View]:
    # Each is cut just before it is read, so that one thread's Python falls while another is in the network.
    crops = (cut.crop(recogniser.height, recogniser.stride) for cut in cuts)
    normalised = (strips.normalise(crop, recogniser.channels) for crop in crops)
    return recogniser.views_of(normalised, [cut.margin for cut in cuts])


def rate_turns(
    lines: Sequence[Line],
    views: Sequence[View],
    signs: Iterable[Sequence[int]],
    known: Sequence[Line] = (),
    by_picture: bool = True,
) -> np.ndarray:
    """(lines, TURNS): the nats for each way in which a line's characters may be turned in its strip.

    Digits and many letters look much the same upside down, so the lines of a sign vote on the way up.
    The nearest of the `known` lines, whose quads start at their own top-left, votes as if on the same sign.
    With `by_picture`, the lines of other signs have a smaller say.
    """
    frames = np.array([along_length(line) for line in lines]) @ np.array([1, 1j])
    # For each turn, the direction in the picture of the characters' tops. y runs down.
    ups = np.exp(1j * np.angle(frames[:, 1] - frames[:, 0]))[:, None] * (-1j) ** np.arange(1, TURNS + 1)
    weights = np.array([min(len(view.blank) / COLUMNS_A_VOTE, MOST_VOTES) for view in views])[:, None]
    kinds = np.array([view.kinds[:TURNS] for view in views])
    own = weights * (kinds + RARITY) - RIGHT_WAY_UP * ups.imag
    own[np.arange(len(lines)), [int(line.vertical) for line in lines]] += AS_FOUND

    shares = np.exp(own - own.max(axis=1, keepdims=True))
    is_text = np.exp(kinds).sum(axis=1)
    votes = (weights * shares * ups).sum(axis=1) / shares.sum(axis=1) * is_text
    of_sign = np.zeros_like(votes)
    for members in map(list, signs):
        of_sign[members] = votes[members].sum() - votes[members]
    of_picture = votes.sum() - votes
    if known:
        quads = np.array([line.quad for line in known]) @ np.array([1, 1j])
        said = MOST_VOTES * np.exp(1j * np.angle(quads[:, 0] - quads[:, 3]))
        centres = quads.mean(axis=1)
        of_sign += [said[abs(centres - centre).argmin()] for centre in frames.mean(axis=1)]
        of_picture += said.sum()
    for others, nats in ((of_sign, LIKE_THE_SIGN), (of_picture, LIKE_THE_PICTURE * by_picture)):
        own += nats * (ups * (others / (np.abs(others) + 1)).conj()[:, None]).real
    return own


def turned(line: Line, turn: Kind) -> Line:
    """The line with its quad starting at the text's own top-left."""
    steps = (int(line.vertical) - turn) % TURNS
    if not steps:
        return line
    characters = line.characters
    if characters:
        characters = tuple(as_quad(np.roll(box, -steps, axis=0)) for box in characters)
        characters = characters[::-1] if turn >= Kind.ROW_OVERTURNED else characters
    quad = as_quad(np.roll(line.quad, -steps, axis=0))
    return replace(line, quad=quad, vertical=bool(turn % 2), characters=characters)


def tightened(frame: np.ndarray, view: View, margin: float) -> np.ndarray:
    """The frame with its long sides `margin` ink heights from the ink. Found quads are often loose."""
    (top, far_top), (bottom, far_bottom) = (fit_edge(view.blank, edge) for edge in view.edges.T)
    reach, far_reach = (max(ink, THINNEST) * (0.5 + margin) for ink in (bottom - top, far_bottom - far_top))
    near, far = (top + bottom) / 2, (far_top + far_bottom) / 2
    corners = (0, near - reach), (1, far - far_reach), (1, far + far_reach), (0, near + reach)
    return strips.within(frame, corners)


def _usual_stretch(frame: np.ndarray, centres: list[float], text: str) -> float:
    """The stretch that brings condensed or wide type nearer to the usual."""
    if len(centres) < 2 or not text:
        return 1
    pitch = median([right - left for left, right in pairwise(centres)]) * strips.width_of(frame)
    usual = SQUARE_PITCH if any(map(is_square, text)) else LETTER_PITCH
    return min(max(usual / pitch, LEAST_STRETCH), MOST_STRETCH)
