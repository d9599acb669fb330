"""What a detection gives back. Drawing, tracking and export all consume these types."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from .scripts import Script

Point = tuple[float, float]
Quad = tuple[Point, Point, Point, Point]

DOUBTFUL = 0.5
"""A text that scores less than this is more likely wrong than right, and is shown as doubtful."""


def as_quad(corners: ArrayLike) -> Quad:
    """Turn any (4, 2) array into plain floats, to a tenth of a pixel."""
    (quad,) = as_quads(corners)
    return quad


def as_quads(quads: ArrayLike) -> tuple[Quad, ...]:
    """The same for an (n, 4, 2) array."""
    rows = np.asarray(quads, np.float64).round(1).reshape(-1, 8).tolist()
    return tuple([((a, b), (c, d), (e, f), (g, h)) for a, b, c, d, e, f, g, h in rows])


@dataclass(frozen=True, slots=True)
class Word:
    """A word, number or run of marks in a line's text."""

    text: str
    quad: Quad
    """The word's stretch of its line, with its corners in the same order."""
    score: float
    """From 0 to 1: how sure the reader is of this word."""
    gloss: str | None = None
    """A word or two of English. It is the word's usual sense on signs, which this sign may not share."""
    romanized: str | None = None
    """How to say the word, in Latin letters, when asked for and where that is known."""


class Direction(StrEnum):
    """The way that an arrow points when its sign's text is upright. The members run clockwise."""

    RIGHT = "right"
    DOWN_RIGHT = "down-right"
    DOWN = "down"
    DOWN_LEFT = "down-left"
    LEFT = "left"
    UP_LEFT = "up-left"
    UP = "up"
    UP_RIGHT = "up-right"

    @property
    def symbol(self) -> str:
        return "→↘↓↙←↖↑↗"[list(Direction).index(self)]


@dataclass(frozen=True, slots=True)
class Line:
    """One line of text."""

    quad: Quad
    """Clockwise from the text's own top-left, in the pixels of the picture as a viewer shows it."""
    script: Script
    score: float
    """From 0 to 1: how sure the detector is that this is a line of text."""
    vertical: bool = False
    """Upright characters stacked from top to bottom. A line that is merely turned is not vertical."""
    text: str | None = None
    text_score: float | None = None
    track: int | None = None
    """In live results, the same number for as long as the line stays in view."""
    characters: tuple[Quad, ...] | None = None
    """One box a character, in reading order, when asked for."""
    language: str | None = None
    """`ko`, `ja` or `zh`, where the text or the sign around it shows which."""
    romanized: str | None = None
    """How to say the text, in Latin letters, when asked for and where that is known."""
    meaning: dict[str, str] | None = field(default=None, hash=False)
    """The whole line by language tag, unless the lines round it change its sense."""
    previous_text: str | None = None
    """In live results, what stood in this place before, when the text changed in place."""
    row_texts: tuple[str, ...] = ()
    """With `previous_text`, the other texts of its row, in reading order."""
    words: tuple[Word, ...] = ()
    """The words of `text`, in reading order."""
    direction: Direction | None = None
    """That of the arrow on the line's own panel or row."""

    @property
    def is_doubtful(self) -> bool:
        return bool(self.text) and self.text_score is not None and self.text_score < DOUBTFUL


@dataclass(frozen=True, slots=True)
class Sign:
    """Lines that belong together: they are near, aligned, and on one board."""

    quad: Quad
    """The rectangle around its lines, clockwise from the text's own top-left."""
    lines: tuple[int, ...]
    """Indices into the result's lines."""
    scripts: tuple[Script, ...]
    """Those of its lines, each once, in reading order."""
    rows: tuple[tuple[int, ...], ...] = ()
    """The same indices as `lines`, row by row in reading order. Each row runs from left to right."""
    text: str | None = None
    """One row a line, with a tab between cells. None if none of its lines was read."""
    meaning: dict[str, str] | None = field(default=None, hash=False, kw_only=True)
    """The whole sign by language tag, where every line of it is understood."""


@dataclass(frozen=True, slots=True)
class Arrow:
    """An arrow that stands beside text."""

    quad: Quad
    direction: Direction
    score: float
    """From 0 to 1: how sure the detector is that this is an arrow which points that way."""


@dataclass(frozen=True, slots=True)
class Board:
    """A signboard: a region of one smoothly varying colour that carries text."""

    quad: Quad
    lines: tuple[int, ...]
    """Indices into the result's lines."""


@dataclass(frozen=True, slots=True)
class Result:
    """The lines of one picture, in reading order."""

    lines: tuple[Line, ...]
    width: int
    height: int
    timing_ms: dict[str, float] = field(default_factory=dict, compare=False)
    """One entry a stage, and `total`."""
    cut_short: bool = False
    """True when the budget, or a limit on very crowded pictures, made the detector leave work undone."""
    boards: tuple[Board, ...] = ()
    """Only the `signboard` blob source finds boards."""
    signs: tuple[Sign, ...] = ()
    """From a `Detector`, every line is in exactly one."""
    arrows: tuple[Arrow, ...] = ()

    @property
    def text(self) -> str | None:
        """The texts of the signs, with an empty line between them. None if no line was read."""
        texts = [sign.text for sign in self.signs if sign.text is not None]
        return "\n\n".join(filter(None, texts)) if texts else None
