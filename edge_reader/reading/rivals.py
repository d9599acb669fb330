"""Lets the text decide what finding left in doubt: a faint line, rows or columns, one line or two."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from ..finding.overlaps import RIVAL, overlaps
from ..images import Picture
from ..result import Line
from .evidence import Evidence, plain
from .reader import Reader

SETTLED = 0.15
"""A line whose text scores this much keeps its place."""
LEAST_TO_JOIN, LEAST_FOR_ONE_LETTER = 0.2, 0.4
"""The scores that a runner-up's text needs. Many an ornament reads as one letter."""
LEAST_COVER = 0.8
"""Of a line's letters, that the runners-up must have to replace it. A piece reads better than the whole."""
SURE_WITHOUT_TEXT = 0.6
"""A line in which nothing can be read is kept only if finding scored it this much."""

RunnersUp = Callable[[Sequence[Line], Sequence[Line]], Sequence[Line]]
"""Further lines, given the settled ones and the doubted ones."""


def reconsider(
    reader: Reader, picture: Picture, seen: Sequence[Evidence], runners_up: RunnersUp, until: float
) -> list[Evidence]:
    """The evidence of the lines to keep. `until` is a time of `time.perf_counter`."""
    lines = [reader.conclude(evidence) for evidence in seen]
    # A line that was not read, or is in a script that we do not read, has told us nothing.
    is_doubted = np.array(
        [
            bool(evidence.sights) and not evidence.is_foreign and _score(line) < SETTLED
            for evidence, line in zip(seen, lines, strict=True)
        ],
        bool,
    )
    is_kept = ~is_doubted | np.array(
        [bool(each.text) or each.score >= SURE_WITHOUT_TEXT for each in lines], bool
    )
    further = []
    if reader.has_time(until):
        found = runners_up(list(compress(lines, ~is_doubted)), list(compress(lines, is_doubted)))
        further = [
            each for each in reader.observe(picture, found, (), until) if _may_join(reader.conclude(each))
        ]
    if not further:
        return list(compress(seen, is_kept))
    is_replaced, has_joined = contest(lines, [reader.conclude(evidence) for evidence in further])
    return [*compress(seen, is_kept & ~is_replaced), *compress(further, has_joined)]


def contest(lines: Sequence[Line], further: Sequence[Line]) -> tuple[np.ndarray, np.ndarray]:
    """Which of `lines` give way, and which of `further` join. No line stays beside a rival."""
    are_rivals = overlaps([line.quad for line in lines], [line.quad for line in further])[1] > RIVAL
    letters = np.array([_letters(line) for line in further])
    has_joined = np.ones(len(further), bool)
    # A runner-up that loses to one line no longer counts against another.
    for _ in further:
        is_beaten = are_rivals @ (letters * has_joined) >= LEAST_COVER * np.array([*map(_letters, lines)])
        if not (losers := has_joined & are_rivals[~is_beaten].any(0)).any():
            break
        has_joined &= ~losers
    return (are_rivals & has_joined).any(1), has_joined


def _may_join(line: Line) -> bool:
    return _score(line) >= (LEAST_TO_JOIN if _letters(line) > 1 else LEAST_FOR_ONE_LETTER)


def _score(line: Line) -> float:
    return line.text_score or 0


def _letters(line: Line) -> int:
    return len(plain(line.text or ""))
