"""Gives a text its meaning, when entries, patterns and numbers account for all of it.

This is a chart parser whose grammar is the phrase book. An entry with slots is a rule, and what it matches
may in turn fill a slot of another: "Seoul" makes "Seoul Station", which makes "To Seoul Station".
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .glossary import Gloss, Glossary
from .kinds import SLOTS, THINGS, Kind
from .lexicon import LANGUAGES
from .lists import READING
from .tokens import MOST_TOKENS, SLOT, Tokens
from .words import Segment

BRACKETS = re.compile(r"[()\[\]]")
IN_COMPOUND = re.compile(r" ?([,、·・/&])? ?")
ACT = re.compile(r"\b(?:(?!building)\w{3,}ing|photography|entry)$", re.IGNORECASE)
SPACED = ("en", "ko", READING)
ANY = ""
"""The tag of a number's text, which is the same in every language."""
SLOTS_FOR = {kind: [slot for slot, kinds in SLOTS.items() if kind in kinds] for kind in Kind}
PLAIN_SLOTS = ("{n}", "{name}", "{when}")
"""A pattern with any other slot is a clause, which the words beside it could belong to."""
STANDS_ALONE = THINGS | {Kind.WHEN, Kind.PHRASE, Kind.STATE, Kind.WARNING}


class Piece(NamedTuple):
    """What a run of tokens says."""

    gloss: Gloss
    parts: int = 1
    """The entries that it is made of. Of two pieces for one run, that with fewer is the more exact."""
    is_bound: bool = False
    """It may fill a slot, but is no sure meaning by itself."""


Filling = tuple[str, Piece]


