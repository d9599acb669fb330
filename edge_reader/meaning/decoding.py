"""Lets the glossaries decide what the pixels leave open, and never overrule what they show clearly.

A line is explained in three ways, and Bayes' rule chooses: it is a listed text, or a name that the list lacks
but that is made of the same letters as those that it has, or any other text. The second keeps an unlisted
station from being taken for a listed one. All weights are ratios of likelihoods, in nats, so they hold for
any recogniser.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from operator import itemgetter

import marisa_trie
import numpy as np

from ..deadline import NEVER, Deadline
from ..reading import Evidence, Text
from ..reading._columns import View
from ..text import key_of, numbers_in
from .glossary import REMEMBERED_KEYS, Glossary, WordList, bundled
from .index import kind_of, tally
from .numbers import HOPELESS, chance_of_numbers
from .phrases import Chart
from .tokens import Tokens

# The weights were chosen on blurred drawings of station names, half of them listed, and checked on photos.
OWN_PRIOR = 0.0
BUNDLED_PRIOR = -4.0
"""The log odds that a line is on the list. An operator's names are on their own signs."""
UNLISTED = -1.0
"""The log odds of a name like the listed ones, against a listed one."""
SQUARE_LETTER_NATS = 7.5
LETTER_NATS = 2.0
"""About how surprising the recogniser finds one letter of a name, before it has seen it."""
NOVEL = 0.2
"""The share of an unlisted name's letters that are not drawn from the list's."""
CLEAR = 8.0
"""No list makes good more evidence than this against a text."""
UNCORRECTED = 0.75
"""A reading that scores this much is left as it is."""
LEAST_TO_WIN = 0.6
"""The probability that a listed text's words need, before it changes a reading or its score."""
# The newest views that are searched, the nats behind a view's best path at which another is given up, and
# the paths that are kept.
# The bundled list seldom changes a reading, so alone it gets little time.
OWN_SEARCH, BUNDLED_SEARCH = (3, 14.0, 48), (1, 5.0, 6)
SLOT = re.compile(r"\{n(?:ame)?\}")
DIGITS = re.compile(r"\d+")


class Vocabulary:
    """The words of a list's entries and patterns, and how common each letter is in them."""

    def __init__(self, words: WordList, prior: float) -> None:
        # Patterns with other slots are grammar, which does not bias reading.
        patterns = (parts for parts in map(SLOT.split, words.patterns) if "{" not in "".join(parts))
        parts = marisa_trie.Trie(part for parts in patterns for part in parts if part not in words.trie)
        self._words = words  # Its trie lives only as long as it does.
        self._tries, self.prior = (words.trie, parts), prior
        self._shapes, letters, totals = Counter[tuple[int, int]](), Counter[str](), Counter[int]()
        for counts in (words.tally, tally(parts)):
            self._shapes.update(counts.shapes)
            letters.update(counts.letters)
        self._letters = {*letters, *"".join(words.patterns)}
        for letter, count in letters.items():
            totals[kind_of(letter)] += count
        self.odds = {
            letter: NOVEL + (1 - NOVEL) * count / totals[kind_of(letter)] * math.exp(_surprise(letter))
            for letter, count in letters.items()
            if letter.isalpha()
        }
        """How much likelier each letter is in a name like these than in any text."""

    def step(self, key: str) -> tuple[bool, float | None]:
        """Whether any key starts so, and if one is just that, its head start over the same text unlisted."""
        if key[-1:].isalpha() and key[-1] not in self._letters:
            return False, None
        words, parts = self._tries
        if not (key in words or key in parts):
            return bool(next(words.iterkeys(key), None) or next(parts.iterkeys(key), None)), None
        # As the 역 of "{name}역", it neither adds to its word's head start nor takes from it.
        if len(key) == 1:
            return True, math.inf
        return True, self.prior + sum(map(_surprise, key)) - math.log(self._shapes[len(key), kind_of(key)])

    def likelihood_of_any(self, view: View, alphabet: str) -> float:
        """The likelihood summed over all texts, each weighed by its letters' odds: CTC's forward pass."""
        total = 0.0
        shares: dict[int, float] = {}  # of the paths so far, by the class of their last column
        table = view.table
        columns = np.exp(table[0]).tolist(), table[1].tolist(), np.exp(table[2]).tolist()
        for blank, classes, chances in zip(*columns, strict=True):
            grown = {}
            for k, chance in zip(classes, chances, strict=True):
                if k >= 0:
                    odds = self.odds.get(alphabet[k].casefold(), NOVEL) if alphabet[k].isalpha() else 1
                    repeats = shares.get(k, 0.0)
                    grown[k] = chance * (repeats + (1 - repeats) * odds)
            whole = blank + sum(grown.values())
            total, shares = total + math.log(whole), {k: weight / whole for k, weight in grown.items()}
        return total


