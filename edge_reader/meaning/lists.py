"""Reads a glossary file: a table whose header has language tags, and whose rows are one name each."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from ..errors import GlossaryError
from ..sheets import SheetError, has_lost_letters, open_sheet

Entry = dict[str, str]
"""A name in each language. A cell may give several spellings, with `|` between them."""

READING = "ja-Hira"
"""The column that spells the Japanese out in kana. It is used to romanise, and is no meaning."""
KIND = "kind"
"""The phrase book's column for the `Kind` of an entry. Each of an operator's entries is a name."""

MOST_BYTES = 32_000_000
TAG = re.compile(r"([a-z]{2}|fil|yue)(?:[-_ ]([a-z]{4}))?(?:[-_ ]([a-z]{2}))?")
# These are the tags of Indonesian and Norwegian, but in a spreadsheet they head the row numbers.
COUNTERS = ("id", "no")
COUNTRIES = {"kr": "ko", "jp": "ja", "cn": "zh-Hans", "tw": "zh-Hant"}
NO_NAME = re.compile(r"[\W\d_]*|#?n/a|null|#[a-z/0]+[!?]", re.IGNORECASE)


def read_list(path: Path, encoding: str | None = None) -> list[Entry]:
    """Return the file's entries, or raise a GlossaryError that says what is wrong with it."""
    return list(entries_in(path, encoding))


def entries_in(path: Path, encoding: str | None = None) -> Iterator[Entry]:
    """Yield the entries of `read_list` one at a time. The error may come after some of them."""
    try:
        with open_sheet(path, _tag, encoding, "--glossary-encoding") as sheet:
            if path.stat().st_size > MOST_BYTES:
                raise SheetError(f"it is larger than {MOST_BYTES // 1_000_000} MB")
            if not sheet.columns:
                raise SheetError("it needs a header of language tags, such as ko,en,zh-Hant")
            if tag := next(filter(COUNTRIES.get, sheet.columns), None):
                raise SheetError(
                    f"the column {tag} is named after a country; its language is {COUNTRIES[tag]}"
                )
            entries = filter(None, (_entry(number, cells) for number, cells in sheet.rows))
            if not (first := next(entries, None)):
                raise SheetError("it has no names under its header")
            yield first
            yield from entries
    except SheetError as error:
        raise GlossaryError(f"cannot use the glossary {path}: {error}") from None


def _entry(number: int, cells: dict[str, str]) -> Entry:
    if cell := next(filter(has_lost_letters, cells.values()), None):
        raise SheetError(
            f"row {number}: letters of {cell!r} were lost in saving; type them again, and save as .xlsx or "
            '"CSV UTF-8". Write a real question mark as ？'
        )
    return {tag: str(cell) for tag, cell in cells.items() if not NO_NAME.fullmatch(cell)}


def _tag(cell: str) -> str | None:
    """A language tag in the one form that meanings use. A region counts only to tell Chinese forms apart."""
    name = unicodedata.normalize("NFKC", cell).strip().lower()
    if name in COUNTERS or not (match := TAG.fullmatch(name)):
        return None
    language, script, region = match.groups()
    if language == "zh" and not script:
        script = "hant" if region in ("tw", "hk", "mo") else "hans"
    if language == "ja" and script in ("hira", "kana", "hrkt"):
        return READING
    return f"{language}-{script.title()}" if script else language
