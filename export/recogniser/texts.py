"""The words of the recogniser's drawn lines: the generator's own, a user's lists, and transcripts."""

from __future__ import annotations

import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import opencc

from edge_reader.errors import LabelError
from edge_reader.meaning.lists import read_list

from ..labels import read_rows
from ..synth import scripts
from ..synth.chance import Urn
from ..synth.phrases import SHORT_NUMBERS, phrase
from ..synth.scripts import CODES, DIGIT, Writing
from ..synth.words import MadeUp, WordList, WordSource, counted
from .alphabet import HAN_RANGE, HANGUL_RANGE, as_read, language_of, languages_of


class Language(NamedTuple):
    writing: Writing
    share: float
    """Of the drawn lines."""
    random_share: float
    """Of its words: these are random characters, so that rare ones are learnt too."""
    everyday: str
    """Characters that come more often in those."""


LANGUAGES = {
    # `en` stands for all that is written in Latin letters.
    "en": Language(scripts.LATIN, 0.24, 0.12, (string.ascii_letters + string.digits) * 12),
    "ko": Language(scripts.KOREAN, 0.21, 0.25, scripts.SYLLABLES),
    "ja": Language(scripts.JAPANESE, 0.18, 0.22, scripts.KANJI + (scripts.HIRAGANA + scripts.KATAKANA) * 14),
    "zh-Hans": Language(scripts.SIMPLIFIED, 0.2, 0.36, scripts.HANZI),
    "zh-Hant": Language(scripts.TRADITIONAL, 0.17, 0.38, scripts.TRADITIONAL_HANZI),
}
NUMBER_SHARE = 0.16
"""Of the lines in Latin letters, which are numbers alone."""
FULL_LIST = 30_000
"""Words. A shorter list has less weight, or its words would be learnt by heart."""
SYSTEM_WEIGHT = 0.9
"""Of all the generator's own lists for a language, where a full list has 1."""


class Words(NamedTuple):
    name: str
    language: str
    urn: Urn[str]
    weight: float

    @classmethod
    def of(cls, name: str, language: str, counts: Iterable[tuple[str, float]]) -> Words:
        urn = counted((as_read(word).strip(), count) for word, count in counts if any(map(str.isalpha, word)))
        return cls(name, language, urn, min(len(urn) / FULL_LIST, 1) ** 0.5)


def read_lists(folder: Path) -> Iterator[Words]:
    """NAME-LANGUAGE.txt has a word, and perhaps its count, on each row. A CSV is as a glossary is."""
    if not folder.is_dir():
        raise LabelError(f"{folder} is not a folder")
    for path in sorted(folder.glob("[!.]*.csv")):
        entries = list(read_list(path))
        for language in LANGUAGES:
            if names := [(entry[language], 1) for entry in entries if language in entry]:
                yield Words.of(path.name, language, names)
    for path in sorted(folder.glob("[!.]*.txt")):
        named = [each for each in LANGUAGES if f"-{path.stem}".lower().endswith(f"-{each}".lower())]
        if not named:
            known = ", ".join(LANGUAGES)
            raise LabelError(f"{path} names no language, as shops-ko.txt does; they are {known}")
        rows = (row.strip() for _, row in read_rows(path))
        matches = filter(None, (re.fullmatch(r"(.+?)(?:\s+(\d{1,15}))?", row) for row in rows))
        yield Words.of(path.name, named[0], ((match[1], max(int(match[2] or 1), 1)) for match in matches))


def system_lists() -> Iterator[Words]:
    """Traditional Chinese gets its words from the simplified lists: its own has Korea's forms."""
    for language in ("en", "ko", "ja", "zh-Hans"):
        writing = LANGUAGES[language].writing
        lists = {each: writing.words[each] for each in writing.sources.items if isinstance(each, WordList)}
        for source, weight in lists.items():
            yield Words(source.package, language, source.load(), SYSTEM_WEIGHT * weight / sum(lists.values()))


