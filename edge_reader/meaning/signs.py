"""Joins the lines of a sign into phrases, and withholds any meaning that a neighbour could reverse."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .glossary import Gloss
from .kinds import NEGATIVE, THINGS, Kind
from .parsing import Language, Parse, Parser
from .phrases import are_same

MOST_JOINED = 4  # lines
MOST_PHRASES = 6
"""A sign with more, such as a menu, is a list. Its lines have meanings, but it has none."""
AS_LARGE = 0.6
"""An unsure line this high, against its neighbour, could be the rest of that line's phrase."""
BETWEEN = " · "
SHOP_NAMES = frozenset({"subway", "metro", "underground", "express", "rapid", "central", "square", "plaza"})
"""Alone in English, these are more often the name of a shop than a direction."""
FALSE_FRIENDS = re.compile("酒店|飯店|直行")
"""Chinese entries that in Japan mean a wine shop, a restaurant and non-stop."""


class Entry(NamedTuple):
    """One line of a sign."""

    text: str
    language: Language
    parse: Parse
    is_unsure: bool = False
    """It is doubtful or unread."""
    height: float = 1.0

    @property
    def is_plain(self) -> bool:
        """It has no East Asian letters, so it can be given as it stands."""
        return self.language.likeliest is None and not self.is_unsure


class Phrase(NamedTuple):
    """One line, or several that are read as one."""

    lines: range
    gloss: Gloss | None
    is_negative: bool


def meanings_of(
    entries: Sequence[Entry], parser: Parser
) -> tuple[list[dict[str, str] | None], dict[str, str] | None]:
    """The meaning of each line of a sign, and that of the whole. The lines are in reading order."""
    own = [_own_gloss(entry, entries) for entry in entries]
    if not any(own) and len(entries) == 1:
        return [None], None
    phrases = list(_phrases(entries, own, parser))
    unsettled = {
        index
        for index, phrase in enumerate(phrases)
        for other in phrases[max(index - 1, 0) : index] + phrases[index + 1 : index + 2]
        if phrase.gloss and _unsettles(other, phrase, entries)
    }
    changed = [own[line] for index in unsettled for line in phrases[index].lines]
    changed += [own[line] for phrase in phrases for line in phrase.lines if _changes(phrase, own[line])]
    # A sign says one thing in several languages, and the line that reverses it stands beside only one.
    kept = [
        gloss if gloss and not any(are_same(gloss, other) for other in changed if other) else None
        for gloss in own
    ]
    return [gloss and gloss.meaning for gloss in kept], None if unsettled else _whole(phrases, entries)


def _own_gloss(entry: Entry, sign: Sequence[Entry]) -> Gloss | None:
    """A doubtful text that happens to be listed is more likely some other name."""
    gloss = None if entry.is_unsure else entry.parse.gloss
    if gloss and gloss.kind is not Kind.NAME:
        if entry.language.tag != "zh" and FALSE_FRIENDS.search(entry.text) and _is_japanese(sign):
            return None
        if entry.parse.split.tokens.key in SHOP_NAMES and all(other.is_plain for other in sign):
            return None
    return gloss


def _is_japanese(sign: Sequence[Entry]) -> bool:
    return any(entry.language.tag == "ja" for entry in sign)


def _phrases(entries: Sequence[Entry], own: Sequence[Gloss | None], parser: Parser) -> Iterator[Phrase]:
    """From each line on, the longest run of lines that is one phrase."""
    first = 0
    while first < len(entries):
        entry = entries[first]
        phrase, is_open = (
            Phrase(range(first, first + 1), own[first], entry.parse.is_negative),
            entry.parse.is_open,
        )
        for end in range(first + 2, min(first + MOST_JOINED, len(entries)) + 1):
            run = entries[first:end]
            if not (is_open and all(map(_may_join, run))):
                break
            gloss, is_open = parser.join(tuple(e.text for e in run), tuple(e.language for e in run))
            if gloss:
                phrase = Phrase(range(first, end), gloss, _is_negative(gloss))
        yield phrase
        first = phrase.lines.stop


def _may_join(entry: Entry) -> bool:
    """A number on a line of its own may be the cell of a table, under a heading that it does not complete."""
    return not entry.is_unsure and any(map(str.isalpha, entry.text))


def _is_negative(gloss: Gloss) -> bool:
    return bool(NEGATIVE.search(gloss.words.get("en", "")))


def _changes(phrase: Phrase, gloss: Gloss | None) -> bool:
    """Whether a phrase takes away the sense of one of its lines. "No entry for cars" leaves "No entry"."""
    if not (gloss and phrase.gloss and len(phrase.lines) > 1 and phrase.is_negative):
        return False
    return not (_is_negative(gloss) and phrase.gloss.words["en"].startswith(gloss.words["en"]))


def _unsettles(phrase: Phrase, neighbour: Phrase, entries: Sequence[Entry]) -> bool:
    """Whether a phrase could be about its neighbour, in a way that was not worked out."""
    entry, beside = entries[phrase.lines[0]], entries[neighbour.lines[0]]
    kind = neighbour.gloss and neighbour.gloss.kind
    if kind is Kind.WARNING:
        return False
    # A negative line in another language is a translation.
    if neighbour.is_negative and (phrase.gloss or entry.language.likeliest != beside.language.likeliest):
        return False
    if entry.is_unsure:
        is_unread = not entry.text or entry.language.likeliest is not None
        return entry.parse.is_negative or (is_unread and entry.height >= AS_LARGE * beside.height)
    if phrase.gloss is None or phrase.gloss.kind is Kind.STATE:
        return phrase.is_negative
    # Under a list of things, a negation may be about the last or about all.
    is_listed = kind in THINGS and not entries[neighbour.lines[0]].is_plain
    return phrase.is_negative and len(phrase.lines) > 1 and is_listed and not _repeats(neighbour, phrase)


def _repeats(part: Phrase, whole: Phrase) -> bool:
    if not (part.gloss and whole.gloss):
        return False
    return are_same(part.gloss, whole.gloss) or _says_no_more(part.gloss.words.get("en", ""), whole.gloss)


def _says_no_more(english: str, gloss: Gloss) -> bool:
    said, all_said = (
        set(re.findall(r"\w+", text.casefold())) for text in (english, gloss.words.get("en", ""))
    )
    return bool(said) and said <= all_said


def _whole(phrases: Sequence[Phrase], entries: Sequence[Entry]) -> dict[str, str] | None:
    """Each thing that the sign says, once. Numbers and Latin lines with no meaning stand as they are."""
    glosses = [phrase.gloss for phrase in phrases if phrase.gloss]
    if not glosses or not all(phrase.gloss or entries[phrase.lines[0]].is_plain for phrase in phrases):
        return None
    parts: list[dict[str, str] | str] = []
    for index, phrase in enumerate(phrases):
        entry = entries[phrase.lines[0]]
        if phrase.gloss is None:
            if not any(_says_no_more(entry.text, gloss) for gloss in glosses):
                parts.append(entry.text)
        elif not any(
            _repeats(phrase, other)
            and (other_index < index or not _repeats(other, phrase))
            and (entries[other.lines[0]].language != entry.language or _repeats(other, phrase))
            for other_index, other in enumerate(phrases)
            if other_index != index
        ):
            parts.append(phrase.gloss.meaning)
        if len(parts) > MOST_PHRASES:
            return None
    meanings = [part for part in parts if isinstance(part, dict)] or [glosses[0].meaning]
    return {
        tag: BETWEEN.join(part if isinstance(part, str) else part[tag] for part in parts)
        for tag in meanings[0]
        if all(tag in meaning for meaning in meanings)
    } or None
