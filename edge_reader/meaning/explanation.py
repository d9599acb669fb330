"""Explains any text that a caller has, with no picture."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from ..errors import SettingsError
from .glossary import Glossary
from .kana import hepburn
from .languages import given
from .lexicon import LANGUAGES
from .lists import READING
from .parsing import Parse, Parser, Term
from .romanization import spoken, spoken_word
from .tokens import as_read, entry_key


class Explanation(NamedTuple):
    """What a text says."""

    meaning: dict[str, str] | None
    """The whole text by language tag, where that is sure."""
    romanized: str | None
    words: tuple[Term, ...]
    """Each has a `text`, and where they are known a `gloss` and a `romanized`."""


def explain(text: str, language: str) -> Explanation:
    """The meaning, romanisation and words of a text in `ko`, `ja` or `zh`."""
    if language.partition("-")[0] not in LANGUAGES:
        raise SettingsError(f"language is {language!r}; it must be one of {', '.join(LANGUAGES)}")
    text = as_read(text)
    parse = _parser().parse(text, given(language, text))
    return Explanation(parse.gloss and parse.gloss.meaning, *said(parse, language[:2]))


def romanize(text: str, language: str) -> str | None:
    """Revised Romanization for `ko`, pinyin with tone marks for `zh`, and Hepburn for `ja`.

    None where the reading is not known, as for a name in kanji that no list has.
    """
    return explain(text, language).romanized


def said(parse: Parse, language: str) -> tuple[str | None, tuple[Term, ...]]:
    """The romanisation of a line, and its words with theirs."""
    terms = tuple(term._replace(romanized=spoken_word(term, language)) for term in parse.terms)
    text, gloss = parse.split.tokens.text, parse.gloss
    if gloss and language in gloss.written_in:
        if language == "ja" and READING in gloss.words and len(gloss.words["ja"]) >= len(text):
            return hepburn(gloss.words[READING], text), terms
        # A list has the spaces that a sign or the reader left out. But a meaning drops repeats.
        if language == "ko" and entry_key(spaced := gloss.words.get("ko", "")) == entry_key(text):
            text = spaced
    return spoken(text, language, terms), terms


@cache
def _parser() -> Parser:
    return Parser(Glossary())