def transcript_lists(texts: Iterable[str]) -> Iterator[Words]:
    """What real signs say is the best guide to what others will."""
    counts = defaultdict(list)
    for text in texts:
        counts[language_of(text)].append((text, 1))
    return (Words.of("transcripts", language, own) for language, own in counts.items())


def _in_both_forms(lists: Iterable[Words]) -> Iterator[Words]:
    """Each Chinese list, in simplified and in traditional characters. Many lists mix the two."""
    converters = {"zh-Hans": opencc.OpenCC("t2s"), "zh-Hant": opencc.OpenCC("s2tw")}
    for words in lists:
        if words.language not in converters:
            yield words
            continue
        for language, converter in converters.items():
            is_own = language == words.language
            text = "\n".join(words.urn.items)
            items = (text if is_own and words.name == "transcripts" else converter.convert(text)).split("\n")
            yield Words(words.name, language, words.urn.renamed(items), words.weight * (1 if is_own else 0.6))


class Texts:
    """Makes up lines in each language."""

    def __init__(self, lists: Iterable[Words], known: str, further: str = "", *, grows: bool = True) -> None:
        """The alphabet is `known` and `further`, which is drawn often. It `grows` by what the lists use."""
        self.lists = [words for words in _in_both_forms(lists) if words.urn]
        self.alphabet = "".join(dict.fromkeys(known + further + (self._listed_characters() if grows else "")))
        self.further = "".join(dict.fromkeys(further))
        self.languages = Urn({name: language.share for name, language in LANGUAGES.items()})
        self._real: dict[str, Writing] = {}
        self._any: dict[str, Writing] = {}
        self._unknown: dict[str, str] = {}
        outside = sorted(set(map(chr, (*HAN_RANGE, *HANGUL_RANGE))) - set(self.alphabet))
        for name, language in LANGUAGES.items():
            letters, often, self._unknown[name] = (
                "".join(c for c in each if c.isalpha() and name in languages_of(c))
                for each in (self.alphabet, further, outside)
            )
            letters += language.everyday + often * max(len(letters) // (5 * len(often) or 1), 1)
            own = (each for each in self.lists if each.language == name)
            listed: dict[WordSource, float] = {each.urn: each.weight for each in own}
            made_up = MadeUp(letters or "a", 1, 6 if name == "en" else 4)
            odds = (sum(listed.values()) or 1) * language.random_share / (1 - language.random_share)
            codes: dict[WordSource, float] = {CODES: odds} if name == "en" else {}
            self._any[name] = replace(language.writing, words={**listed, made_up: odds, **codes})
            self._real[name] = replace(language.writing, words=listed or {made_up: 1})

    def line(self, rng: Random, language: str, *, random: bool = True) -> tuple[str, Writing]:
        """A text, and how it is written. Without `random`, all of its words are from the lists."""
        writings = self._any if random else self._real
        if language == "en" and rng.random() < NUMBER_SHARE:
            writing = rng.choice((DIGIT,) * 12 + tuple(DIGIT.variants))
            return phrase(rng, writing), writing
        return phrase(rng, writings[language], latin=writings["en"]), LANGUAGES[language].writing

    def with_unknown(self, rng: Random, text: str, language: str) -> str:
        """The text with one character changed for one of that language that the alphabet lacks."""
        at, outside = rng.randrange(len(text)), self._unknown[language]
        return text[:at] + rng.choice(outside) + text[at + 1 :] if outside else text

    def numbered_word(self, rng: Random, language: str) -> tuple[str, Writing]:
        """One word from the lists, and beside it a number such as an exit's, a time or a price."""
        number = rng.choice((SHORT_NUMBERS, SHORT_NUMBERS, DIGIT.sources(rng)))
        return phrase(rng, self._real[language], 1, number), LANGUAGES[language].writing

    def _listed_characters(self) -> str:
        used = set("".join(word for words in self.lists for word in words.urn.items))
        return "".join(sorted(c for c in used if ord(c) in HAN_RANGE or ord(c) in HANGUL_RANGE))