Spelling = tuple[str, str, int, float]
"""One way to read the columns so far as listed words: its text, the key of the word that is under way, the
class of the last column or -1 after a blank, and its head start. That is the least of its words', so that
one word never vouches for another."""


class ListDecoder:
    def __init__(self, glossary: Glossary) -> None:
        self._vocabularies = [_bundled_vocabulary()]
        if glossary.own:
            self._vocabularies.append(Vocabulary(glossary.own, OWN_PRIOR))
        self._views, self._reach, self._beam = OWN_SEARCH if glossary.own else BUNDLED_SEARCH
        self._step = lru_cache(REMEMBERED_KEYS)(self._look_up)
        self._has_meaning = lru_cache(REMEMBERED_KEYS)(
            lambda text: bool(Chart(glossary, Tokens(text)).meaning())
        )

    def decode(self, evidence: Evidence, deadline: Deadline = NEVER) -> Text | None:
        """A listed text with its probability, numbers and all, if its words prove probable in time.

        Half a search decides nothing, as a rival may be yet to come.
        """
        own = evidence.best
        # Only an operator's list is worth a search where the reader made out nothing, or plain English.
        is_open = not own.text or any(map(str.isalpha, own.text))
        is_open &= len(self._vocabularies) > 1 or not own.text.isascii()
        if own.score >= UNCORRECTED or not is_open:
            return None
        try:
            return self._weigh(evidence, deadline)
        except TimeoutError:
            return None

    def _weigh(self, evidence: Evidence, deadline: Deadline) -> Text | None:
        own = evidence.best
        alphabet, views = (
            evidence.recogniser.alphabet,
            list(evidence.views[-self._views :]),
        )
        listed = self._listed_texts(views, alphabet, deadline)
        least = evidence.log_likelihood(own.text) - CLEAR if listed else 0
        rivals: dict[str, tuple[float, str]] = {}
        for text, head_start in deadline.in_time(listed.items()):
            if _may_replace(own.text, text) and (fit := evidence.log_likelihood(text)) >= least:
                key = key_of(text)
                rivals[key] = max(rivals.get(key, (-math.inf, "")), (fit + head_start, text))
        if not rivals:
            return None
        unlisted = [
            vocabulary.prior
            + UNLISTED
            + np.mean([vocabulary.likelihood_of_any(view, alphabet) for view in deadline.in_time(views)])
            for vocabulary in self._vocabularies
        ]
        weight, text = max(rivals.values())
        # Any other text weighs 0 nats, because the recogniser's chances add up to one.
        chance = math.exp(weight - np.logaddexp.reduce([0, *unlisted, *(w for w, _ in rivals.values())]))
        if chance < LEAST_TO_WIN:
            return None
        # A character outside the alphabet is in no rival's likelihood, and in no listed text that was found.
        chance *= (1 - evidence.pool.unknown) * chance_of_numbers(evidence, text, deadline)
        return Text(text, chance) if chance > HOPELESS else None

    def _listed_texts(self, views: list[View], alphabet: str, deadline: Deadline) -> dict[str, float]:
        """The texts with a meaning that the pixels allow, each with its head start."""
        found: dict[str, float] = {}
        for view in deadline.in_time(views):
            for letters, prefix, _, head_start in deadline.in_time(self._search(view, alphabet, deadline)):
                if (
                    not prefix
                    and head_start < math.inf
                    and self._has_meaning(text := " ".join(letters.split()))
                ):
                    found[text] = max(found.get(text, -math.inf), head_start)
        return found

    def _search(self, view: View, alphabet: str, deadline: Deadline) -> Iterable[Spelling]:
        """A beam search that may spell only listed words. On other text it dies within a letter or two."""
        beam: dict[Spelling, float] = {("", "", -1, math.inf): 0.0}
        for options in _columns(view, alphabet, self._reach):
            grown: dict[Spelling, float] = {}
            for path, spent in deadline.in_time(beam.items()):
                for k, cost in options:
                    if spent + cost <= self._reach:
                        for longer in self._extend(path, k, alphabet):
                            if spent + cost < grown.get(longer, math.inf):
                                grown[longer] = spent + cost
            beam = (
                dict(sorted(grown.items(), key=itemgetter(1))[: self._beam])
                if len(grown) > self._beam
                else grown
            )
            if not beam:
                break
        return beam

    def _extend(self, path: Spelling, k: int, alphabet: str) -> list[Spelling]:
        text, prefix, last, head_start = path
        if k in (-1, last):
            return [(text, prefix, k, head_start)]
        letter, paths = alphabet[k], []
        if not (letter.isalpha() or (prefix and letter.isdigit())):
            paths.append((text + letter, prefix, k, head_start))
        if letter.isalnum():
            longer, goes_on, word_start = self._step(prefix, letter)
            if goes_on:
                paths.append((text + letter, longer, k, head_start))
            if word_start is not None:
                paths.append((text + letter, "", k, min(head_start, word_start)))
        return paths

    def _look_up(self, prefix: str, letter: str) -> tuple[str, bool, float | None]:
        longer, any_goes_on, head_start = prefix + key_of(letter), False, None
        for vocabulary in self._vocabularies:
            goes_on, nats = vocabulary.step(longer)
            any_goes_on |= goes_on
            if nats is not None and (head_start is None or nats > head_start):
                head_start = nats
        return longer, any_goes_on, head_start


