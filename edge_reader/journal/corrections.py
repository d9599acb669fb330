"""Takes a person's corrections back into a journal, from an exported CSV file that they have edited."""

from __future__ import annotations

import csv
import re
import sqlite3
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

from ..errors import JournalError
from ..scripts import SCRIPTS, script_of_label, script_of_text
from .database import transaction
from .entry import local_time
from .rows import delete_lines
from .views import refile

DELIMITERS = ",;\t"
MOST_TITLE_ROWS = 20
YES, NO = {"x", "1", "y", "yes", "true", "delete"}, {"", "0", "n", "no", "false"}
FORMULA_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|N/A|DIV/0!|NUM!|ERROR!)|Err:\d+")
NUMERIC = re.compile(r"[\d\s.,:/%$€£¥₩()+-]*\d[\d\s.,:/%$€£¥₩()+-]*([ap]m|e[+-]?\d+)?", re.IGNORECASE)
MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|[월月]", re.IGNORECASE)
STAMP = re.compile(r"(?P<script>\S+) #(?P<text>[\da-f]{8})(?: all to (?P<newest>\d{1,18}))?")

Span = tuple[int, int]
"""A first and a last id."""


@dataclass(slots=True)
class Imported:
    corrected: int = 0
    deleted: int = 0
    gone: int = 0
    """Rows whose lines are no longer in the journal."""
    reformatted: list[int] = field(default_factory=list)
    """Lines whose text was left alone, because the change looks like a spreadsheet's and not a person's."""
    removed: int = 0
    """Lines whose rows were removed from an export of the whole journal, and that were left alone."""
    is_partial: bool = False
    """The journal has lines that the file has not, and nothing says whether the file ever had them."""


def stamped(records: Iterable[dict[str, Any]], newest: int | None) -> Iterator[dict[str, Any]]:
    """Add the column `exported`, by which an import knows what a person has changed since.

    `newest` is the last id, if these are all of the journal's lines.
    """
    extent = f" all to {newest}" if newest else ""
    for record in records:
        yield record | {"exported": f"{record['script']} #{_checksum(record.get('text') or '')}{extent}"}


def import_corrections(journal: Path, file: Path, *, delete_removed: bool = False) -> Imported:
    """Apply the columns `text`, `script` and `delete`. All of the file is applied, or none of it.

    A removed row deletes its line only on request, since the file may be one person's share of an export.
    """
    outcome, views, doomed, extents = Imported(), set(), [], set()
    with transaction(journal, create=False) as database:
        database.execute("CREATE TEMP TABLE listed (id INTEGER PRIMARY KEY)")
        for number, row in _rows(file):
            try:
                if (line := _line_of(database, row)) is None:
                    outcome.gone += 1
                    continue
                stamp = STAMP.fullmatch(row.get("exported", "").strip())
                if stamp and stamp["newest"]:
                    extents.add(int(stamp["newest"]))
                if _is_marked(row.get("delete", "")):
                    doomed.append(line["id"])
                elif _correct(database, line, row, stamp, outcome):
                    views.add(line["view"])
            except ValueError as error:
                raise JournalError(f"{file}, row {number}: {error}; nothing was imported") from None
        absent = "FROM lines WHERE id NOT IN listed"
        if not extents:
            outcome.is_partial = bool(database.execute(f"SELECT EXISTS (SELECT 1 {absent})").fetchone()[0])
            if delete_removed:
                raise JournalError(
                    f"{file} is the export of a search or has lost its column `exported`, so the rows that "
                    "were removed are not known; put an x in the delete column instead. Nothing was imported"
                )
        elif delete_removed:
            doomed += (line for (line,) in database.execute(f"SELECT id {absent} AND id <= {min(extents)}"))
        else:
            (outcome.removed,) = database.execute(
                f"SELECT count(*) {absent} AND id <= {min(extents)}"
            ).fetchone()
        outcome.deleted = len(doomed)
        refile(database, sorted(views.union(delete_lines(database, doomed))))
    return outcome


def delete_spans(journal: Path, spans: Sequence[Span]) -> int:
    """Delete these lines for good, and say how many there were. Their photos stay known."""
    query = "SELECT id FROM lines WHERE id BETWEEN ? AND ?"
    with transaction(journal, create=False) as database:
        lines = sorted({line for span in spans for (line,) in database.execute(query, span)})
        refile(database, delete_lines(database, lines))
    return len(lines)


