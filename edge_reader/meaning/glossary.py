"""Gives a text its meaning, when the entries of the lists and numbers account for all of it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from .lists import READING, Entry, read_list

WORDS, PLACES = Path(__file__).with_name("glossary.csv"), Path(__file__).with_name("places.csv")
NUMBER, NAME = "{n}", "{name}"
"""In an entry, these stand for any number, and for a place or any of an operator's entries."""

HAN = re.compile(r"[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff々]")
# A number may be signed, have a letter before it (exit A3), and be a time, a range or a list.
_NUMBER = r"(?:(?<!\S)[-−])?(?:(?<![A-Za-z])[A-Z])?\d+(?:(?:[-–:./]| ?[,~〜·・] ?)\d+)*"
# A cut may fall between any two East Asian letters, but never within a word of an alphabet.
TOKEN = re.compile(rf"(?P<number>{_NUMBER})|(?:(?![\u1100-\u11ff\u2e80-\U0003ffff])[^\W\d_])+|[^\W_]")
BETWEEN_DIGITS = re.compile(r"(?<=\d)\W+(?=\d)")
IGNORED = re.compile(r"""[\s.,:'’"/·・()\[\]]+|(?<=\S)[-–]|[-–](?!\d)""")
BRACKETS = re.compile(r"[()\[\]]")
MOST_TOKENS = 80  # in a line
AROUND_SLOT = 8  # tokens on either side

Span = tuple[int, int]
"""A run of tokens: its first, and the one after its last."""


def key_of(text: str) -> str:
    """What two spellings of a name share: no case, no spaces and little punctuation."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded if folded.isalpha() else IGNORED.sub("", BETWEEN_DIGITS.sub("_", folded))


@dataclass(frozen=True, slots=True)
class Gloss:
    """What the lists say of a text."""

    words: dict[str, str]
    """The text in each language that is known, and its kana under `READING`."""
    written_in: frozenset[str]
    """The languages in which the lists spell it just so."""

    @property
    def meaning(self) -> dict[str, str]:
        return {tag: words for tag, words in self.words.items() if tag != READING}


class WordList:
    """One list's entries, by the key of each spelling."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries: dict[str, list[Entry]] = {}
        for entry in entries:
            keys = {key_of(form) for tag, cell in entry.items() if tag != READING for form in cell.split("|")}
            for key in keys - {""}:
                self.entries.setdefault(key, []).append(entry)

    def look_up(self, key: str) -> Gloss | None:
        """Where two places share a spelling, only what holds for both is given."""
        glosses = [_gloss(entry, key) for entry in self.entries.get(key, ())]
        if len(glosses) < 2:
            return glosses[0] if glosses else None
        words = {tag: text for gloss in glosses[::-1] for tag, text in gloss.words.items()}
        disputed = {
            t for gloss in glosses for t, text in gloss.words.items() if key_of(text) != key_of(words[t])
        }
        # If the rows differ in one language, a cell that only one of them fills is not true of both.
        agreed = {
            tag: text
            for tag, text in words.items()
            if tag not in disputed and (not disputed or all(tag in gloss.words for gloss in glosses))
        }
        return Gloss(agreed, frozenset().union(*(gloss.written_in for gloss in glosses)))


@cache
def bundled() -> WordList:
    return WordList(read_list(WORDS) + read_list(PLACES))


@cache
def _place_keys() -> frozenset[str]:
    return frozenset(WordList(read_list(PLACES)).entries)


