"""Puts a result into English sentences for someone who cannot see the picture."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..result import Direction, Line, Result, Sign, Word
from ..scripts import Script
from ..text import key_of

NOTHING = "No text was found. Move closer, and hold still."
EDGE_MARGIN = 0.5
"""In line heights. A line that ends this near to the picture's edge may go on beyond it."""
MOVES = {"left": "left", "right": "right", "top": "up", "bottom": "down"}


@dataclass(frozen=True, slots=True)
class Telling:
    """One sign."""

    sentence: str
    text: str
    """As it is written, on one row."""


def tell(result: Result) -> list[Telling]:
    """The signs that were read, the one with the most lettering by area first."""
    signs = [
        (sign, [line for index in sign.lines if (line := result.lines[index]).text]) for sign in result.signs
    ]
    signs.sort(key=lambda pair: -sum(np.prod(_sides(line)) for line in pair[1]))
    return [
        Telling(_sentence(sign, lines), " / ".join(line.text or "" for line in lines))
        for sign, lines in signs
        if lines
    ]


def framing_advice(result: Result) -> str | None:
    """Which way to move, if text runs off the picture."""
    edges = {edge for line in result.lines if line.text for edge in _edges_reached(line, result)}
    if not edges:
        return None
    if {"left", "right"} <= edges or {"top", "bottom"} <= edges:
        return "The text runs off both sides of the picture. Step back."
    reached = [edge for edge in MOVES if edge in edges]
    moves = " and ".join(MOVES[edge] for edge in reached)
    return f"The text runs off the {' and '.join(reached)} of the picture. Move the camera {moves}."


def _sides(line: Line) -> np.ndarray:
    """The lengths of a line's top and of its left side, in pixels."""
    quad = np.array(line.quad)
    return np.linalg.norm(quad[[1, 3]] - quad[0], axis=1)


def _edges_reached(line: Line, result: Result) -> list[str]:
    quad, sides = np.array(line.quad), _sides(line)
    along = quad[3 if line.vertical else 1] - quad[0]
    step = EDGE_MARGIN * sides.min() * along / max(float(np.linalg.norm(along)), 1)
    corners = np.concatenate([quad - step, quad + step])
    (left, top), (right, bottom) = corners.min(0), corners.max(0)
    reached = left <= 1, right >= result.width - 1, top <= 1, bottom >= result.height - 1
    return [edge for edge, is_reached in zip(MOVES, reached, strict=True) if is_reached]


def _sentence(sign: Sign, lines: Sequence[Line]) -> str:
    directions = {line.direction for line in lines} - {None}
    if sign.meaning and "en" in sign.meaning and len(directions) <= 1:
        said = _with_arrow([sign.meaning["en"]], next(iter(directions), None))
        return f"Not sure: {said}" if any(line.is_doubtful for line in lines) else said
    groups = groupby(lines, lambda line: line.direction)
    return " ".join(_with_arrow(map(_phrase, group), direction) for direction, group in groups)


def _with_arrow(phrases: Iterable[str], direction: Direction | None) -> str:
    """A sign often says one thing in several languages, and that is said once."""
    said = [*{key_of(phrase): phrase.rstrip(".") for phrase in phrases}.values()]
    return ". ".join([*said, f"Arrow {direction.replace('-', ' and ')}"] if direction else said) + "."


def _phrase(line: Line) -> str:
    if line.meaning and "en" in line.meaning:
        phrase = line.meaning["en"]
    elif line.script in (Script.LATIN, Script.DIGIT):
        phrase = line.text or ""
    elif any(word.gloss for word in line.words):
        phrase = "Word by word: " + ", ".join(filter(None, map(_said_for, line.words)))
    else:
        phrase = f"It reads {line.romanized}" if line.romanized else "A line with no known meaning"
    return f"Not sure: {phrase}" if line.is_doubtful else phrase


def _said_for(word: Word) -> str | None:
    return word.gloss or word.romanized or (word.text if word.text.isascii() else None)
