"""Gives each word of a line its quad and its score."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from ..result import Line, Point, Quad, Word
from ..scripts import is_square
from .parsing import Term

NARROW = 0.55
"""The width of a Latin letter, a digit or a space, against that of a square character."""
RUBBISH = 0.7
"""A doubtful text whose characters are each less likely than this is mostly wrong."""


def is_rubbish(line: Line) -> bool:
    return line.is_doubtful and (line.text_score or 0) < RUBBISH ** len(line.text or "")


def placed(terms: Sequence[Term], line: Line) -> tuple[Word, ...]:
    text, score = line.text or "", 1.0 if line.text_score is None else line.text_score
    edges = [0.0, *accumulate(1.0 if is_square(letter) else NARROW for letter in text)]
    return tuple(
        Word(
            word,
            _stretch(line, edges[start] / edges[-1], edges[start + len(word)] / edges[-1]),
            score ** (len(word) / len(text)),
            gloss,
            romanized,
        )
        for word, start, gloss, _, romanized in terms
    )


def _stretch(line: Line, start: float, end: float) -> Quad:
    """The part of a line's quad between two shares of its length."""
    a, b, c, d = line.quad
    if end - start == 1:
        return line.quad
    if line.vertical:
        return _between(a, d, start), _between(b, c, start), _between(b, c, end), _between(a, d, end)
    return _between(a, b, start), _between(a, b, end), _between(d, c, end), _between(d, c, start)


def _between(a: Point, b: Point, share: float) -> Point:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])
