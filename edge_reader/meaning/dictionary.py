"""Opens the public dictionaries, which `export/dictionaries.py` indexes when the package is built."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path

import marisa_trie

log = logging.getLogger(__name__)

FOLDER = Path(__file__).with_name("dictionaries")
COMMON, STEM, NAME, RARE = "csnr"


@cache
def dictionary(name: str) -> marisa_trie.BytesTrie:
    """The index of a language or of `pinyin`, mapped from the disk. That of Korean is empty."""
    path, index = FOLDER / f"{name}.marisa", marisa_trie.BytesTrie()
    return index.mmap(str(path)) if name != "ko" and _is_built() else index


def pinyin(letters: str) -> Iterator[str]:
    """The readings of simplified characters, by the longest phrases. One with none stands as it is."""
    index = dictionary("pinyin")
    while letters:
        phrase = max(index.prefixes(letters), key=len, default=letters[0])
        if said := index.get(phrase, [phrase.encode()])[0]:
            yield said.decode()
        else:
            yield from chain.from_iterable(map(pinyin, phrase))
        letters = letters[len(phrase) :]


def unpack(record: bytes) -> tuple[str, str, str]:
    """A word's rank, reading and gloss. Either of the last two may be empty."""
    head, gloss = record.decode("gb18030").split("\t")
    return head[0], head[1:], gloss


@cache
def simplified() -> dict[int, int]:
    """A table for `str.translate`, from traditional characters to the simplified ones of the indexes."""
    old, new = (FOLDER / "simplified.txt").read_text("utf-8").split() if _is_built() else ("", "")
    return str.maketrans(old, new)


@cache
def _is_built() -> bool:
    if not (is_built := (FOLDER / "pinyin.marisa").exists()):
        log.warning("the dictionaries are not built, so glosses and pinyin are missing: install again")
    return is_built
