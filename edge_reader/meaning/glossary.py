"""The phrase book and an operator's own list: entries in several languages, found by any spelling."""

from __future__ import annotations

import csv
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from .index import Index, pack, packed_file
from .kinds import NEGATIVE, SLOTS, Kind
from .lists import KIND, READING, Entry
from .tokens import HAN, SLOT, entry_key

PHRASE_BOOK = tuple(Path(__file__).with_name(f"{name}.csv") for name in ("glossary", "places", "grammar"))
REMEMBERED_KEYS = 1 << 14


class Gloss(NamedTuple):
    """What the lists say of a text."""

    words: dict[str, str]
    """The text in each language that is known, and its kana under `READING`."""
    written_in: frozenset[str]
    """The languages in which the lists spell it just so."""
    kind: Kind

    @property
    def meaning(self) -> dict[str, str]:
        return {tag: words for tag, words in self.words.items() if tag != READING}

    @property
    def is_negative(self) -> bool:
        return bool(NEGATIVE.search(self.words.get("en", "")))


class Step(NamedTuple):
    """What the lists have for the start of a key."""

    gloss: Gloss | None
    slots: tuple[str, ...]
    """Those that may come next."""


class WordList(Index):
    """One list's entries, found by any spelling."""

    def __init__(self, block: memoryview) -> None:
        super().__init__(block)
        self.slots_after: dict[str, set[str]] = defaultdict(set)
        for key in self.patterns:
            for slot in SLOT.finditer(key):
                if slot[0] in SLOTS:
                    self.slots_after[key[: slot.start()]].add(slot[0])

    def has_start(self, prefix: str) -> bool:
        return next(self.trie.iterkeys(prefix), None) is not None

    def look_up(self, key: str, form: str | None = None) -> Gloss | None:
        """Where entries share a spelling, those that have it in `form` count, and then what holds for all."""
        if not (rows := self and self.trie.get(key)):
            return None
        glosses = [_gloss(self.entry(row), key) for (row,) in sorted(rows)]
        glosses = [gloss for gloss in glosses if form in gloss.written_in] or glosses
        if len(glosses) == 1:
            return glosses[0]
        words = {tag: text for gloss in glosses[::-1] for tag, text in gloss.words.items()}
        disputed = {tag for gloss in glosses for tag in gloss.words if not _agree(gloss.words, words, tag)}
        # If the rows differ in one language, a cell that only one of them fills is not true of both.
        agreed = {
            tag: text
            for tag, text in words.items()
            if tag not in disputed and (not disputed or all(tag in gloss.words for gloss in glosses))
        }
        return Gloss(agreed, frozenset().union(*(gloss.written_in for gloss in glosses)), glosses[0].kind)


@cache
def bundled_entries() -> list[Entry]:
    entries = []
    for path in PHRASE_BOOK:
        _title, *rows = path.read_text("utf-8").splitlines()
        entries += [{tag: cell for tag, cell in row.items() if cell} for row in csv.DictReader(rows)]
    return entries


@cache
def bundled() -> WordList:
    return WordList(pack(bundled_entries()))


class Glossary:
    """The phrase book, under an operator's own list if there is one: the file at `path`, or `entries`."""

    def __init__(
        self, path: Path | None = None, encoding: str | None = None, entries: Iterable[Entry] = ()
    ) -> None:
        self.own = WordList(packed_file(path, encoding) if path else pack(entries))
        self._lists = [bundled(), *filter(None, [self.own])]
        self.step = lru_cache(REMEMBERED_KEYS)(self._step)

    def look_up(self, key: str, form: str | None = None) -> Gloss | None:
        """The operator's entry. The bundled one adds its languages only if it is plainly the same thing."""
        own, common = self.own.look_up(key, form), bundled().look_up(key, form)
        if not (own and common):
            return own or common
        shared = own.words.keys() & common.words.keys()
        if len(shared) > 1 and all(_agree(own.words, common.words, tag) for tag in shared):
            return Gloss(common.words | own.words, own.written_in | common.written_in, own.kind)
        return own

    def _step(self, key: str, form: str | None) -> Step | None:
        """None if no key starts so."""
        if not (lists := [words for words in self._lists if words.has_start(key)]):
            return None
        slots = sorted({slot for words in lists for slot in words.slots_after.get(key, ())})
        return Step(self.look_up(key, form), tuple(slots))


def _agree(words: dict[str, str], others: dict[str, str], tag: str) -> bool:
    return entry_key(words[tag]) == entry_key(others[tag])


def _gloss(entry: Entry, key: str) -> Gloss:
    """Each language gets the spelling that was seen, if it has it, and otherwise its first."""
    words, written_in = {}, set()
    for tag, cell in entry.items():
        if tag in (READING, KIND):
            continue
        forms = [form.strip() for form in cell.split("|")]
        seen = next((index for index, form in enumerate(forms) if entry_key(form) == key), None)
        words[tag] = forms[seen or 0]
        if seen is not None:
            written_in.add(tag)
        if tag == "ja" and (reading := reading_of(entry, seen or 0)):
            words[READING] = reading
    return Gloss(words, frozenset(written_in), Kind(entry.get(KIND, Kind.NAME)))


def reading_of(entry: Entry, index: int) -> str | None:
    """The kana of one of an entry's Japanese spellings, if they are known."""
    spelling = entry["ja"].split("|")[index].strip()
    given = dict(enumerate(entry.get(READING, "").split("|"))).get(index, "").strip()
    return given or (None if HAN.search(spelling) or SLOT.search(spelling) else spelling)