def _rows(file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that holds anything, with its number in a spreadsheet."""
    try:
        with file.open(encoding="utf-8-sig", newline="") as text:
            header, delimiter, above = _header(text, file)
            for number, cells in enumerate(csv.reader(text, delimiter=delimiter, strict=True), above + 1):
                if any(map(str.strip, cells)):
                    yield number, dict(zip(header, cells, strict=False))
    except UnicodeDecodeError:
        raise JournalError(f"{file} is not UTF-8; save it as CSV UTF-8") from None
    except csv.Error as error:
        raise JournalError(f"{file} is not a whole CSV file ({error}); nothing was imported") from None
    except OSError as error:
        raise JournalError(f"cannot read {file}: {error.strerror}") from None


def _header(text: TextIO, file: Path) -> tuple[list[str], str, int]:
    for number, row in zip(range(1, MOST_TITLE_ROWS), text, strict=False):
        for delimiter in DELIMITERS:
            names = [name.strip().lower() for name in next(csv.reader([row], delimiter=delimiter), [])]
            if {"id", "time", "source", "text"} <= set(names):
                if twice := [name for name in ("id", "text", "script", "delete") if names.count(name) > 1]:
                    raise JournalError(f"{file} has two columns called {twice[0]}; rename one")
                return names, delimiter, number
    raise JournalError(
        f"{file} lacks the columns id, time, source and text; edit a CSV that was exported by line"
    )


def _line_of(database: sqlite3.Connection, row: dict[str, str]) -> sqlite3.Row | None:
    if not {"id", "time", "source", "text"} <= row.keys():
        raise ValueError("it has too few cells")
    if not (whole := re.fullmatch(r"(\d{1,18})([.,]0+)?", row["id"].strip())):
        raise ValueError(f"{row['id']!r} is not the id of a line")
    number = int(whole[1])
    if not database.execute("INSERT OR IGNORE INTO listed VALUES (?)", (number,)).rowcount:
        raise ValueError(f"line {number} is in the file twice")
    query = """
        SELECT id, view, time, utc_offset, source, text, script, corrected_text, corrected_script
        FROM lines JOIN sightings USING (id) WHERE id = ?"""
    line: sqlite3.Row | None = database.execute(query, (number,)).fetchone()
    if line and not _is_about(line, row):
        raise ValueError(
            f"line {number} of this journal has another source or time, so the file is from another journal, "
            "or was sorted by one column alone, or was not saved as CSV UTF-8"
        )
    return line


def _is_about(line: sqlite3.Row, row: dict[str, str]) -> bool:
    with suppress(ValueError):  # A spreadsheet may have written the time in its own way.
        time = datetime.fromisoformat(row["time"].strip())
        if time.tzinfo and abs((time - local_time(line["time"], line["utc_offset"])).total_seconds()) >= 1:
            return False
    source, typed = _plain(line["source"]), _plain(row["source"])
    return source == typed or _is_reformatted(source, typed)


def _is_marked(cell: str) -> bool:
    if cell.strip().lower() not in YES | NO:
        raise ValueError(f"the delete column holds {cell!r}; put an x there, or nothing")
    return cell.strip().lower() in YES


def _correct(
    database: sqlite3.Connection,
    line: sqlite3.Row,
    row: dict[str, str],
    stamp: re.Match[str] | None,
    outcome: Imported,
) -> bool:
    """Say whether anything changed."""
    text, script = line["corrected_text"], line["corrected_script"]
    read, typed = _plain(line["text"] or ""), _plain(row["text"])
    shown = read if text is None else text
    # A cell that is as it was exported undoes no correction that has been made since.
    old_script, old_text = stamp.group("script", "text") if stamp else (line["script"], _checksum(read))
    if typed != shown and _checksum(typed) != old_text:
        if FORMULA_ERROR.fullmatch(typed):
            raise ValueError(f"the text is {typed}; start it with an apostrophe, so that it is not a formula")
        if "\ufffd" in typed or (
            typed.count("?") > shown.count("?") and not shown.isascii() and typed.isascii()
        ):
            raise ValueError(f"{shown!r} has become {typed!r}; save the file as CSV UTF-8")
        if not row["text"].startswith("'") and _is_reformatted(shown, typed):
            outcome.reformatted.append(line["id"])
        else:
            text = None if typed == read else typed
            script = script_of_text(text) if text else None
    named = row.get("script", "").strip().lower()
    if named and named != old_script:
        script = named if named == line["script"] else script_of_label(named)
        if script is None:
            raise ValueError(f"unknown script {named!r}; the scripts are {', '.join(SCRIPTS)}")
    script = None if script in (None, line["script"]) else str(script)
    if (text, script) == (line["corrected_text"], line["corrected_script"]):
        return False
    database.execute(
        "UPDATE lines SET corrected_text = ?, corrected_script = ? WHERE id = ?", (text, script, line["id"])
    )
    outcome.corrected += 1
    return True


def _plain(cell: str) -> str:
    """Without the apostrophe that keeps a formula or a number as text, and without stray spaces."""
    text = " ".join(unicodedata.normalize("NFC", cell).split())
    return text[1:].lstrip() if re.match(r"'\s*[\d=+\-@＝＋－＠(.$€£¥₩]", text) else text


def _checksum(text: str) -> str:
    return f"{zlib.crc32(_plain(text).encode()):08x}"


def _is_reformatted(old: str, new: str) -> bool:
    """Whether a spreadsheet makes `new` of `old`: 7 of 007, 14:08:00 of 14:08, or 30-May of 5-30."""
    if old.upper() in ("TRUE", "FALSE"):
        return new.upper() == old.upper()
    if not (NUMERIC.fullmatch(MONTH.sub("", old)) and re.search(r"\d", new)):
        return False
    if re.search(r"\dE[+-]\d", new) or MONTH.search(new):
        return True
    olds, news = ([int(digits) for digits in re.findall(r"\d+", text)] for text in (old, new))
    if re.search(r"\d:\d\d:00( [AP]M)?$", new):
        return {number % 12 for number in olds} <= {number % 12 for number in news}
    if len(news) == 3 and len(olds) in (2, 3) and re.fullmatch(r"\d+([/.-]) ?\d+\1 ?\d+\.?", new):
        return {number % 100 for number in olds} <= {number % 100 for number in news}
    with suppress(ValueError):
        old_value, new_value = (float(re.sub(r"[,%$€£¥₩()]", "", text)) for text in (old, new))
        return old_value == (-new_value if old.startswith("(") else new_value)
    return False
