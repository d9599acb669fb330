"""Lets the glossaries decide a close call of the recogniser, and never a clear one.

A listed text is likelier beforehand than an unlisted one. That head start is in nats, like the recogniser's
evidence, so it holds for any recogniser. It is capped, because the names that a list lacks are often one
stroke from those that it has, and a wrong station is worse than none.
"""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ..reading import Evidence
from ..reading.recogniser import View
from ..result import Line
from ..scripts import Script, script_of_text
from .glossary import NAME, NUMBER, Glossary, bundled, key_of

OWN_HEAD_START = 4.0
BUNDLED_HEAD_START = 2.5
"""An operator's names are on their own signs. The bundled words are a smaller share of all text."""
SQUARE_LETTER_NATS, LETTER_NATS = 4.6, 1.8
"""About how surprising one letter of a name is: one of 100 syllables, or one of 6 letters."""
SURE = 0.9
"""A reading that scores this much is left as it is."""
LEAST_TO_REPLACE = 0.7
"""The probability that a listed text needs to take the place of the recogniser's own."""
SLACK = 3.0
"""The search gives up a path that is this many nats further behind than any head start makes good."""
BEAM = 12
VIEWS = 2
SLOT = re.compile(f"{re.escape(NUMBER)}|{re.escape(NAME)}")
DIGITS = re.compile(r"\d+")


class Lexicon:
    """A list's keys in order, which makes a tree of their prefixes, each with its head start."""

    def __init__(self, keys: Iterable[str], most: float) -> None:
        self._keys = sorted({part for key in keys for part in (SLOT.split(key) if "{" in key else [key])})
        self._most, self._counts = most, Counter(map(_shape, self._keys))

    def step(self, prefix: str) -> tuple[bool, float | None]:
        """Whether any key starts so, and the head start if one is just that."""
        index = bisect_left(self._keys, prefix)
        key = self._keys[index] if index < len(self._keys) else ""
        if key != prefix:
            return key.startswith(prefix), None
        # A list that holds most names of this shape says little about any one of them.
        length, is_square = shape = _shape(key)
        nats = length * (SQUARE_LETTER_NATS if is_square else LETTER_NATS) - math.log(self._counts[shape])
        # A lone letter, as the 역 of "{name}역", neither adds to its word's head start nor takes from it.
        return True, math.inf if length == 1 else min(max(nats, 0), self._most)


class Path(NamedTuple):
    """One way to read the columns so far as listed words."""

    text: str
    prefix: str
    """The key of the word that is under way."""
    last: int
    """The class of the last column, or -1 after a blank."""
    head_start: float
    """The least of its words'."""


