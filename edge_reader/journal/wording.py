"""Whether two readings say the same thing, given that the reader makes slips."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

SURE = 0.9
"""Two texts that both score this much, and differ, are taken to differ on the signs too."""
LIKELY = 0.5
"""The same for numbers, since one digit is all that tells Exit 2 from Exit 3."""
LEAST_LIKENESS = 0.7  # of two lines, as difflib's ratio
LEAST_SHARED = 0.5  # of each reading's text
NUMBER = re.compile(r"\d+")


class Words(NamedTuple):
    """A line's letters and digits, folded, and how sure the reader was of them."""

    text: str
    score: float


def fold(text: str | None) -> str | None:
    """Drop what a search should not depend on: case, character width, Hangul composition and spaces."""
    return text and unicodedata.normalize("NFKC", "".join(text.split())).casefold()


def words_of(lines: Iterable[tuple[str | None, float | None]]) -> list[Words]:
    """From each line's text and its score. Lines with nothing to compare are left out."""
    plain = (("".join(filter(str.isalnum, fold(text) or "")), score) for text, score in lines)
    return [Words(text, 1 if score is None else round(float(score), 2)) for text, score in plain if text]


def say_the_same(one: Sequence[Words], other: Sequence[Words]) -> bool:
    """True if they share most of their text and do not contradict each other.

    Either may lack a line, have it in two pieces, or have a slip in a line of which it was not sure.
    """
    rests = [
        [line for line in ours if not _is_in(line, theirs)] for ours, theirs in ((one, other), (other, one))
    ]
    if all(any(line.score >= SURE for line in rest) for rest in rests):
        return False
    numbers = [
        {n for line in rest if line.score >= LIKELY for n in NUMBER.findall(line.text)} for rest in rests
    ]
    if all(numbers) and numbers[0] != numbers[1]:
        return False
    return all(
        _weight(rest) <= (1 - LEAST_SHARED) * _weight(whole)
        for rest, whole in zip(rests, (one, other), strict=True)
    )


def _weight(lines: Sequence[Words]) -> float:
    return sum(len(line.text) * max(line.score, 0.1) for line in lines)


def _is_in(line: Words, others: Sequence[Words]) -> bool:
    numbers = NUMBER.findall(line.text)
    if line.text in "".join(other.text for other in others):
        return set(numbers) <= {number for other in others for number in NUMBER.findall(other.text)}
    return any(
        min(line.score, other.score) < SURE
        and numbers == NUMBER.findall(other.text)
        and SequenceMatcher(None, line.text, other.text).ratio() >= LEAST_LIKENESS
        for other in others
    )
