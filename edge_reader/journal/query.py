"""Reads and searches a journal, also while it is being written."""

from __future__ import annotations

import json
import sqlite3
import unicodedata
from collections.abc import Collection, Iterator
from os import PathLike
from pathlib import Path

from ..errors import JournalError
from .database import connect, has_schema
from .entry import Entry
from .rows import COLUMNS, storable, to_entry

# A writer waits while a query runs, so no query covers more ids than this, or stays open for a slow caller.
PAGE_IDS = 500

MATCHES = """
    (:since IS NULL OR +time >= :since) AND (:before IS NULL OR +time < :before)
    AND (:scripts IS NULL OR script IN (SELECT value FROM json_each(:scripts)))
    AND (:source IS NULL OR instr(fold(source), fold(:source)))
    AND (:text IS NULL OR instr(fold(text), fold(:text)))
"""


def fold(text: str | None) -> str | None:
    """Drop what a search should not depend on: case, character width, Hangul composition and spaces."""
    return text and unicodedata.normalize("NFKC", "".join(text.split())).casefold()


def read_entries(
    path: str | PathLike[str],
    *,
    text: str | None = None,
    source: str | None = None,
    scripts: Collection[str] | None = None,
    since: float | None = None,
    before: float | None = None,
    after: int = 0,
    last: int | None = None,
    crops: bool = False,
) -> Iterator[Entry]:
    """The entries that meet every condition, in the order in which they were saved.

    `text` and `source` match any part. `since` and `before` are Unix times.
    `after` is an id. `last` keeps only that many of the newest matches.
    """
    path = Path(path).expanduser()
    if not path.is_file():
        raise JournalError(f"journal {path}: there is no such file")
    wanted = {
        "text": text and storable(text),
        "source": source and storable(source),
        "scripts": None if scripts is None else json.dumps(list(scripts)),
        "since": since,
        "before": before,
    }
    with connect(path) as database:
        if not has_schema(database, path):
            return
        database.create_function("fold", 1, fold, deterministic=True)

        def page(columns: str, start: int) -> list[sqlite3.Row]:
            query = (
                f"SELECT {columns} FROM sightings WHERE id BETWEEN :start AND :end AND {MATCHES} ORDER BY id"
            )
            ids = {"start": start, "end": min(start + PAGE_IDS - 1, newest)}
            return database.execute(query, wanted | ids).fetchall()

        oldest, newest = database.execute(
            "SELECT (SELECT min(id) FROM sightings), (SELECT max(id) FROM sightings)"
        ).fetchone()
        if newest is None or last == 0:
            return
        first = max(oldest, after + 1)
        if last is not None:
            for start in reversed(range(first, newest + 1, PAGE_IDS)):
                found = page("id", start)
                if len(found) >= last:
                    first = found[-last]["id"]
                    break
                last -= len(found)
        for start in range(first, newest + 1, PAGE_IDS):
            yield from map(to_entry, page(f"id, {COLUMNS}, {'crop' if crops else 'NULL AS crop'}", start))
