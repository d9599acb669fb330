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
from .signs import Meaning, SignLine, meanings_of

BAND_GAP = 1.5  # line heights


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
        doubtful = {index for index, line in enumerate(lines) if line.is_doubtful}
        languages = self._languages.of_picture(texts, (sign.lines for sign in signs), doubtful)
        parsed = [
            SignLine(text, language, self._parser.parse(text, language), _is_unsure(line), _height(line))
            for line, text, language in zip(lines, texts, languages, strict=True)
        ]
        of_line: dict[int, Meaning | None] = {}
        of_sign: dict[int, Meaning | None] = {}  # by each of its lines
        for group in _read_together(lines, signs, parsed):
            meanings, whole = meanings_of([parsed[index] for index in group], self._parser)
            of_line.update(zip(group, meanings, strict=True))
            of_sign.update(dict.fromkeys(group, whole))
        evidence = {each.line.quad: each for each in seen}
        explained = [
            self._explained(line, parsed[index], of_line[index], evidence.get(line.quad))
            for index, line in enumerate(lines)
        ]
        return tuple(explained), tuple(replace(sign, meaning=of_sign[sign.lines[0]]) for sign in signs)

    def _explained(
        self, line: Line, parsed: SignLine, meaning: Meaning | None, evidence: Evidence | None
    ) -> Line:
        language, romanized, terms = parsed.language.tag, None, parsed.parse.terms
        if is_rubbish(line):
            terms = tuple(term._replace(gloss=None) for term in terms)
        elif self._romanizes and language:
            romanized, terms = said(parsed.parse, language)
        words = placed(terms, line, evidence)
        return replace(line, language=language, meaning=meaning, romanized=romanized, words=words)


def _read_together(
    lines: Sequence[Line], signs: Sequence[Sign], parsed: Sequence[SignLine]
) -> list[list[int]]:
    """The indices of each sign's lines. A bare negation on a band of its own joins the nearest sign."""
    groups = [list(sign.lines) for sign in signs]
    group_of = {index: group for group in groups for index in group}
    for group in groups:
        if len(group) == 1 and parsed[index := group[0]].lacks_a_subject:
            gaps = ((_gap(lines[index], lines[other]), other) for other in group_of if other != index)
            gap, nearest = min(gaps, default=(math.inf, index))
            if gap <= BAND_GAP * parsed[index].height:
                host = group_of[index] = group_of[nearest]
                host.insert(host.index(nearest) + (nearest < index), group.pop())
    return [*filter(None, groups), *([index] for index in range(len(lines)) if index not in group_of)]


def _gap(line: Line, other: Line) -> float:
    """Between the upright boxes round two lines, in pixels."""
    axes = zip(zip(*line.quad, strict=True), zip(*other.quad, strict=True), strict=True)
    return math.hypot(*(max(min(own) - max(its), min(its) - max(own), 0) for own, its in axes))


def _is_unsure(line: Line) -> bool:
    return line.text is None or line.is_doubtful


def _height(line: Line) -> float:
    """That of its characters, in pixels."""
    top_left, top_right, _, bottom_left = line.quad
    return math.dist(top_left, top_right if line.vertical else bottom_left)
