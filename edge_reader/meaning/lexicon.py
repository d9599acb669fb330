"""One language's words: those of our own lexicon and of the phrase book, and behind them its dictionary."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from . import dictionary
from .glossary import KIND, REMEMBERED_KEYS, bundled_entries, reading_of
from .inflection import stems_of
from .kana import hepburn, kana_spellings
from .kinds import NEGATIVE, THINGS, Kind
from .tokens import entry_key

FOLDER = Path(__file__).with_name("word_lists")
LANGUAGES = ("ko", "zh", "ja")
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
RESPELT = "="
"""Stands for its reading. Shops write any word in kana, as ギョーザ for 餃子, so it may be a homophone."""
NEGATION_COST = 0.05
"""A Han character that negates is never lost in a name."""


class Sense(NamedTuple):
    """One way to take a spelling."""

    gloss: str | None
    kind: Kind
    reading: str | None = None
    """In kana, or in pinyin for some Chinese names."""
    cost: float = WORD_COST
    is_sure: bool = True
    """It was chosen for signs. A dictionary's first sense is often not the one that a sign means."""


Listed = tuple[str, str, str, str]
"""A word's key, gloss, kind and reading."""


class Lexicon:
    """A language's words by their keys. A word's senses are worked out when it is first met."""

    def __init__(self, language: str) -> None:
        self.language, self._dictionary = language, dictionary.dictionary(language)
        self._forms = dictionary.simplified() if language == "zh" else {}
        self._rows: dict[str, str] = {}
        """Each key's senses, as rows of cells. Unlike tuples, strings give the garbage collector no work."""
        self._load(chain(_phrase_book_words(language), own_words(language)))
        self.senses_of = lru_cache(REMEMBERED_KEYS)(self._senses_of)

    def folded(self, key: str) -> str:
        """A key as this lexicon spells it, letter for letter."""
        return key.translate(self._forms) if self._forms else key

    def words_starting(self, key: str) -> list[str]:
        """The words with which a folded key starts."""
        words = [word for end in range(1, len(key) + 1) if (word := key[:end]) in self._rows]
        if self.language != "ko":
            words += [word for word in self._dictionary.prefixes(key) if word not in words]
        return words

    def _senses_of(self, word: str) -> list[Sense]:
        public = [_public_sense(word, record) for record in self._dictionary.get(word, ())]
        usual = next((sense.reading for sense in public if sense.kind is not Kind.STEM), None)
        own, respelt = [], []
        for row in self._rows.get(word, "").splitlines():
            gloss, name, reading = row.split("\t")
            if reading == RESPELT:
                respelt.append(Sense(gloss, Kind(name), None, KANA_COST, False))
            else:
                own.append(
                    Sense(gloss or None, kind := Kind(name), reading or usual, self._cost(word, gloss, kind))
                )
        return own + public + respelt

    def _load(self, words: Iterable[Listed]) -> None:
        """Keep each word, and after them all the stems and the spellings in kana that follow from them."""
        rows, derived = self._rows, list[str]()
        for word, gloss, kind, reading in words:
            key = self.folded(word)
            rows[key] = f"{rows.get(key, '')}{gloss}\t{kind}\t{reading}\n"
            if kind == "verb" and self.language != "zh":
                for stem, said in zip_longest(
                    stems_of(word), stems_of(reading) if reading else (), fillvalue=""
                ):
                    derived += stem, f"{gloss}\tstem\t{said}\n"
            elif self.language == "ja" and kind in THINGS:
                for spelling in kana_spellings(reading or word):
                    if len(spelling) >= FEWEST_KANA:
                        derived += spelling, f"{gloss}\t{kind}\t{RESPELT}\n"
        for key, row in zip(derived[::2], derived[1::2], strict=True):
            rows[key] = rows.get(key, "") + row

    def _cost(self, word: str, gloss: str, kind: Kind) -> float:
        is_han_letter = len(word) == 1 and self.language != "ko"
        if is_han_letter and NEGATIVE.search(gloss):
            return NEGATION_COST
        # The characters of dishes, such as 鸡 and 炒, are whole words and seldom parts of names.
        is_whole = len(word) > 1 or (is_han_letter and kind is Kind.THING)
        return BOUND_COSTS.get(kind, WORD_COST if is_whole else LETTER_COSTS[self.language])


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


def own_words(language: str) -> Iterator[Listed]:
    """The rows of a language's files, whose format docs/meaning.md gives."""
    for path in sorted(FOLDER.glob(f"{language}-*.txt")):
        kind = "thing"
        for row in path.read_text("utf-8").splitlines():
            if row.startswith("["):
                kind = row.strip("[]")
            elif row and not row.startswith("#"):
                head, _, gloss = row.partition(" ")
                spellings, _, reading = head.partition("=")
                for spelling in spellings.lower().split("|"):
                    yield spelling, gloss, kind, reading.replace("_", " ")


def _phrase_book_words(language: str) -> Iterator[Listed]:
    for entry in bundled_entries():
        gloss, kind = entry["en"].partition("|")[0], entry[KIND]
        if "{" not in gloss:
            for tag in entry:
                if tag in (language, f"{language}-Hans", f"{language}-Hant"):
                    for index, spelling in enumerate(entry[tag].split("|")):
                        reading = reading_of(entry, index) if tag == "ja" else None
                        yield entry_key(spelling), gloss, kind, reading or ""
