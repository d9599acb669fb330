"""Lets the text decide what finding left in doubt: a faint line, rows or columns, one line or two."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from ..deadline import Deadline
from ..finding.overlaps import RIVAL, Pairs
from ..images import Picture
from ..result import Line
from ..scripts import is_square
from ..text import letters
from .evidence import Evidence
from .reader import Reader

SETTLED = 0.15
"""A line whose text scores this much keeps its place."""
LEAST_TO_JOIN, LEAST_FOR_ONE_LETTER = 0.2, 0.4
"""The scores that a runner-up's text needs. Many an ornament reads as one letter."""
LEAST_LETTERS, LEAST_AREA = 0.8, 0.4
"""The shares of a line that runners-up must have to replace it. A piece often reads better than the whole."""
LETTERS_AN_ERROR, SQUARES_AN_ERROR = 4, 3
"""A runner-up repeats a line even if one in so many of its characters is wrong, spare or missing."""
SURE_WITHOUT_TEXT = 0.6
"""A line in which nothing can be read is kept only if finding scored it this much."""

RunnersUp = Callable[[Sequence[Line], Sequence[Line]], Sequence[Line]]
"""Further lines, given the settled ones and the doubted ones."""


def reconsider(
    reader: Reader, picture: Picture, seen: Sequence[Evidence], runners_up: RunnersUp, deadline: Deadline
) -> tuple[list[Evidence], bool]:
    """The evidence of the lines to keep, and whether the deadline cut the work short."""
    if not reader.has_time(deadline):
        return list(seen), True
    lines = [reader.conclude(evidence) for evidence in seen]
    is_doubted = np.array([*map(_speaks_against, seen, lines)], bool)
    is_kept = ~is_doubted | np.array(
        [bool(each.text) or each.score >= SURE_WITHOUT_TEXT for each in lines], bool
    )
    settled, doubted = list(compress(lines, ~is_doubted)), list(compress(lines, is_doubted))
    found = runners_up(settled, doubted)
    read = [line for line in settled if line.text]
    further = {each: reader.conclude(each) for each in reader.observe(picture, found, (), deadline, read)}
    is_cut_short = any(line.text is None for line in further.values())
    fresh = compress(further.items(), ~repeat(list(further.values()), read))
    further = {evidence: line for evidence, line in fresh if _may_join(line)}
    if not further:
        return list(compress(seen, is_kept)), is_cut_short
    is_contested = is_doubted & is_kept
    is_replaced, has_joined = contest(list(compress(lines, is_contested)), list(further.values()))
    is_kept[is_contested] = ~is_replaced
    return [*compress(seen, is_kept), *compress(further, has_joined)], is_cut_short


def repeat(further: Sequence[Line], lines: Sequence[Line]) -> np.ndarray:
    """Which of `further` lie in one of `lines` and say a part of it again. A caption does not."""
    pairs = Pairs.of([line.quad for line in further], [line.quad for line in lines])
    is_repeat = np.zeros(len(further), bool)
    for new, old in np.stack([pairs.first, pairs.second], 1)[pairs.share > RIVAL]:
        part, whole = letters(further[new].text or ""), letters(lines[old].text or "")
        errors = len(part) // (SQUARES_AN_ERROR if any(map(is_square, part)) else LETTERS_AN_ERROR)
        is_repeat[new] |= _edits_to_fit(part, whole) <= errors
    return is_repeat


def contest(lines: Sequence[Line], further: Sequence[Line]) -> tuple[np.ndarray, np.ndarray]:
    """Which of `lines` give way, and which of `further` join. No line stays beside a rival."""
    pairs = Pairs.of([line.quad for line in lines], [line.quad for line in further])
    are_rivals = pairs.share > RIVAL
    old, new, cover = (
        each[are_rivals] for each in (pairs.first, pairs.second, pairs.shared / pairs.first_area)
    )
    old_letters, new_letters = (np.array([*map(_letters, each)]) for each in (lines, further))
    has_joined = np.ones(len(further), bool)
    while True:
        count, area = (
            np.bincount(old, each * has_joined[new], len(lines)) for each in (new_letters[new], cover)
        )
        is_replaced = (count >= LEAST_LETTERS * old_letters) & (area >= LEAST_AREA)
        if not len(losers := new[has_joined[new] & ~is_replaced[old]]):
            return is_replaced, has_joined
        has_joined[losers] = False  # They no longer count against another line.


def _edits_to_fit(part: str, whole: str) -> int:
    """The least edit distance between `part` and any stretch of `whole`."""
    row = [0] * (len(whole) + 1)
    for letter in part:
        above, row = row, [row[0] + 1]
        for k, other in enumerate(whole):
            row.append(min(above[k] + (letter != other), above[k + 1] + 1, row[k] + 1))
    return min(row)


def _speaks_against(evidence: Evidence, line: Line) -> bool:
    """A line that was not read, or is in a script that we do not read, has told us nothing."""
    is_legible = not evidence.is_foreign and evidence.line.script in evidence.recogniser.scripts
    return bool(evidence.views) and is_legible and _score(line) < SETTLED


def _may_join(line: Line) -> bool:
    return _score(line) >= (LEAST_TO_JOIN if _letters(line) > 1 else LEAST_FOR_ONE_LETTER)


def _score(line: Line) -> float:
    return line.text_score or 0


def _letters(line: Line) -> int:
    return len(letters(line.text or ""))