def _columns(view: View, alphabet: str, reach: float) -> Iterator[list[tuple[int, float]]]:
    """Each column's classes, with the nats that they are behind its likeliest. -1 is the blank."""
    blanks, kept, chances = view.table
    tops = np.maximum(blanks, chances[:, 0])
    costs = tops[:, None] - chances
    counts = ((costs <= reach) & (kept >= 0)).sum(1).tolist()
    classes, nats = (table[:, : max(counts, default=0)].tolist() for table in (kept, costs))
    for column, (count, blank) in enumerate(zip(counts, (tops - blanks).tolist(), strict=True)):
        if count:
            pairs = zip(classes[column][:count], nats[column], strict=False)
            # The lists have no view on digits and marks, so those are taken only where they are likeliest.
            yield [(-1, blank), *[(k, cost) for k, cost in pairs if cost == 0 or alphabet[k].isalpha()]]
        elif column and counts[column - 1]:
            yield [(-1, 0.0)]


def _may_replace(text: str, rival: str) -> bool:
    """Exit 3 never becomes Exit 8, and a name is never cut down to a listed part of it."""
    old, new = key_of(text), key_of(rival)
    is_split_alike = DIGITS.findall(rival) == DIGITS.findall(text)  # A key has no spaces to part numbers.
    return is_split_alike and numbers_in(new) == numbers_in(old) and len(new) >= len(old)


def _surprise(letter: str) -> float:
    return SQUARE_LETTER_NATS if kind_of(letter) else LETTER_NATS * letter.isalpha()


@cache
def _bundled_vocabulary() -> Vocabulary:
    return Vocabulary(bundled(), BUNDLED_PRIOR)
