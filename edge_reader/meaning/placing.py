"""Gives each word of a line its quad and its score."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

from ..images import stretch_of
from ..reading import Evidence
from ..result import Line, Quad, Word
from ..scripts import is_square
from .parsing import Term

NARROW = 0.55
"""The width of a Latin letter, a digit or a space, against that of a square character."""
RUBBISH = 0.7
"""A doubtful text whose characters are each less likely than this is mostly wrong."""


def is_rubbish(line: Line) -> bool:
    return line.is_doubtful and (line.text_score or 0) < RUBBISH ** len(line.text or "")


def placed(terms: Sequence[Term], line: Line, evidence: Evidence | None) -> tuple[Word, ...]:
    """The words where the reader saw them. Without its evidence, as in video, they share out the line."""
    text, spans = line.text or "", [(term.start, term.start + len(term.text)) for term in terms]
    parts = evidence.parts(text, spans) if evidence and len(terms) > 1 else _shares(line, spans)
    return tuple(
        [
            Word(term.text, quad, score, term.gloss, term.romanized)
            for term, (quad, score) in zip(terms, parts, strict=True)
        ]
    )


def _shares(line: Line, spans: Sequence[tuple[int, int]]) -> Sequence[tuple[Quad, float]]:
    """Each span's stretch of the line by the usual widths of characters, and its share of the doubt."""
    text, score = line.text or "", 1.0 if line.text_score is None else line.text_score
    if spans == [(0, len(text))]:
        return [(line.quad, score)]
    edges = [0.0, *accumulate([1.0 if is_square(letter) else NARROW for letter in text])]
    return [
        (
            stretch_of(line, edges[start] / edges[-1], edges[stop] / edges[-1]),
            score ** ((stop - start) / len(text)),
        )
        for start, stop in spans
    ]