class Glossary:
    """The bundled list, under an operator's own if `path` names one."""

    def __init__(self, path: Path | None = None, encoding: str | None = None) -> None:
        self.own = WordList(read_list(path, encoding) if path else ())
        self._places = _place_keys()  # Loaded now, so that no picture's budget pays for it.
        self.explain = lru_cache(4096)(self._explain)

    def look_up(self, key: str) -> Gloss | None:
        """The operator's entry. The bundled one adds its languages only if it is plainly the same thing."""
        own, common = self.own.look_up(key), bundled().look_up(key)
        if not (own and common):
            return own or common
        shared = own.words.keys() & common.words.keys()
        if len(shared) > 1 and all(key_of(own.words[tag]) == key_of(common.words[tag]) for tag in shared):
            return Gloss(common.words | own.words, own.written_in | common.written_in)
        return own

    def _is_name(self, key: str) -> bool:
        """Only a name fills a pattern: 機車行 sells motorcycles, and is not "Bound for Motorcycle"."""
        return key in self.own.entries or key in self._places

    def _explain(self, text: str) -> Gloss | None:
        """The fewest entries and numbers that make up the text, put together in each language."""
        text = unicodedata.normalize("NFKC", text)
        tokens = list(TOKEN.finditer(text))
        if len(tokens) > MOST_TOKENS:
            return None
        pieces = self._pieces(text, tokens)
        best: dict[int, list[Span]] = {0: []}
        for start, end in sorted(pieces):
            if start in best and (end not in best or len(best[start]) + 1 < len(best[end])):
                best[end] = [*best[start], (start, end)]
        spans = best.get(len(tokens), [])
        return _joined(text, [(tokens[a].start(), tokens[b - 1].end(), pieces[a, b]) for a, b in spans])

    def _pieces(self, text: str, tokens: list[re.Match[str]]) -> dict[Span, Gloss | None]:
        """Every run of tokens that is an entry, or a bare number (None)."""
        starts, ends = [token.start() for token in tokens], [token.end() for token in tokens]

        def fillings(slot: str, first: int, last: int) -> Iterator[tuple[Span, str, Gloss]]:
            befores = range(max(first - AROUND_SLOT, 0), first + 1)
            for a, b in product(befores, range(last, min(last + AROUND_SLOT, len(tokens)) + 1)):
                key = key_of(text[starts[a] : starts[first]] + slot + text[ends[last - 1] : ends[b - 1]])
                if pattern := self.look_up(key):
                    yield (a, b), key, pattern

        pieces: dict[Span, Gloss | None] = {}
        names: list[Span] = []
        for a in range(len(tokens)):
            for b in range(a + 1, len(tokens) + 1):
                key = key_of(text[starts[a] : ends[b - 1]])
                # One letter is a word on its own, but mostly part of some other word in a longer text.
                if (len(key) > 1 or len(tokens) == 1) and (gloss := self.look_up(key)):
                    pieces[a, b] = gloss
                    if self._is_name(key):
                        names.append((a, b))
        for a, token in enumerate(tokens):
            if token["number"]:
                pieces.setdefault((a, a + 1), None)
                for span, key, pattern in fillings(NUMBER, a, a + 1):
                    words = {tag: form.replace(NUMBER, token[0]) for tag, form in pattern.words.items()}
                    pieces.setdefault(span, Gloss(words, pattern.written_in))
                    if self._is_name(key):
                        names.append(span)
        for a, b in names:  # The list grows, so that "To Seoul Station" nests.
            for span, _, pattern in fillings(NAME, a, b):
                if (name := pieces[a, b]) and span not in pieces:
                    shared = (tag for tag in pattern.words if tag in name.words)
                    words = {tag: pattern.words[tag].replace(NAME, name.words[tag]) for tag in shared}
                    pieces[span] = Gloss(words, pattern.written_in & name.written_in)
                    names.append(span)
        return pieces


def _gloss(entry: Entry, key: str) -> Gloss:
    """Each language gets the spelling that was seen, if it has it, and otherwise its first."""
    words, written_in = {}, set()
    for tag, cell in entry.items():
        if tag == READING:
            continue
        forms = [form.strip() for form in cell.split("|")]
        seen = next((index for index, form in enumerate(forms) if key_of(form) == key), None)
        words[tag] = forms[seen or 0]
        if seen is not None:
            written_in.add(tag)
        if tag == "ja":
            given = dict(enumerate(entry.get(READING, "").split("|"))).get(seen or 0, "").strip()
            if given or not HAN.search(words[tag]):
                words[READING] = given or words[tag]
    return Gloss(words, frozenset(written_in))


def _joined(text: str, pieces: list[tuple[int, int, Gloss | None]]) -> Gloss | None:
    """Pieces keep their order and the marks between them. A repeat, as in "출구 Exit", is dropped."""
    glosses = [gloss for *_, gloss in pieces if gloss]
    if not glosses:
        return None
    words = {}
    for tag in (tag for tag in glosses[0].words if all(tag in gloss.words for gloss in glosses)):
        parts, reached, last = [], 0, None
        for start, end, gloss in pieces:
            if not (gloss and last and _are_same(gloss, last)):
                gap = BRACKETS.sub("", text[reached:start])
                parts += [gap or " ", gloss.words[tag] if gloss else text[start:end]]
            reached, last = end, gloss
        words[tag] = " ".join("".join([*parts, BRACKETS.sub("", text[reached:])]).split())
    written_in = frozenset.intersection(*(gloss.written_in for gloss in glosses))
    return Gloss(words, written_in) if words.keys() - {READING} else None


def _are_same(a: Gloss, b: Gloss) -> bool:
    """Two spellings of one entry differ at most in the languages that they are written in."""
    others = (a.words.keys() & b.words.keys()) - a.written_in - b.written_in - {READING}
    return all(a.words[tag] == b.words[tag] for tag in others or a.words.keys() & b.words.keys())