class Chart:
    """The pieces of one text, which may have several lines. They are found as they are needed.

    Args:
        words: The text's segments, of which those from the lexicon may fill slots, in English.
        languages: Those of its lines that are known. A pattern of another language does not apply.
        form: `zh-Hans` or `zh-Hant`, where that is known.
    """

    def __init__(
        self,
        glossary: Glossary,
        tokens: Tokens,
        words: Iterable[Segment] = (),
        languages: Sequence[str] = (),
        form: str | None = None,
    ) -> None:
        self._step, self._tokens, self._languages, self._form = glossary.step, tokens, languages, form
        self._words = {word.first: word for word in words}
        self._pieces: dict[int, dict[int, Piece]] = {len(tokens): {}}
        self.open_from = len(tokens)
        """The first token of a pattern that the text's end cut short, and that a next line might finish."""

    def meaning(self, joins: Sequence[int] = ()) -> Gloss | None:
        """The fewest pieces that make up the text, put together in each language.

        Args:
            joins: Tokens that start a line. A piece must run across each of these breaks.
        """
        count = len(self._tokens)
        if count > MOST_TOKENS or not self._pieces_at(0):
            return None
        # The pieces that reach each token, after their number and that of their parts.
        best: dict[int, tuple[int, int, list[tuple[int, Gloss]]]] = {0: (0, 0, [])}
        for first in range(count):
            if first in best and first not in joins:
                number, parts, pieces = best[first]
                for end, piece in self._pieces_at(first).items():
                    longer = number + 1, parts + piece.parts, [*pieces, (first, piece.gloss)]
                    if not piece.is_bound and (end not in best or longer[:2] < best[end][:2]):
                        best[end] = longer
        return self._joined(best[count][2]) if count in best else None

    def _pieces_at(self, first: int) -> dict[int, Piece]:
        """The pieces that start at a token, by the token at which they end."""
        if (pieces := self._pieces.get(first)) is not None:
            return pieces
        found: list[tuple[int, Piece]] = []
        if number := self._tokens.number_at(first):
            found.append((first + 1, Piece(Gloss({ANY: number}, frozenset(), Kind.NUMBER), 0)))
        self._match(self._tokens.keys[first], first, first + 1, (), found)
        if (word := self._words.get(first)) and (piece := self._word_piece(word)):
            found.append((word.end, piece))
        pieces = self._pieces[first] = {}
        for end, piece in found:  # The list grows, as each piece starts patterns and compounds.
            if end not in pieces or _rank(piece) < _rank(pieces[end]):
                pieces[end] = piece
                for slot in SLOTS_FOR[piece.gloss.kind]:
                    self._match(slot, first, end, ((slot, piece),), found)
                if piece.gloss.kind in THINGS and (gap := IN_COMPOUND.fullmatch(self._tokens.gaps[end])):
                    for last, head in self._pieces_at(end).items():
                        if head.gloss.kind in THINGS:
                            is_list = bool(gap[1] or (gap[0] and is_act(piece.gloss) and is_act(head.gloss)))
                            found.append((last, _compound(piece, head, is_list)))
        return pieces

    def _match(
        self, key: str, first: int, at: int, fillings: tuple[Filling, ...], found: list[tuple[int, Piece]]
    ) -> None:
        """Follow the entries that start with `key`, which covers the tokens from `first` up to `at`."""
        keys = self._tokens.keys
        while step := self._step(key, self._form):
            if (
                step.gloss
                and (len(key) > 1 or self._is_alone(first))
                and not _mixes_languages(step.gloss, fillings)
            ):
                if all(slot in PLAIN_SLOTS for slot, _ in fillings):
                    found.append((at, _filled(step.gloss, fillings)))
                elif self._is_own_grammar(step.gloss):
                    piece = _filled(step.gloss, fillings)
                    found.append((at, piece._replace(is_bound=not self._stands_apart(first, at))))
            if at == len(keys):
                self.open_from = min(self.open_from, first)
                return
            for slot in step.slots:
                for end, piece in self._pieces_at(at).items():
                    if piece.gloss.kind in SLOTS[slot]:
                        self._match(key + slot, first, end, (*fillings, (slot, piece)), found)
            key, at = key + keys[at], at + 1

    def _is_alone(self, index: int) -> bool:
        """One letter is mostly part of a longer word, unless only Latin words stand beside it: 推 PUSH."""
        kinds = self._tokens.kinds
        return all(kind == "word" for kind in kinds[max(index - 1, 0) : index] + kinds[index + 1 : index + 2])

    def _is_own_grammar(self, pattern: Gloss) -> bool:
        """A word may be borrowed from another language, as 洗手間 is in Japan, but grammar is not."""
        return not self._languages or any(tag[:2] in self._languages for tag in pattern.written_in)

    def _word_piece(self, word: Segment) -> Piece | None:
        """A word is a sure meaning only where no other word beside it could change its sense."""
        gloss, kind, _, _, is_sure = word.sense
        if not (gloss and (is_sure or kind is Kind.NAME)):
            return None
        if kind is Kind.STEM:
            kind = Kind.VERB
        is_whole = is_sure and kind in STANDS_ALONE and word.end - word.first > 1
        is_free = is_whole and self._stands_apart(word.first, word.end)
        return Piece(Gloss({"en": gloss}, frozenset(), kind), 2, not is_free)

    def _stands_apart(self, first: int, end: int) -> bool:
        """Whether each side of a run of tokens has the text's edge, a mark, a number or a Latin word."""
        tokens = self._tokens
        return all(
            gap in (0, len(tokens)) or tokens.gaps[gap].strip() or tokens.kinds[neighbour]
            for gap, neighbour in ((first, first - 1), (end, end))
        )

    def _joined(self, pieces: list[tuple[int, Gloss]]) -> Gloss | None:
        """Pieces keep their order and the marks between them. A repeat, as in "출구 Exit", is dropped."""
        glosses = [gloss for _, gloss in pieces if gloss.kind is not Kind.NUMBER]
        if not glosses:
            return None
        kept = [
            (self._tokens.gaps[first], gloss)
            for index, (first, gloss) in enumerate(pieces)
            if not (index and are_same(gloss, pieces[index - 1][1]))
        ]
        # In "禁止攀爬、游泳" the ban is on swimming too, though no pattern has shown that.
        if len(kept) > 1 and any(gloss.is_negative for gloss in glosses) and any(map(may_be_banned, glosses)):
            return None
        after, words = self._tokens.gaps[-1], {}
        for tag in glosses[0].words:
            if all(tag in gloss.words for gloss in glosses):
                parts = [_spaced(gap) + _heading(gloss, tag) for gap, gloss in kept]
                words[tag] = " ".join("".join([*parts, BRACKETS.sub("", after)]).split())
        written_in = frozenset.intersection(*(gloss.written_in for gloss in glosses))
        kind = glosses[0].kind if len(kept) == 1 else Kind.PHRASE
        return Gloss(words, written_in, kind) if words.keys() - {READING} else None


