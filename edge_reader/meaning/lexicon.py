"""One language's words: those of our own lexicon and of the phrase book, and behind them its dictionary."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import marisa_trie

from . import dictionary
from .glossary import KIND, REMEMBERED_KEYS, bundled_entries, reading_of
from .inflection import stems_of
from .kana import hepburn, kana_spellings
from .kinds import NEGATIVE, THINGS, Kind
from .tokens import entry_key

FOLDER = Path(__file__).with_name("word_lists")
LANGUAGES = ("ko", "zh", "ja")
HEADING = re.compile(r"\[(\w+)\]")
DICTIONARY_KINDS = {dictionary.STEM: Kind.STEM, dictionary.NAME: Kind.NAME}

# A word's cost stands for the log of its rarity on signs. One of the lexicon costs 1.
WORD_COST = 1.0
DICTIONARY_COSTS = {dictionary.COMMON: 1.3, dictionary.STEM: 1.3, dictionary.NAME: 1.4, dictionary.RARE: 1.6}
LONG_WORD, LONG_WORD_COST = 4, 2.1
"""A dictionary's word of so many Han characters gives way to two words of the lexicon."""
LETTER_COSTS = {"ko": 1.6, "ja": 1.25, "zh": 1.25}
DICTIONARY_LETTER_COST = 1.65
"""Words of one letter are dear, so that a run of them is taken for a name."""
BOUND_COSTS = {Kind.SUFFIX: 0.9, Kind.GENERIC: 0.9, Kind.COUNTER: 0.5, Kind.PARTICLE: 0.5, Kind.ENDING: 0.3}
KANA_COST, FEWEST_KANA = 1.35, 3
"""Of a lexicon's word that is respelt in kana, and the letters that it then needs."""
NEGATION_COST = 0.05
"""A Han character that negates is never lost in a name."""


class Sense(NamedTuple):
    """One way to take a spelling."""

    gloss: str | None
    kind: Kind
    reading: str | None = None
    """In kana, or in numbered pinyin for some Chinese names."""
    cost: float = WORD_COST
    is_sure: bool = True
    """It was chosen for signs. A dictionary's first sense is often not the one that a sign means."""


class Lexicon:
    def __init__(self, language: str) -> None:
        self.language, self._dictionary = language, dictionary.dictionary(language)
        self._forms = dictionary.simplified() if language == "zh" else {}
        self._senses: dict[str, list[Sense]] = defaultdict(list)
        for spelling, sense in (*_phrase_book_words(language), *own_words(language)):
            self._add(spelling, sense)
            if sense.kind is Kind.VERB and language != "zh":
                readings = stems_of(sense.reading) if sense.reading else ()
                for stem, reading in zip_longest(stems_of(spelling), readings):
                    self._add(stem, Sense(sense.gloss, Kind.STEM, reading))
        if language == "ja":
            self._add_kana_spellings()
        self._trie = marisa_trie.Trie(self._senses, num_tries=1)
        self.senses_of = lru_cache(REMEMBERED_KEYS)(self._senses_of)

    def folded(self, key: str) -> str:
        """A key as this lexicon spells it, letter for letter."""
        return key.translate(self._forms) if self._forms else key

    def words_starting(self, key: str) -> list[str]:
        """The words with which a folded key starts."""
        words = self._trie.prefixes(key)
        if self.language != "ko":
            words += [word for word in self._dictionary.prefixes(key) if word not in words]
        return words

    def _add(self, spelling: str, sense: Sense) -> None:
        key = self.folded(entry_key(spelling))
        cost = BOUND_COSTS.get(sense.kind, WORD_COST if len(key) > 1 else LETTER_COSTS[self.language])
        if len(key) == 1 and self.language != "ko":
            # The characters of dishes, such as 鸡 and 炒, are whole words and seldom parts of names.
            cost = WORD_COST if sense.kind is Kind.THING else cost
            cost = NEGATION_COST if NEGATIVE.search(sense.gloss or "") else cost
        self._senses[key].append(Sense(sense.gloss, sense.kind, sense.reading, cost))

    def _add_kana_spellings(self) -> None:
        """Shops write any word in kana, as ギョーザ for 餃子. It may be another word that sounds the same."""
        for word, (sense, *_) in list(self._senses.items()):
            if sense.kind in THINGS:
                for spelling in kana_spellings(sense.reading or word):
                    if len(spelling) >= FEWEST_KANA and spelling not in self._senses:
                        self._senses[spelling].append(Sense(sense.gloss, sense.kind, None, KANA_COST, False))

    def _senses_of(self, word: str) -> list[Sense]:
        public = [_public_sense(word, record) for record in self._dictionary.get(word, ())]
        own = self._senses.get(word, [])
        if reading := next((sense.reading for sense in public if sense.kind is not Kind.STEM), None):
            own = [sense if sense.reading else sense._replace(reading=reading) for sense in own]
        return own + public


def _public_sense(word: str, record: bytes) -> Sense:
    rank, reading, gloss = dictionary.unpack(record)
    cost = DICTIONARY_COSTS[rank] if len(word) > 1 else DICTIONARY_LETTER_COST
    if len(word) >= LONG_WORD and min(word) >= "一":
        cost = LONG_WORD_COST
    kind = DICTIONARY_KINDS.get(rank, Kind.WORD)
    return Sense(gloss or hepburn(reading, word).capitalize(), kind, reading or None, cost, is_sure=False)


@cache
def lexicon(language: str) -> Lexicon:
    return Lexicon(language)


def own_words(language: str) -> Iterator[tuple[str, Sense]]:
    """The rows of a language's files, whose format docs/meaning.md gives."""
    for path in sorted(FOLDER.glob(f"{language}-*.txt")):
        kind = Kind.THING
        for row in path.read_text("utf-8").splitlines():
            if heading := HEADING.fullmatch(row):
                kind = Kind(heading[1])
            elif row and not row.startswith("#"):
                head, _, gloss = row.partition(" ")
                spellings, _, reading = head.partition("=")
                sense = Sense(gloss or None, kind, reading.replace("_", " ") or None)
                for spelling in spellings.split("|"):
                    yield spelling, sense


def _phrase_book_words(language: str) -> Iterator[tuple[str, Sense]]:
    for entry in bundled_entries():
        gloss, kind = entry["en"].partition("|")[0], Kind(entry[KIND])
        if "{" not in gloss:
            for tag in entry:
                if tag in (language, f"{language}-Hans", f"{language}-Hant"):
                    for index, spelling in enumerate(entry[tag].split("|")):
                        yield spelling, Sense(gloss, kind, reading_of(entry, index) if tag == "ja" else None)
