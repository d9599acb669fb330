"""Joins the lines of a sign into phrases, and withholds any meaning that a neighbour could reverse."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from .glossary import Gloss
from .kinds import THINGS, Kind
from .parsing import Language, Parse, Parser
from .phrases import are_same, is_act, may_be_banned

Meaning = dict[str, str]
"""A text for each language tag."""

MOST_JOINED = 4  # lines
MOST_PHRASES = 6
"""A sign with more, such as a menu, is a list. Its lines have meanings, but it has none."""
MOST_BARE_WORDS = 2
AS_LARGE = 0.6
"""An unsure line this high, against its neighbour, could be the rest of that line's phrase."""
BETWEEN = " · "
SHOP_NAMES = frozenset({"subway", "metro", "underground", "express", "rapid", "central", "square", "plaza"})
"""Alone in English, these are more often the name of a shop than a direction."""
FALSE_FRIENDS = re.compile("酒店|飯店|直行")
"""Chinese entries that in Japan mean a wine shop, a restaurant and non-stop."""


class SignLine(NamedTuple):
    """One line of a sign."""

    text: str
    language: Language
    parse: Parse
    is_unsure: bool = False
    """It is doubtful or unread."""
    height: float = 1.0

    @property
    def lacks_a_subject(self) -> bool:
        """It is just a negation or a state, such as 禁止 or "out of order"."""
        gloss, is_short = self.parse.gloss, len(self.parse.terms) <= MOST_BARE_WORDS
        return self.parse.is_negative and (gloss.kind is Kind.STATE if gloss else is_short)

    @property
    def is_plain(self) -> bool:
        """It has no East Asian letters, so it can be given as it stands."""
        return self.language.likeliest is None and not self.is_unsure


class Phrase(NamedTuple):
    """One line, or several that are read as one."""

    span: range
    """The indices of its lines."""
    gloss: Gloss | None
    is_negative: bool


def meanings_of(lines: Sequence[SignLine], parser: Parser) -> tuple[list[Meaning | None], Meaning | None]:
    """The meaning of each line of a sign, and that of the whole. The lines are in reading order."""
    own = [_own_gloss(line, lines) for line in lines]
    if not any(own) and len(lines) == 1:
        return [None], None
    phrases = list(_phrases(lines, own, parser))
    unsettled = {*_unsettled(phrases, lines), *_unsettled(phrases[::-1], lines)}
    changed = [own[index] for index in unsettled]
    changed += [own[index] for phrase in phrases for index in phrase.span if _changes(phrase, own[index])]
    # A sign says one thing in several languages, and the line that reverses it stands beside only one.
    kept = [
        gloss if gloss and not any(are_same(gloss, other) for other in changed if other) else None
        for gloss in own
    ]
    return [gloss and gloss.meaning for gloss in kept], None if unsettled else _whole(phrases, lines)


def _own_gloss(line: SignLine, sign: Sequence[SignLine]) -> Gloss | None:
    """A doubtful text that happens to be listed is more likely some other name."""
    gloss = None if line.is_unsure else line.parse.gloss
    if gloss and gloss.kind is not Kind.NAME:
        if line.language.tag != "zh" and FALSE_FRIENDS.search(line.text) and _is_japanese(sign):
            return None
        if line.parse.split.tokens.key in SHOP_NAMES and all(other.is_plain for other in sign):
            return None
    return gloss


def _is_japanese(sign: Sequence[SignLine]) -> bool:
    return any(line.language.tag == "ja" for line in sign)


def _phrases(lines: Sequence[SignLine], own: Sequence[Gloss | None], parser: Parser) -> Iterator[Phrase]:
    """From each line on, the longest run of lines that is one phrase."""
    first = 0
    while first < len(lines):
        line = lines[first]
        phrase = Phrase(range(first, first + 1), own[first], line.parse.is_negative)
        is_open = line.parse.is_open
        for end in range(first + 2, min(first + MOST_JOINED, len(lines)) + 1):
            run = lines[first:end]
            if not (is_open and all(map(_may_join, run))):
                break
            gloss, is_open = parser.join(tuple(e.text for e in run), tuple(e.language for e in run))
            # Lines that each make sense are mostly a list or translations, unless one negates the others.
            if gloss and (gloss.is_negative or not all(own[first:end])):
                phrase = Phrase(range(first, end), gloss, gloss.is_negative)
        yield phrase
        first = phrase.span.stop


def _may_join(line: SignLine) -> bool:
    """A number on a line of its own may be the cell of a table, under a heading that it does not complete."""
    return not line.is_unsure and any(map(str.isalpha, line.text))


