"""All that the lists make of a text in a given language. Answers are remembered, so each frame may ask."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from .glossary import Gloss, Glossary
from .kinds import CROSS, NEGATIVE, NEGATIVE_LETTERS, Kind
from .lexicon import lexicon
from .phrases import Chart
from .tokens import MOST_TOKENS, Tokens
from .words import Segment, split_words

REMEMBERED_TEXTS = 2048
VERB_MARK = "~"
"""In the gloss of an ending, this is where the verb goes."""


class Language(NamedTuple):
    tag: str | None = None
    """`ko`, `ja` or `zh`, where that is sure."""
    likeliest: str | None = None
    """The same, sure or not, for any text with East Asian letters."""
    form: str | None = None
    """`zh-Hans` or `zh-Hant`, where it is Chinese and that shows."""


class Split(NamedTuple):
    tokens: Tokens
    segments: list[Segment]
    cost: float

    @property
    def is_one_word(self) -> bool:
        return len(self.segments) == 1 and self.segments[0].sense.kind is not Kind.UNKNOWN


class Term(NamedTuple):
    """One word of a text."""

    text: str
    start: int
    """The index of its first character in the text."""
    gloss: str | None
    reading: str | None
    """In kana or in pinyin, where a list gives that."""
    romanized: str | None = None


class Parse(NamedTuple):
    """What one line says on its own."""

    split: Split
    terms: tuple[Term, ...]
    gloss: Gloss | None
    """The meaning of the whole line, if it has one."""
    is_negative: bool
    """It has a word that reverses or limits the sense of others."""
    is_open: bool
    """It ends in the start of a pattern, which the next line might finish."""


class Parser:
    def __init__(self, glossary: Glossary) -> None:
        self.glossary, self._own = glossary, glossary.own or None
        self._tokens = lru_cache(REMEMBERED_TEXTS)(Tokens)
        self.split = lru_cache(REMEMBERED_TEXTS)(self._split)
        self.parse = lru_cache(REMEMBERED_TEXTS)(self._parse)
        self.join = lru_cache(REMEMBERED_TEXTS)(self._join)

    def _split(self, text: str, language: str | None) -> Split:
        tokens = self._tokens(text)
        words = lexicon(language) if language and len(tokens) <= MOST_TOKENS else None
        return Split(tokens, *split_words(tokens, words, self._own))

    def _parse(self, text: str, language: Language) -> Parse:
        split = self.split(text, language.likeliest)
        words, tags = (split.segments, [language.tag]) if language.tag else ([], [])
        chart = Chart(self.glossary, split.tokens, words, tags, language.form)
        gloss = None if CROSS.search(text) else _in_own_words(chart.meaning(), text, language)
        terms = tuple(_terms(split))
        is_negative = gloss.is_negative if gloss else _has_negation(text, terms)
        return Parse(split, terms, gloss, is_negative, chart.open_from < len(split.tokens))

    def _join(self, texts: Sequence[str], languages: Sequence[Language]) -> tuple[Gloss | None, bool]:
        """The meaning of lines if a phrase runs across each break, and whether one might run on further."""
        splits = [self.split(text, each.likeliest) for text, each in zip(texts, languages, strict=True)]
        starts = [0, *accumulate(len(split.tokens) for split in splits[:-1])]
        words = [
            Segment(start + first, start + end, sense)
            for start, split, language in zip(starts, splits, languages, strict=True)
            for first, end, sense in (split.segments if language.tag else ())
        ]
        tags = [language.tag for language in languages if language.tag]
        chart = Chart(self.glossary, Tokens("\n".join(texts)), words, tags, languages[0].form)
        gloss = _in_own_words(chart.meaning(starts[1:]), " ".join(texts), languages[0])
        return gloss, chart.open_from < starts[-1]


def _has_negation(text: str, terms: Sequence[Term]) -> bool:
    english = " ".join(term.gloss or term.text for term in terms)
    return bool(NEGATIVE.search(english) or NEGATIVE_LETTERS.search(text) or CROSS.search(text))


def _in_own_words(gloss: Gloss | None, text: str, language: Language) -> Gloss | None:
    """The lexicon gives only English, but a text also says what it means in its own language."""
    tag = language.form or language.tag
    if gloss and tag and tag != "zh" and gloss.words.keys() == {"en"}:
        return gloss._replace(words={tag: " ".join(text.split()), **gloss.words})
    return gloss


def _terms(split: Split) -> Iterator[Term]:
    """The segments as words. A stem and its ending are one."""
    tokens, segments, _ = split
    for index, (first, end, sense) in enumerate(segments):
        gloss, reading = sense.gloss, sense.reading
        if sense.kind is Kind.ENDING:
            first, stem_end, stem = segments[index - 1]
            gloss = (gloss or VERB_MARK).replace(VERB_MARK, stem.gloss or "").strip() or None
            stem_kana = stem.reading or tokens.text_of(first, stem_end)
            reading = stem_kana + (reading or tokens.text_of(stem_end, end))
        elif index + 1 < len(segments) and segments[index + 1].sense.kind is Kind.ENDING:
            continue
        yield Term(tokens.text_of(first, end), tokens.starts[first], gloss, reading)
