"""Opens the public dictionaries, which `export/dictionaries.py` indexes when the package is built."""

from __future__ import annotations

import logging
from functools import cache
from pathlib import Path

import marisa_trie

log = logging.getLogger(__name__)

FOLDER = Path(__file__).with_name("dictionaries")
COMMON, STEM, NAME, RARE = "csnr"


@cache
def dictionary(language: str) -> marisa_trie.BytesTrie:
    """A language's index, mapped from the disk. Korean has none, and gets an empty one."""
    path, index = FOLDER / f"{language}.marisa", marisa_trie.BytesTrie()
    return index.mmap(str(path)) if language != "ko" and _is_built() else index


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
    if not FOLDER.exists():
        log.warning("The dictionaries are not built, so fewer words get a gloss. Install edge-reader again.")
    return FOLDER.exists()
