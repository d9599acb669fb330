"""Packs a list into one block of bytes. A large list's block is kept in the cache folder, and mapped."""

from __future__ import annotations

import hashlib
import mmap
import os
import struct
import zlib
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import BinaryIO, NamedTuple

import marisa_trie
import msgspec

from ..scripts import is_square
from .lists import KIND, MOST_BYTES, READING, Entry, entries_in
from .tokens import entry_key

FORMAT = 1
"""Raise it when a list would be packed differently. Another release's index is never used either."""
LEAST_BYTES = 150_000
"""A smaller file is packed in about 0.1 s, so its index is not kept."""
MOST_KEPT = 4
"""The indexes in the cache folder. The oldest makes way."""
ROW = "<I"
FOOTER = struct.Struct("<3Q")
"""Where the trie, the entries' ends and the summary start in a block. The entries come first."""
ALIGNMENT_BYTES = 8
SEAL_BYTES = 32
CHUNK_BYTES = 1 << 18
BATCH_KEYS = 1 << 14


class Tally(NamedTuple):
    """How many keys have each shape, and how often each letter is in them."""

    shapes: dict[tuple[int, int], int]
    letters: dict[str, int]


class Index:
    """A view of a block that `pack` made, which copies only its summary."""

    def __init__(self, block: memoryview) -> None:
        trie, ends, summary = FOOTER.unpack(block[-FOOTER.size :])
        self._block, self._ends = block, block[ends:summary].cast("I")
        self.trie = marisa_trie.RecordTrie(ROW).map(block[trie:ends])
        """Leads from each spelling's key to its rows. It is valid only while the index lives."""
        self.patterns, self.tally = msgspec.msgpack.decode(
            block[summary : -FOOTER.size], type=tuple[list[str], Tally]
        )

    def __len__(self) -> int:
        return len(self._ends) - 1

    def entry(self, row: int) -> Entry:
        return msgspec.msgpack.decode(self._block[self._ends[row] : self._ends[row + 1]])


def pack(entries: Iterable[Entry]) -> memoryview:
    """The entries end to end, a trie of their keys, and a summary: the keys that have slots, and a tally."""
    block, ends, patterns = bytearray(), array("I", [0]), []

    def keys() -> Iterator[tuple[str, tuple[int]]]:
        for row, entry in enumerate(entries):
            block.extend(msgspec.msgpack.encode(entry))
            ends.append(len(block))
            cells = (cell for tag, cell in entry.items() if tag not in (READING, KIND))
            for key in {entry_key(spelling) for cell in cells for spelling in cell.split("|")} - {""}:
                if "{" in key:
                    patterns.append(key)
                yield key, (row,)

    trie, starts = marisa_trie.RecordTrie(ROW, keys(), num_tries=1), []
    block += bytes(-len(block) % ALIGNMENT_BYTES)
    for part in (trie.tobytes(), ends.tobytes(), msgspec.msgpack.encode((patterns, tally(trie.iterkeys())))):
        starts.append(len(block))
        block += part
    block += FOOTER.pack(*starts)
    return memoryview(block)


def tally(keys: Iterable[str]) -> Tally:
    """Keys with slots are left out."""
    shapes, letters = Counter[tuple[int, int]](), Counter[str]()
    words = (key for key in keys if key and "{" not in key)
    while batch := list(islice(words, BATCH_KEYS)):
        shapes.update((len(key), kind_of(key)) for key in batch)
        letters.update("".join(batch))
    return Tally(shapes, letters)


def kind_of(text: str) -> int:
    """By its first letter: 0 for an alphabet, 1 for kana and Han, and 2 for Hangul."""
    return is_square(text[0]) + ("가" <= text < "\ud7a4") if text else 0


def packed_file(path: Path, encoding: str | None) -> memoryview:
    """A list file's block: from the cache if that has it whole, and otherwise packed now and left there."""
    source = kept = None
    # A RuntimeError says that the user has no home. Reading the list reports whatever is wrong with that.
    with suppress(OSError, RuntimeError):
        if LEAST_BYTES <= path.stat().st_size <= MOST_BYTES:
            source, kept = _fingerprint(path, encoding), _place_for(path)
            if block := _mapped(kept, source):
                return block
    block = pack(entries_in(path, encoding))
    with suppress(OSError):
        if source and kept and source == _fingerprint(path, encoding):  # It may have been edited meanwhile.
            _keep(block, kept, source)
            return _mapped(kept, source) or block
    return block


def _place_for(path: Path) -> Path:
    """One place for each path, so that an edited list's index replaces its old one."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "edge-reader/glossaries" / hashlib.sha256(bytes(path.absolute())).hexdigest()


def _fingerprint(path: Path, encoding: str | None) -> bytes:
    digest = hashlib.sha256(repr((FORMAT, version("edge-reader"), encoding)).encode())
    with path.open("rb") as file:
        for chunk in _chunks(file):
            digest.update(chunk)
    return digest.digest()


def _seal(source: bytes, chunks: Iterable[bytes | memoryview]) -> bytes:
    """What a kept index starts with. It fits only the same source and an undamaged block."""
    checksum = 0
    for chunk in chunks:
        checksum = zlib.crc32(chunk, checksum)
    return hashlib.sha256(source + checksum.to_bytes(4, "little")).digest()


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    return iter(lambda: file.read(CHUNK_BYTES), b"")


def _mapped(kept: Path, source: bytes) -> memoryview | None:
    with kept.open("rb") as file:
        # Checking it through the map would leave all of it in the process's memory.
        if file.read(SEAL_BYTES) != _seal(source, _chunks(file)):
            return None
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))[SEAL_BYTES:]


def _keep(block: memoryview, kept: Path, source: bytes) -> None:
    """Only the user can read the file. It appears whole, and a process that maps the old one keeps that."""
    kept.parent.mkdir(0o700, parents=True, exist_ok=True)
    with NamedTemporaryFile(dir=kept.parent, delete=False) as draft:
        try:
            draft.writelines([_seal(source, [block]), block])
            draft.flush()
            Path(draft.name).replace(kept)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    others = sorted(set(kept.parent.iterdir()) - {kept}, key=os.path.getmtime, reverse=True)
    for old in others[MOST_KEPT - 1 :]:
        old.unlink()
