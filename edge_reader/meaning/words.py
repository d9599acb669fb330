"""Splits a line into its likeliest words: the cheapest path through all that the lists could make of it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from .glossary import WordList
from .kinds import Kind
from .lexicon import Lexicon, Sense
from .lists import READING
from .tokens import Tokens

# The costs are on the scale of those in lexicon.py.
OWN_NAME_COST = 0.8
PLAIN_COST = 0.8
"""Of a number or a Latin word."""
UNKNOWN_COST = 0.9
"""Of starting a name that no list has. Each of its letters adds one of the next two."""
UNKNOWN_LETTER_COST, UNKNOWN_KANA_COST = 1.0, 0.6
SPACE_COST = 0.3
"""Of each space within a word. Signs space their letters out, and readers add and drop spaces."""
BARE_STEM_COST = 0.6
LAST_PARTICLE_COST = 0.5
"""A line seldom ends in a particle, so there 로 is a road."""
LONGEST_WORD = 24  # letters

NUMBER, FOREIGN, UNKNOWN = (
    Sense(None, kind, is_sure=False) for kind in (Kind.NUMBER, Kind.FOREIGN, Kind.UNKNOWN)
)
PLAIN: dict[str | None, Sense] = {"number": NUMBER, "circled": NUMBER, "word": FOREIGN}
"""The sense of each kind of token that is a word by itself."""
BOUND = frozenset({Kind.PARTICLE, Kind.SUFFIX, Kind.GENERIC, Kind.COUNTER})
HOSTS = frozenset(Kind) - {Kind.NUMBER, Kind.VERB, Kind.STEM, Kind.ENDING}
"""The kinds that a particle or a suffix may follow."""


class Segment(NamedTuple):
    """A run of tokens that is one word, one stem or one ending."""

    first: int
    end: int
    sense: Sense


class Path(NamedTuple):
    """The cheapest way to split the tokens so far."""

    cost: float
    first: int
    """The first token of its last segment."""
    sense: Sense
    before: Path | None


START = Path(0.0, 0, NUMBER._replace(kind=Kind.ENDING), None)
NO_PATH = START._replace(cost=math.inf)


def split_words(tokens: Tokens, lexicon: Lexicon | None, own: WordList | None) -> tuple[list[Segment], float]:
    """The segments that cover the tokens, and their cost. With no lexicon, no letter makes a word."""
    if all(tokens.kinds):
        return [Segment(index, index + 1, PLAIN[kind]) for index, kind in enumerate(tokens.kinds)], 0.0
    count, key = len(tokens), lexicon.folded(tokens.key) if lexicon else ""
    gaps = [0.0, *map(_gap_cost, tokens.gaps[1:-1])]
    # Each token is reached by its best path whose last segment is a word, a stem, or a name that may go on.
    known, stems, unknown = [START] + [NO_PATH] * count, [NO_PATH] * (count + 1), [NO_PATH] * (count + 1)
    for first, kind in enumerate(tokens.kinds):
        before = known[first] if known[first].cost <= unknown[first].cost else unknown[first]
        if kind is None:
            unknown[first + 1] = _with_unknown_letter(before, unknown[first], first, tokens.keys[first], gaps)
        elif before.cost + PLAIN_COST < known[first + 1].cost:
            known[first + 1] = Path(before.cost + PLAIN_COST, first, PLAIN[kind], before)
        for end, sense in _senses_at(tokens, key, first, lexicon, own):
            cost, last = sense.cost + sum(gaps[first + 1 : end]), before
            if sense.kind is Kind.STEM:
                if before.cost + cost < stems[end].cost:
                    stems[end] = Path(before.cost + cost, first, sense, before)
                cost += BARE_STEM_COST if end - first > 1 else math.inf
            elif sense.kind is Kind.ENDING:
                last, cost = stems[first], cost + gaps[first]
            elif sense.kind in BOUND:
                last = NO_PATH
                for host in known[first], unknown[first]:
                    if host.cost < last.cost and _may_follow(sense, host, tokens.keys, first, end):
                        last = host
                cost += gaps[first] + LAST_PARTICLE_COST * (end == count and sense.kind is Kind.PARTICLE)
            if last.cost + cost < known[end].cost:
                known[end] = Path(last.cost + cost, first, sense, last)
    best = known[count] if known[count].cost <= unknown[count].cost else unknown[count]
    return _segments(best, count), best.cost


def _gap_cost(gap: str) -> float:
    return 0.0 if not gap else SPACE_COST if gap.isspace() else math.inf


def _with_unknown_letter(best: Path, name: Path, index: int, letter: str, gaps: list[float]) -> Path:
    """The letter goes on with the name under way, or starts one."""
    cost = UNKNOWN_KANA_COST if "ぁ" <= letter <= "ー" else UNKNOWN_LETTER_COST
    if not gaps[index] and name.cost <= best.cost + UNKNOWN_COST:
        return Path(name.cost + cost, name.first, UNKNOWN, name.before)
    return Path(best.cost + UNKNOWN_COST + cost, index, UNKNOWN, best)


def _senses_at(
    tokens: Tokens, key: str, first: int, lexicon: Lexicon | None, own: WordList | None
) -> Iterator[tuple[int, Sense]]:
    """Each word that starts at a token, with the token at which it ends."""
    offset = tokens.offsets[first]
    if lexicon:
        for word in lexicon.words_starting(key[offset : offset + LONGEST_WORD]):
            if end := tokens.at_offset.get(offset + len(word)):
                for sense in lexicon.senses_of(word):
                    yield end, sense
    if own and not tokens.kinds[first]:
        for word in own.trie.prefixes(tokens.key[offset : offset + LONGEST_WORD]):
            end, gloss = tokens.at_offset.get(offset + len(word)), own.look_up(word)
            if end and gloss and (len(word) > 1 or len(tokens) == 1):
                reading = gloss.words.get(READING) if "ja" in gloss.written_in else None
                yield end, Sense(gloss.words.get("en"), Kind.NAME, reading, OWN_NAME_COST)


def _may_follow(sense: Sense, host: Path, keys: list[str], first: int, end: int) -> bool:
    """Whether a bound word may hang on a path's last segment.

    One letter could be just the end of a name, unless it is a particle in hiragana and the name is not.
    """
    if sense.kind is Kind.COUNTER:
        return host.sense.kind is Kind.NUMBER
    if sense.kind is not Kind.PARTICLE and not host.sense.is_sure and first - host.first == 1:
        return False
    if host.sense.kind is Kind.UNKNOWN and sense.kind is not Kind.GENERIC:
        return end - first > 1 or (sense.kind is Kind.PARTICLE and keys[first] <= "ゖ" < keys[first - 1])
    return host.sense.kind in HOSTS


def _segments(path: Path, end: int) -> list[Segment]:
    segments = []
    while path.before:
        segments.append(Segment(path.first, end, path.sense))
        path, end = path.before, path.first
    return segments[::-1]
