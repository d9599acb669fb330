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

    @classmethod
    def of(cls, text: str | None, score: float | None) -> Words:
        return cls(key_of(text), 1 if score is None else float(score))


Wording = Sequence[Words]
"""The lines of one sighting of a sign."""


def wording_of(lines: Iterable[tuple[str | None, float | None]]) -> list[Words]:
    """Make a wording from each line's text and score. Lines with nothing to compare are left out."""
    return [words for line in lines if (words := Words.of(*line)).text]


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


def may_be_slip(one: Words, other: Words) -> bool:
    """Say whether two lines are alike, agree in their numbers, and are not both sure."""
    return (
        min(one.score, other.score) < SLIP_FREE_SCORE
        and (
            similarity(one.text, other.text) >= SLIP_SIMILARITY
            or similarity(_decomposed(one.text), _decomposed(other.text)) >= SLIP_JAMO_SIMILARITY
        )
        and numbers_in(one.text) == numbers_in(other.text)
    )


def _is_mostly_in(one: Wording, other: Wording) -> bool:
    return _weight([line for line in one if _is_in(line, other)]) >= LEAST_SHARED * _weight(one) > 0


def _weight(lines: Wording) -> float:
    return sum(len(line.text) * max(line.score, LEAST_WEIGHT) for line in lines)


def _is_in(line: Words, others: Wording) -> bool:
    if line.text in "".join(other.text for other in others):
        return set(numbers_in(line.text)) <= set(numbers_in(spelt(others)))
    return any(may_be_slip(line, other) for other in others)
