"""Reads a glossary file: a table whose header has language tags, and whose rows are one name each."""

from __future__ import annotations

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..errors import GlossaryError

Entry = dict[str, str]
"""A name in each language. A cell may give several spellings, with `|` between them."""

READING = "ja-Hira"
"""The column that spells the Japanese out in kana. It is used to romanise, and is no meaning."""

MOST_BYTES = 32_000_000
HEADER_WITHIN = 30  # rows
DELIMITERS = ",;\t"
TAG = re.compile(r"([a-z]{2}|fil|yue)(?:[-_ ]([a-z]{4}))?(?:[-_ ]([a-z]{2}))?")
# These are the tags of Indonesian and Norwegian, but in a spreadsheet they head the row numbers.
COUNTERS = ("id", "no")
COUNTRIES = {"kr": "ko", "jp": "ja", "cn": "zh-Hans", "tw": "zh-Hant"}
# These are left behind by exports, and by pasting from a page.
UNSEEN = re.compile(r"[\x00\xad\u200b\u200e\u200f\ufeff]")
NO_NAME = re.compile(r"[\W\d_]*|#?n/a|null|#[a-z/0]+[!?]", re.IGNORECASE)


def read_list(path: Path) -> list[Entry]:
    """The file's entries, or a GlossaryError that says what is wrong with it."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise ValueError(f"it is larger than {MOST_BYTES // 1_000_000} MB")
        text = UNSEEN.sub("", data.decode(json.detect_encoding(data)))
        entries = list(_entries(unicodedata.normalize("NFC", text)))
        if not entries:
            raise ValueError("it has no names under its header")
    except OSError as error:
        raise GlossaryError(f"cannot read the glossary {path}: {error.strerror}") from None
    except UnicodeError:
        raise GlossaryError(f'the glossary {path} is not Unicode text; save it as "CSV UTF-8"') from None
    except ValueError as error:
        raise GlossaryError(f"cannot use the glossary {path}: {error}") from None
    return entries


def _entries(text: str) -> Iterator[Entry]:
    delimiter, start, header = _find_header(text)
    tags = [_tag(cell) for cell in header]
    for tag in filter(None, tags):
        if tag in COUNTRIES:
            raise ValueError(f"the column {tag} is named after a country; its language is {COUNTRIES[tag]}")
        if tags.count(tag) > 1:
            raise ValueError(f"it has two columns for {tag}; put both spellings in one cell, with | between")
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for _ in range(start):
        next(rows)
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise csv.Error(
                    f"it has more cells than the header; put quotes around a name with {delimiter!r}"
                )
            if row != header and (entry := _entry(tags, row, delimiter)):
                yield entry
    except csv.Error as error:
        raise ValueError(f"line {rows.line_num}: {error}") from None


def _entry(tags: list[str | None], row: list[str], delimiter: str) -> Entry:
    entry = {}
    for tag, cell in zip(tags, row, strict=False):
        if delimiter in cell and "\n" in cell and tag:
            raise csv.Error("a quotation mark before it is never closed")
        if tag and cell.startswith("??"):
            raise csv.Error('its letters were lost in saving; save the spreadsheet again as "CSV UTF-8"')
        if tag and not NO_NAME.fullmatch(name := " ".join(cell.split())):
            entry[tag] = name
    return entry


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The delimiter, the count of rows up to the first name, and the header: the row with most tags."""
    most, found = 0, None
    for delimiter in DELIMITERS:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):  # The wrong delimiter can make one huge cell of the file.
            for number, row in enumerate(islice(rows, HEADER_WITHIN), 1):
                if (count := sum(_tag(cell) is not None for cell in row)) > most:
                    most, found = count, (delimiter, number, row)
    if found is None:
        raise ValueError("it needs a header of language tags, such as ko,en,zh-Hant")
    return found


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