def _rank(piece: Piece) -> tuple[bool, int]:
    return piece.is_bound, piece.parts


def _spaced(gap: str) -> str:
    """The marks between two pieces, as English sets them."""
    marks = BRACKETS.sub("", gap).replace("、", ",")
    return f"{marks} " if marks in ("", ",", ":") else marks


def _heading(gloss: Gloss, tag: str) -> str:
    """A piece's text as it starts a statement. A name keeps its own case."""
    text = gloss.words.get(tag) or gloss.words[ANY]
    return text[:1].upper() + text[1:] if tag == "en" and gloss.kind is not Kind.NAME else text


def _mixes_languages(pattern: Gloss, fillings: tuple[Filling, ...]) -> bool:
    """Words in another language are a translation, and no part of the pattern: "2호선 Line 2" has no Line."""
    own = {tag[:2] for tag in pattern.written_in}
    return any(
        own.isdisjoint([tag[:2] for tag in piece.gloss.written_in] or LANGUAGES)
        for _, piece in fillings
        if piece.gloss.kind is not Kind.NUMBER
    )


def _filled(pattern: Gloss, fillings: tuple[Filling, ...]) -> Piece:
    """The pattern in each language that its fillings have. Slots of one kind are filled in their order."""
    if not fillings:
        return Piece(pattern)
    glosses = [piece.gloss for _, piece in fillings if piece.gloss.kind is not Kind.NUMBER]
    words = {}
    for tag, text in pattern.words.items():
        if all(tag in gloss.words for gloss in glosses):
            for slot, (gloss, *_) in fillings:
                filler = _heading(gloss, tag) if slot in ("{name}", "{n}") else gloss.words[tag]
                text = text.replace(slot, filler, 1)
            if not SLOT.search(text):
                words[tag] = text
    written_in = pattern.written_in.intersection(*(gloss.written_in for gloss in glosses))
    return Piece(Gloss(words, written_in, pattern.kind), 1 + sum(piece.parts for _, piece in fillings))


def _compound(first: Piece, head: Piece, is_list: bool) -> Piece:
    """Two things in a row, as "delivery vehicles" or "bicycles, scooters". A list of places is a place."""
    if are_same(first.gloss, head.gloss):
        return first._replace(parts=first.parts + head.parts + 1, is_bound=True)
    words = {
        tag: text + (", " if is_list else " " * (tag in SPACED)) + head.gloss.words[tag]
        for tag, text in first.gloss.words.items()
        if tag in head.gloss.words
    }
    kind = Kind.WHO if head.gloss.kind is Kind.WHO else Kind.THING
    if is_list and {first.gloss.kind, head.gloss.kind} <= SLOTS["{name}"]:
        kind = Kind.PLACE
    gloss = Gloss(words, first.gloss.written_in & head.gloss.written_in, kind)
    return Piece(gloss, first.parts + head.parts + 1, is_bound=True)


def may_be_banned(gloss: Gloss) -> bool:
    """Whether it is people, vehicles or an act, and so likely to be on the list of a ban beside it."""
    return gloss.kind is Kind.WHO or is_act(gloss)


def is_act(gloss: Gloss) -> bool:
    return gloss.kind in THINGS and bool(ACT.search(gloss.words.get("en", "")))


def are_same(a: Gloss, b: Gloss) -> bool:
    """Two spellings of one entry differ at most in the languages that they are written in."""
    if Kind.NUMBER in (a.kind, b.kind) or not (shared := a.words.keys() & b.words.keys()):
        return False
    others = shared - a.written_in - b.written_in - {READING}
    return all(a.words[tag].casefold() == b.words[tag].casefold() for tag in others or shared)
