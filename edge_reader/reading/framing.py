"""Which way a line runs and where its ink lies, from the recogniser's first view of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import median

import numpy as np

from ..result import Line, as_quad
from ..scripts import is_square
from . import strips
from .recogniser import Recogniser, View
from .strips import Kind

TURNS = 4
FIXED_COST = 48
"""Pixels of a strip's width that take as long as starting a strip does."""
# Nats, beside a strip's mean log chance of each turn.
AS_FOUND = 1.0
UPRIGHT = 1.0
"""Most signs are photographed the right way up."""
LIKE_THE_SIGN, LIKE_THE_PICTURE = 3.0, 1.5
RARITY = np.array([0, 1.8, 1.8, 2.2])
"""The network holds its training's odds against the rarer turns. This takes most of that off."""
FULL_VOICE, LOUDEST = 10, 8
"""Columns. A shorter strip says less about the way up, and a longer one up to LOUDEST times as much."""
LEVEL = 0.005
"""How strongly the edges of a line's ink are drawn towards the frame's own slope."""
LETTER_PITCH, SQUARE_PITCH = 18, 30
"""Pixels of a strip from one character to the next, in type of the usual width."""
LEAST_STRETCH, MOST_STRETCH = 0.8, 1.5
THINNEST = 0.3
"""Of the first frame's height."""
FOUND_END_MARGIN = 0.3
"""Line heights beyond the ends of a line that we found, which often lie inside its outermost characters."""


def along_length(line: Line) -> np.ndarray:
    """The line's corners, from the one that is a strip's top-left. A column lies with its top at the left."""
    return np.array([*line.quad[line.vertical :], *line.quad[: line.vertical]], np.float32)


def first_frame(line: Line, scale: np.ndarray | float = 1, is_given: bool = False) -> np.ndarray:
    """A given line may be one word of several, so it gets less room at its ends than a found one."""
    return strips.with_margins(
        along_length(line) * scale, end=strips.END_MARGIN if is_given else FOUND_END_MARGIN
    )


def rate_turns(
    lines: Sequence[Line], views: Sequence[View], signs: Iterable[Sequence[int]], known: Sequence[Line] = ()
) -> np.ndarray:
    """(lines, TURNS): the nats for each way in which a line's characters may be turned in its strip.

    Digits and many letters look much the same upside down, so the lines of a sign vote on the way up.
    The nearest of the `known` lines, whose quads start at their own top-left, votes as if on the same sign.
    """
    if not lines:
        return np.empty((0, TURNS))
    frames = np.array([along_length(line) for line in lines]) @ np.array([1, 1j])
    # For each turn, the direction in the picture of the characters' tops. y runs down.
    ups = np.exp(1j * np.angle(frames[:, 1] - frames[:, 0]))[:, None] * (-1j) ** np.arange(1, TURNS + 1)
    voices = np.array([min(len(view.blank) / FULL_VOICE, LOUDEST) for view in views])[:, None]
    kinds = np.array([view.kinds[:TURNS] for view in views])
    own = voices * (kinds + RARITY) - UPRIGHT * ups.imag
    own[np.arange(len(lines)), [int(line.vertical) for line in lines]] += AS_FOUND

    shares = np.exp(own - own.max(axis=1, keepdims=True))
    is_text = np.exp(kinds).sum(axis=1)
    votes = (voices * shares * ups).sum(axis=1) / shares.sum(axis=1) * is_text
    of_sign = np.zeros_like(votes)
    for members in map(list, signs):
        of_sign[members] = votes[members].sum() - votes[members]
    of_picture = votes.sum() - votes
    if known:
        quads = np.array([line.quad for line in known]) @ np.array([1, 1j])
        said = LOUDEST * np.exp(1j * np.angle(quads[:, 0] - quads[:, 3]))
        centres = quads.mean(axis=1)
        of_sign += [said[abs(centres - centre).argmin()] for centre in frames.mean(axis=1)]
        of_picture += said.sum()
    for others, weight in ((of_sign, LIKE_THE_SIGN), (of_picture, LIKE_THE_PICTURE)):
        own += weight * (ups * (others / (np.abs(others) + 1)).conj()[:, None]).real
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
    along = (np.arange(len(view.blank)) + 0.5) / len(view.blank)
    weights = 1.05 - np.exp(view.blank)
    weights /= weights.sum()
    middle, level = weights @ along, weights @ view.edges
    slope = (weights * (along - middle)) @ view.edges / (weights @ (along - middle) ** 2 + LEVEL)
    (top, bottom), (far_top, far_bottom) = level - middle * slope, level + (1 - middle) * slope
    corners = []
    for end, upper, lower in ((0, top, bottom), (1, far_top, far_bottom)):
        reach = max(lower - upper, THINNEST) * (0.5 + margin)
        corners.append([(end, (upper + lower) / 2 - reach), (end, (upper + lower) / 2 + reach)])
    return strips.within(frame, np.array([corners[0][0], *corners[1], corners[0][1]]))


def _usual_stretch(frame: np.ndarray, view: View, text: str) -> float:
    """The stretch that brings condensed or wide type nearer to the usual."""
    if len(centres := view.centres) < 2 or not text:
        return 1
    pitch = median((centres[1:] - centres[:-1]).tolist()) * strips.width_of(frame)
    usual = SQUARE_PITCH if any(map(is_square, text)) else LETTER_PITCH
    return min(max(usual / pitch, LEAST_STRETCH), MOST_STRETCH)


@dataclass(frozen=True, slots=True)
class Retake:
    """A further view, framed by the ink that the first one found."""

    letters_below: float
    """It is taken of a line of letters whose text is so far less likely than this."""
    squares_below: float
    """The same for a line with square characters."""
    least_height: float
    """In pixels. A lower line is unsure for its blur, and not for its frame."""
    margin: float
    stretch: float = 1

    def is_wanted(self, text: str, score: float) -> bool:
        return score < (self.squares_below if any(map(is_square, text)) else self.letters_below)


@dataclass(frozen=True, slots=True)
class Shot:
    """How one strip is to be cut."""

    frame: np.ndarray
    stretch: float = 1
    centres: np.ndarray | None = None
    """Of a column's characters, in shares of its length."""

    @classmethod
    def again(cls, frame: np.ndarray, view: View, turn: Kind, retake: Retake, text: str) -> Shot:
        """`text` is what the first view read."""
        frame = tightened(frame, view, retake.margin)
        centres = view.centres if turn % 2 else None
        if turn >= Kind.ROW_OVERTURNED:
            frame, centres = np.roll(frame, 2, axis=0), None if centres is None else 1 - centres[::-1]
        if centres is None:
            return cls(frame, retake.stretch * _usual_stretch(frame, view, text))
        return cls(frame, 1, centres if len(centres) else np.array([0.5]))

    @property
    def width(self) -> int:
        return strips.width_of(self.frame, self.stretch)

    def crop(self, pixels: np.ndarray, height: int, stride: int = strips.STRIDE) -> np.ndarray:
        """An upright row, in the picture's colours."""
        crop = strips.cut(pixels, self.frame, self.stretch, height, stride)
        return crop if self.centres is None else strips.unstack(crop, self.centres * crop.shape[1])

    def strip(self, pixels: np.ndarray, recogniser: Recogniser) -> np.ndarray:
        return strips.normalise(self.crop(pixels, recogniser.height, recogniser.stride), recogniser.channels)