class ListDecoder:
    def __init__(self, glossary: Glossary) -> None:
        self._glossary = glossary
        self._lexicons = Lexicon(glossary.own.entries, OWN_HEAD_START), _bundled_lexicon()
        self._reach = SLACK + (OWN_HEAD_START if glossary.own.entries else BUNDLED_HEAD_START)
        self._step = lru_cache(1 << 14)(self._look_up)

    def improve(self, line: Line, evidence: Evidence) -> Line:
        """`line` is the recogniser's own conclusion. The lists may change its score, or its text."""
        text, score = line.text, line.text_score
        if (
            not text
            or not score
            or score >= SURE
            or text != evidence.best.text
            or line.script == Script.DIGIT
        ):
            return line
        own, best = key_of(text), evidence.log_likelihood(text)
        # For each key: its probability without the lists, its weight with them, and its likeliest spelling.
        rivals: dict[str, tuple[float, float, str]] = {}
        for rival, head_start in self._listed_texts(evidence).items():
            if not _may_replace(text, rival):
                continue
            if (key := key_of(rival)) == own:
                chance, rival = score, text
            else:
                chance = min(score * math.exp(min(evidence.log_likelihood(rival) - best, 0)), 1 - score)
            rivals[key] = max(rivals.get(key, (0, 0, "")), (chance, chance * math.exp(head_start), rival))
        if not rivals:
            return line
        total = 1 + sum(weight - chance for chance, weight, _ in rivals.values())
        _, weight, rival = max(rivals.values(), key=lambda each: each[1])
        if weight / total >= LEAST_TO_REPLACE:
            return replace(line, text=rival, text_score=round(weight / total, 3))
        # A listed rival that falls short still casts its doubt.
        return replace(line, text_score=round((rivals[own][1] if own in rivals else score) / total, 3))

    def _listed_texts(self, evidence: Evidence) -> dict[str, float]:
        """The texts with a meaning that the pixels allow, each with its head start."""
        found: dict[str, float] = {}
        for sight in evidence.sights[-VIEWS:]:
            for path in self._search(sight.view, evidence.recogniser.alphabet):
                text = " ".join(path.text.split())
                if not path.prefix and path.head_start < math.inf and self._glossary.explain(text):
                    found[text] = max(found.get(text, 0), path.head_start)
        return found

    def _search(self, view: View, alphabet: str) -> Iterable[Path]:
        """A beam search that may spell only listed words. On other text it dies within a letter or two."""
        beam = {Path("", "", -1, math.inf): 0.0}
        for options in _columns(view, alphabet, self._reach):
            grown: dict[Path, float] = {}
            for path, spent in beam.items():
                for k, cost in options:
                    if spent + cost <= self._reach:
                        for longer in self._extend(path, k, alphabet):
                            grown[longer] = min(grown.get(longer, math.inf), spent + cost)
            beam = dict(sorted(grown.items(), key=itemgetter(1))[:BEAM]) if len(grown) > BEAM else grown
            if not beam:
                break
        return beam

    def _extend(self, path: Path, k: int, alphabet: str) -> Iterator[Path]:
        text, prefix, last, head_start = path
        if k in (-1, last):
            yield Path(text, prefix, k, head_start)
            return
        letter = alphabet[k]
        if not (letter.isalpha() or (prefix and letter.isdigit())):
            yield Path(text + letter, prefix, k, head_start)
        if letter.isalnum():
            longer, goes_on, word_start = self._step(prefix, letter)
            if goes_on:
                yield Path(text + letter, longer, k, head_start)
            if word_start is not None:
                yield Path(text + letter, "", k, min(head_start, word_start))

    def _look_up(self, prefix: str, letter: str) -> tuple[str, bool, float | None]:
        longer = prefix + key_of(letter)
        steps = [lexicon.step(longer) for lexicon in self._lexicons]
        head_start = max((nats for _, nats in steps if nats is not None), default=None)
        return longer, any(goes_on for goes_on, _ in steps), head_start


def _columns(view: View, alphabet: str, reach: float) -> Iterator[list[tuple[int, float]]]:
    """Each column's classes, with the nats that they are behind its likeliest. -1 is the blank."""
    tops = np.maximum(view.blank, view.chances[:, 0])
    costs = tops[:, None] - view.chances
    counts = ((costs <= reach) & (view.classes >= 0)).sum(1).tolist()
    for column, (count, blank) in enumerate(zip(counts, (tops - view.blank).tolist(), strict=True)):
        if count:
            pairs = zip(view.classes[column, :count].tolist(), costs[column, :count].tolist(), strict=True)
            # The lists have no view on digits and marks, so those are taken only where they are likeliest.
            yield [(-1, blank), *((k, cost) for k, cost in pairs if cost == 0 or alphabet[k].isalpha())]
        elif column and counts[column - 1]:
            yield [(-1, 0.0)]


def _may_replace(text: str, rival: str) -> bool:
    """Exit 3 never becomes Exit 8, and a name is never cut down to a listed part of it."""
    same_numbers = DIGITS.findall(rival) == DIGITS.findall(text)
    return (
        same_numbers
        and len(key_of(rival)) >= len(key_of(text))
        and script_of_text(rival) == script_of_text(text)
    )


def _shape(key: str) -> tuple[int, bool]:
    return len(key), key >= "\u2e80"


@cache
def _bundled_lexicon() -> Lexicon:
    return Lexicon(bundled().entries, BUNDLED_HEAD_START)
