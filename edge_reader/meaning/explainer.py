"""Gives lines that have been read their language, their meaning and their romanisation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..deadline import NEVER, Deadline, Share
from ..reading import Evidence, Reader
from ..result import Line, Sign
from .decoding import ListDecoder
from .glossary import HAN, Gloss, Glossary, key_of
from .languages import FALSE_FRIENDS, guess_language, han_language_among, listed_in, shown_by
from .lists import READING
from .romanization import hepburn, romanize


class Explainer:
    """Explains text with the bundled glossary. It may be shared between threads.

    Args:
        glossary: An operator's own list, which comes first.
        romanizes: Fill in `Line.romanized`.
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
        self.glossary = Glossary(glossary, encoding)
        self._romanizes, self._han_language = romanizes, han_language
        self._decoder = ListDecoder(self.glossary)

    def conclude(
        self, reader: Reader, seen: Sequence[Evidence], deadline: Deadline = NEVER
    ) -> tuple[Line, ...]:
        """The reader's conclusions, with the glossaries to decide what the pixels leave open.

        A line for which the deadline leaves no search is as the reader says.
        """
        deadline = deadline.part(Share.GLOSSARIES)
        return tuple(reader.conclude(evidence, self._decoder.decode(evidence, deadline)) for evidence in seen)

    def explain(self, lines: Sequence[Line], signs: Sequence[Sign] = ()) -> tuple[Line, ...]:
        """The lines, explained afresh from their text. Answers are remembered, so each frame may ask."""
        texts = [line.text or "" for line in lines]
        in_picture = han_language_among(texts)
        on_sign: dict[int, str | None] = {}
        for sign in signs:
            on_sign |= dict.fromkeys(sign.lines, han_language_among(texts[index] for index in sign.lines))
        return tuple(
            self._explain(line, on_sign.get(index) or in_picture) for index, line in enumerate(lines)
        )

    def _explain(self, line: Line, nearby: str | None) -> Line:
        text = line.text or ""
        gloss, language, said = self.glossary.explain(text), shown_by(text), None
        if language is None and HAN.search(text):
            language = self._han_language or guess_language(text, gloss, nearby)
        elif language == "zh" and self._has_japanese_word(text):
            language = None
        is_japanese = (language or nearby) == "ja"
        if is_japanese and FALSE_FRIENDS.search(text) and key_of(text) not in self.glossary.own.entries:
            gloss = None
        if self._romanizes and language:
            said = _say(text, language, gloss)
        # A doubtful text that happens to be listed is more likely some other name.
        meaning = gloss.meaning if gloss and not line.is_doubtful else None
        return replace(line, language=language, meaning=meaning, romanized=said)

    def _has_japanese_word(self, text: str) -> bool:
        """Whether a line with a Chinese character also holds kanji, as "改札口 检票口" does."""
        words = filter(HAN.search, text.split())
        return self._han_language != "zh" and any(
            listed_in(self.glossary.explain(word)) == {"ja"} for word in words
        )


def _say(text: str, language: str, gloss: Gloss | None) -> str | None:
    """A list gives the reading of kanji, and the spaces that a sign or the reader left out."""
    if gloss is None or language not in gloss.written_in:
        return romanize(text, language)
    if language == "ja" and READING in gloss.words:
        return hepburn(gloss.words[READING])
    spaced = gloss.words.get(language, text)
    # A meaning drops repeats, but all of the line is to be said.
    return romanize(spaced if key_of(spaced) == key_of(text) else text, language)
