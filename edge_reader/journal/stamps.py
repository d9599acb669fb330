"""The column `exported`, which records what a row held, so that an import knows what a person has changed."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..sheets import tidy

STAMP = re.compile(r"(\S+) #([\da-f]{8})(?: sign (\d{1,18})(?: in (\S+))?)?(?: all to (\d{1,18}))?")


class Stamp(NamedTuple):
    script: str
    checksum: str
    """Of the text."""
    sign: int | None
    """None if it is not known. Neither is the language then."""
    language: str
    newest: int | None = None
    """The last id, if the export had all of the journal's lines."""

    def __str__(self) -> str:
        parts = {"sign": self.sign, "in": self.language, "all to": self.newest}
        return " ".join([self.script, f"#{self.checksum}", *(f"{k} {v}" for k, v in parts.items() if v)])

    @classmethod
    def parse(cls, cell: str) -> Stamp | None:
        if not (match := STAMP.fullmatch(cell)):
            return None
        script, checksum, sign, language, newest = match.groups()
        return cls(script, checksum, int(sign or 0) or None, language or "", int(newest or 0) or None)


def stamped(records: Iterable[dict[str, Any]], newest: int | None) -> Iterator[dict[str, Any]]:
    """Add the column to the records of lines."""
    for record in records:
        text, language = record.get("text", ""), record.get("language", "")
        stamp = Stamp(record["script"], checksum(text), record["sign_id"], language, newest)
        yield record | {"exported": str(stamp)}


def checksum(text: str) -> str:
    return f"{zlib.crc32(unmarked(text).encode()):08x}"


def unmarked(cell: str) -> str:
    """Return a `tidy` cell without the apostrophe that keeps a formula or a number as text."""
    text = tidy(cell)
    return text[1:].lstrip() if re.match(r"'\s*[\d=+\-@＝＋－＠(.$€£¥₩]", text) else text
