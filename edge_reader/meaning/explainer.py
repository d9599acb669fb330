"""Gives lines their language, words, meaning and romanisation, and signs their meaning."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..deadline import NEVER, Deadline, Share
from ..reading import Evidence, Reader
from ..result import Line, Sign
from .decoding import ListDecoder
from .explanation import said
from .glossary import Glossary
from .languages import Languages
from .lexicon import LANGUAGES
from .parsing import Parser
from .placing import is_rubbish, placed
from .signs import Entry, meanings_of


class Explainer:
    """Explains text with the phrase book, the lexicon and the dictionaries. Threads may share it.

    Args:
        glossary: An operator's own list, which comes first.
        romanizes: Fill in `Line.romanized` and `Word.romanized`.
        han_language: `ja` or `zh`, for Han characters that could be either.
        encoding: That of the operator's list, if it is a CSV file that is not Unicode.
    """

    def __init__(
        self,
        glossary: Path | None = None,
        romanizes: bool = False,
        han_language: str | None = None,
        encoding: str | None = None,
    ) -> None:
        self.glossary, self._romanizes = Glossary(glossary, encoding), romanizes
        self._decoder, self._parser = ListDecoder(self.glossary), Parser(self.glossary)
        self._languages = Languages(self._parser, han_language)

    def warm_up(self) -> None:
        """Load each language's words now, so that no picture's budget pays for it."""
        for language in LANGUAGES:
            self._parser.split("口", language)

    def conclude(
        self, reader: Reader, seen: Sequence[Evidence], deadline: Deadline = NEVER
    ) -> tuple[Line, ...]:
        """The reader's conclusions, with the glossaries to decide what the pixels leave open.

        A line for which the deadline leaves no search is as the reader says.
        """
        deadline = deadline.part(Share.GLOSSARIES)
        return tuple(reader.conclude(evidence, self._decoder.decode(evidence, deadline)) for evidence in seen)

    def explain(
        self, lines: Sequence[Line], signs: Sequence[Sign] = (), seen: Sequence[Evidence] = ()
    ) -> tuple[tuple[Line, ...], tuple[Sign, ...]]:
        """The lines and signs, explained afresh from their text. A line on no sign is taken alone.

        Args:
            seen: What the reader saw of the lines, in any order. It shows where their words lie.
        """
        texts = [line.text or "" for line in lines]
        doubtful = [index for index, line in enumerate(lines) if line.is_doubtful]
        languages = self._languages.of_picture(texts, (sign.lines for sign in signs), doubtful)
        entries = [
            Entry(text, language, self._parser.parse(text, language), _is_unsure(line), _height(line))
            for line, text, language in zip(lines, texts, languages, strict=True)
        ]
        meanings: dict[int, dict[str, str] | None] = {}
        explained_signs = []
        for sign in signs:
            of_lines, whole = meanings_of([entries[index] for index in sign.lines], self._parser)
            meanings.update(zip(sign.lines, of_lines, strict=True))
            explained_signs.append(sign if whole == sign.meaning else replace(sign, meaning=whole))
        for index in range(len(lines)) - meanings.keys():
            (meanings[index],), _ = meanings_of([entries[index]], self._parser)
        evidence = {each.line.quad: each for each in seen}
        explained = (
            self._explained(line, entries[index], meanings[index], evidence.get(line.quad))
            for index, line in enumerate(lines)
        )
        return tuple(explained), tuple(explained_signs)

    def _explained(
        self, line: Line, entry: Entry, meaning: dict[str, str] | None, evidence: Evidence | None
    ) -> Line:
        language, romanized, terms = entry.language.tag, None, entry.parse.terms
        if is_rubbish(line):
            terms = tuple(term._replace(gloss=None) for term in terms)
        elif self._romanizes and language:
            romanized, terms = said(entry.parse, language)
        return replace(
            line, language=language, meaning=meaning, romanized=romanized, words=placed(terms, line, evidence)
        )


def _is_unsure(line: Line) -> bool:
    return line.text is None or line.is_doubtful


def _height(line: Line) -> float:
    """That of its characters, in pixels."""
    top_left, top_right, _, bottom_left = line.quad
    return math.dist(top_left, top_right if line.vertical else bottom_left)