def _changes(phrase: Phrase, gloss: Gloss | None) -> bool:
    """Whether a phrase takes away the sense of one of its lines. "No entry for cars" leaves "No entry"."""
    if not (gloss and phrase.gloss and len(phrase.span) > 1 and phrase.is_negative):
        return False
    return not (gloss.is_negative and phrase.gloss.words["en"].startswith(gloss.words["en"]))


def _unsettled(phrases: Sequence[Phrase], lines: Sequence[SignLine]) -> Iterator[int]:
    """The lines that a phrase before them could be about.

    Its reach runs on through a list of things, and a bare negation's through lines that are not understood.
    """
    reaching = None
    for before, phrase in pairwise(phrases):
        if phrase.gloss is None and before.gloss is None and lines[before.span[0]].lacks_a_subject:
            reaching = before
            continue
        is_listed = phrase.gloss is not None and phrase.gloss.kind in THINGS
        suspects = [before, reaching] if reaching and is_listed else [before]
        reaching = next((each for each in suspects if _unsettles(each, phrase, lines)), None)
        if reaching:
            yield from phrase.span
        if not is_listed or (reaching and not reaching.is_negative):
            reaching = None


def _unsettles(phrase: Phrase, neighbour: Phrase, lines: Sequence[SignLine]) -> bool:
    """Whether a phrase could be about its neighbour, in a way that was not worked out."""
    line, beside = lines[phrase.span[0]], lines[neighbour.span[0]]
    if neighbour.gloss is None:
        return False
    if neighbour.gloss.kind is Kind.WARNING:
        return phrase.gloss is None and line.lacks_a_subject and len(line.parse.terms) == 1
    # A negative line in another language is a translation.
    if neighbour.is_negative and (phrase.gloss or line.language.likeliest != beside.language.likeliest):
        return False
    if line.is_unsure:
        is_unread = not line.text or line.language.likeliest is not None
        return line.parse.is_negative or (is_unread and line.height >= AS_LARGE * beside.height)
    # A sign seldom says just "smoking", so what is not understood beside it is likely to be a ban.
    if not (phrase.gloss or line.is_plain) and neighbour.gloss.kind is Kind.THING and is_act(neighbour.gloss):
        return True
    # The lexicon does not say whether a phrase, such as "not suitable", has a subject of its own.
    is_lexicons = (
        phrase.gloss and not phrase.gloss.written_in and len(line.parse.terms) == len(phrase.span) == 1
    )
    if phrase.gloss is None or phrase.gloss.kind is Kind.STATE or is_lexicons:
        return phrase.is_negative
    # Under a list of things, a negation may be about the last or about all.
    is_listed = len(phrase.span) > 1 and neighbour.gloss.kind in THINGS and not beside.is_plain
    is_open_to_it = is_listed or may_be_banned(neighbour.gloss)
    return phrase.is_negative and is_open_to_it and not _repeats(neighbour, phrase)


def _repeats(part: Phrase, whole: Phrase) -> bool:
    if not (part.gloss and whole.gloss):
        return False
    return are_same(part.gloss, whole.gloss) or _says_no_more(part.gloss.words.get("en", ""), whole.gloss)


def _says_no_more(english: str, gloss: Gloss) -> bool:
    said, all_said = (
        set(re.findall(r"\w+", text.casefold())) for text in (english, gloss.words.get("en", ""))
    )
    return bool(said) and said <= all_said


def _whole(phrases: Sequence[Phrase], lines: Sequence[SignLine]) -> Meaning | None:
    """Each thing that the sign says, once. Numbers and Latin lines with no meaning stand as they are."""
    if not all(phrase.gloss or lines[phrase.span[0]].is_plain for phrase in phrases):
        return None
    parts = list(islice((p for p in phrases if not _is_said_elsewhere(p, phrases, lines)), MOST_PHRASES + 1))
    meanings = [part.gloss.meaning for part in parts if part.gloss]
    if not meanings or len(parts) > MOST_PHRASES:
        return None
    return {
        tag: BETWEEN.join(part.gloss.words[tag] if part.gloss else lines[part.span[0]].text for part in parts)
        for tag in meanings[0]
        if all(tag in meaning for meaning in meanings)
    } or None


def _is_said_elsewhere(phrase: Phrase, phrases: Sequence[Phrase], lines: Sequence[SignLine]) -> bool:
    """Of two that say the same the first stays. A phrase gives way to a fuller one in another language."""
    line = lines[phrase.span[0]]
    if phrase.gloss is None:
        return not line.text or any(_says_no_more(line.text, other.gloss) for other in phrases if other.gloss)
    return any(
        other.span[0] < phrase.span[0]
        if _repeats(other, phrase)
        else lines[other.span[0]].language != line.language
        for other in phrases
        if _repeats(phrase, other)
    )
