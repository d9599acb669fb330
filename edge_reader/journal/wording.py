"""Whether two readings of a sign say the same thing, given that the reader makes slips."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from ..result import DOUBTFUL
from ..text import key_of, numbers_in, similarity

SLIP_FREE_SCORE = 0.9
"""Two lines that both score this much, and differ by a letter, are taken to differ on the signs too."""
CONTRADICTING_SCORES = DOUBTFUL**2
"""Two readings contradict each other if each has a line that the other lacks, with this product of scores."""
SLIP_SIMILARITY = 0.7  # of a line and its misreading
SLIP_JAMO_SIMILARITY = 0.8  # the same with Hangul spelt in letters, so that a slip fits in a short name
LEAST_SHARED = 0.5  # of each reading's text
LEAST_WEIGHT = 0.1  # of a character, however low its line scores

_decomposed = partial(unicodedata.normalize, "NFD")


class Words(NamedTuple):
    """A line's key, and how sure the reader was of it."""

    text: str
    score: float


Wording = Sequence[Words]
"""The lines of one sighting of a sign."""


def wording_of(lines: Iterable[tuple[str | None, float | None]]) -> list[Words]:
    """Make a wording from each line's text and score. Lines with nothing to compare are left out."""
    return [
        Words(key, 1 if score is None else float(score)) for text, score in lines if (key := key_of(text))
    ]


def spelt(wording: Wording) -> str:
    return " ".join(line.text for line in wording)


def contradict(one: Wording, other: Wording) -> bool:
    """Say whether each has a line that the other lacks, as two shops of one trade have their names."""
    return surest_beyond(one, other) * surest_beyond(other, one) >= CONTRADICTING_SCORES


def say_the_same(one: Wording, other: Wording) -> bool:
    """Say whether they share most of their text and do not contradict each other.

    Either may lack a line, have it in two pieces, or have a slip in a line of which it was not sure.
    """
    return _is_mostly_in(one, other) and _is_mostly_in(other, one) and not contradict(one, other)


def surest_beyond(one: Wording, other: Wording) -> float:
    """Return the highest score among the lines of `one` that `other` lacks, or 0."""
    return max((line.score for line in one if not _is_in(line, other)), default=0)


def _is_mostly_in(one: Wording, other: Wording) -> bool:
    return _weight([line for line in one if _is_in(line, other)]) >= LEAST_SHARED * _weight(one) > 0


def _weight(lines: Wording) -> float:
    return sum(len(line.text) * max(line.score, LEAST_WEIGHT) for line in lines)


def _is_in(line: Words, others: Wording) -> bool:
    numbers = numbers_in(line.text)
    if line.text in "".join(other.text for other in others):
        return set(numbers) <= set(numbers_in(spelt(others)))
    return any(
        min(line.score, other.score) < SLIP_FREE_SCORE
        and _is_slip(line.text, other.text)
        and numbers == numbers_in(other.text)
        for other in others
    )


def _is_slip(one: str, other: str) -> bool:
    return (
        similarity(one, other) >= SLIP_SIMILARITY
        or similarity(_decomposed(one), _decomposed(other)) >= SLIP_JAMO_SIMILARITY
    )
