"""Takes a person's corrections back into a journal, from an exported table that they have edited."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ..errors import JournalError
from ..sheets import Sheet, SheetError, open_sheet
from ..text import fold
from .database import transaction
from .edited_row import EditedRow, added_line, whole_number
from .edits import NEW, Edits
from .listings import LISTINGS
from .migration import upgraded_row
from .query import entry_with_id
from .stamps import Stamp

NEEDED_COLUMNS = ("id", "time", "source", "text")
COLUMNS = {fold(name): name for name in LISTINGS["line"].columns}

Span = tuple[int, int]
"""A first and a last id."""
Change = tuple[int, Callable[[], None]]
"""The number of a row, and what it asks for."""


@dataclass(slots=True)
class Imported:
    corrected: int = 0
    moved: int = 0
    added: int = 0
    deleted: int = 0
    gone: int = 0
    """Rows whose lines are no longer in the journal."""
    converted: list[int] = field(default_factory=list)
    """Lines whose text was left alone, because the change looks like a spreadsheet's and not a person's."""
    removed: int = 0
    """Lines whose rows were removed from an export of the whole journal, and that were left alone."""
    is_partial: bool = False
    """The journal has lines that the file has not, and nothing says whether the file ever had them."""


def import_corrections(
    journal: Path, file: Path, *, delete_removed: bool = False, encoding: str | None = None
) -> Imported:
    """Apply all of the file's changes, or none of them.

    A removed row deletes its line only on request, since the file may be one person's share of an export.
    """
    try:
        with (
            open_sheet(file, lambda heading: COLUMNS.get(fold(heading)), encoding) as sheet,
            transaction(journal, create=False) as database,
        ):
            return _Import(database, sheet).run(delete_removed)
    except SheetError as error:
        raise JournalError(f"{file}: {error}; nothing was imported") from None


def delete_spans(journal: Path, spans: Sequence[Span], table: str = "lines") -> int:
    """Delete these `lines` or `events` for good, and say how many there were. Photos stay known."""
    query = f"SELECT id FROM {table} WHERE id BETWEEN ? AND ?"
    with transaction(journal, create=False) as database:
        ids = sorted({number for span in spans for (number,) in database.execute(query, span)})
        if table == "lines":
            Edits(database).finish(ids)
        else:
            database.executemany(f"DELETE FROM {table} WHERE id = ?", zip(ids))
    return len(ids)


class _Import:
    """Lines are added and moved only once every row has been compared with the journal as it was."""

    def __init__(self, database: sqlite3.Connection, sheet: Sheet) -> None:
        self._database, self._sheet, self._edits = database, sheet, Edits(database)
        self._outcome = Imported()
        self._additions: list[Change] = []
        self._moves: list[Change] = []
        self._doomed: list[int] = []
        self._extents: set[int] = set()

    def run(self, delete_removed: bool) -> Imported:
        if not set(NEEDED_COLUMNS) <= set(self._sheet.columns):
            raise SheetError("it lacks the columns id, time, source and text; edit what was exported by line")
        self._database.execute("CREATE TEMP TABLE listed (id INTEGER PRIMARY KEY)")
        for number, cells in self._sheet.rows:
            with _naming_row(number):
                self._take(number, upgraded_row(cells))
        self._count_absent(delete_removed)
        for number, change in self._additions + self._moves:
            with _naming_row(number):
                change()
        self._edits.finish(self._doomed)
        self._outcome.deleted = len(self._doomed)
        return self._outcome

    def _take(self, number: int, cells: dict[str, str]) -> None:
        if not set(NEEDED_COLUMNS) <= cells.keys():
            raise ValueError("it has too few cells")
        if fold(cells["id"]) == NEW:
            self._additions.append((number, partial(self._add, cells)))
            return
        if (line := whole_number(cells["id"])) is None:
            raise ValueError(f"{cells['id']!r} is not the id of a line; write `{NEW}` there to add one")
        if not self._database.execute("INSERT OR IGNORE INTO listed VALUES (?)", (line,)).rowcount:
            raise ValueError(f"line {line} is in the file twice")
        if (stamp := Stamp.parse(cells.get("exported", ""))) and stamp.newest:
            self._extents.add(stamp.newest)
        if not (entry := entry_with_id(self._database, line)):
            self._outcome.gone += 1
            return
        row = EditedRow(entry, cells, stamp, self._sheet.codec)
        if row.is_deleted():
            self._doomed.append(line)
            return
        row.check_fixed_columns()
        if columns := row.corrections():
            self._edits.correct(line, **columns)
            self._outcome.corrected += 1
        if row.is_text_converted:
            self._outcome.converted.append(line)
        if target := row.target(partial(self._edits.is_pinned, line)):
            self._moves.append((number, partial(self._edits.move, line, target)))
            self._outcome.moved += 1

    def _add(self, cells: dict[str, str]) -> None:
        target, text, script, language = added_line(cells)
        photo = self._photo_named(cells, is_needed=not isinstance(target, int))
        self._outcome.added += self._edits.add(target, photo, text, script, language)

    def _photo_named(self, cells: dict[str, str], is_needed: bool) -> int | None:
        source, photo = cells["source"], whole_number(cells.get("photo_id", ""))
        query = """
            SELECT id FROM photos WHERE (?1 IS NULL OR id = ?1) AND (?2 IS NULL OR page = ?2)
            AND (?3 = '' OR fold(ltrim(source, '''')) = fold(ltrim(?3, ''''))) LIMIT 2"""
        page = whole_number(cells.get("page", ""))
        found = self._database.execute(query, (photo, page, source)).fetchall() if source or photo else []
        if len(found) > 1:
            raise ValueError(f"several photos are called {source}; give the photo_id that --by photo lists")
        if not found and (is_needed or photo or (source and not self._is_camera(source))):
            raise ValueError(
                "a new line needs the sign_id of a sign, or the source of a photo in the journal"
            )
        return found[0]["id"] if found else None

    def _is_camera(self, source: str) -> bool:
        query = "SELECT 1 FROM views WHERE photo IS NULL AND source = ?"
        return bool(self._database.execute(query, (source,)).fetchone())

    def _count_absent(self, delete_removed: bool) -> None:
        absent = "FROM lines WHERE id NOT IN listed"
        if not self._extents:
            if delete_removed:
                raise SheetError(
                    "it is the export of a search or has lost its column `exported`, so the rows that "
                    "were removed are not known; put an x in the delete column instead"
                )
            self._outcome.is_partial = bool(self._database.execute(f"SELECT 1 {absent}").fetchone())
            return
        removed = [
            line for (line,) in self._database.execute(f"SELECT id {absent} AND id <= {min(self._extents)}")
        ]
        if delete_removed:
            self._doomed += removed
        else:
            self._outcome.removed = len(removed)


@contextmanager
def _naming_row(number: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise SheetError(f"row {number}: {error}") from None
