"""Reads and searches a journal, also while it is being written."""

from __future__ import annotations

import json
import math
import sqlite3
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..result import Direction, Line, Script
from ..sightings import Event, EventKind
from .conditions import LANGUAGE, Conditions, check_numbers
from .database import reading
from .entry import Entry, EventEntry, PhotoEntry, SignEntry, local_time
from .merging import with_edits
from .schema import LARGEST_INTEGER

# A writer waits while a query runs, so no query covers more ids than this, or stays open for a slow caller.
PAGE_IDS = 500
PAGE_SIGNS = 100
MOST_SOURCES = 8

COLUMNS = f"""
    sightings.id, sightings.time, sightings.source, script, score, vertical, text, text_score, track, quad,
    sightings.latitude, sightings.longitude, lines.utc_offset, lines.number AS line_number, previous_text,
    row_texts, video_time, language, romanized, lines.meaning, direction, row,
    corrected_text, corrected_script, {LANGUAGE} AS shown_language,
    view, sign, views.number AS sign_number, is_pinned, views.meaning AS sign_meaning, photo, page"""
LINES = """
    lines CROSS JOIN sightings USING (id) CROSS JOIN views ON views.id = view
    LEFT JOIN photos ON photos.id = photo"""


class _Found(NamedTuple):
    """A sign whose lines have not been read yet."""

    best_view: int
    edited_views: list[int]
    """The others in which a person has corrected, moved or added a line."""
    make: Callable[..., SignEntry]


def read_entries(
    path: str | PathLike[str],
    *,
    after: int = 0,
    last: int | None = None,
    crops: bool = False,
    **conditions: Any,
) -> Iterator[Entry]:
    """The lines that meet every condition, in the order in which they were saved.

    Args:
        after: Only those with a higher id.
        last: Only this many of the newest matches.
        crops: Give each its `crop`.
        text, source: Match any part, whatever the case and the spaces.
        scripts, languages: Match any one of these.
        since, before: Unix times or datetimes. One with no zone is compared with each line's local time.
        corrected: Only those that were corrected.
    """
    with reading(Path(path)) as database:
        wanted = Conditions(database, **conditions)
        columns = f"{COLUMNS}, {'crop' if crops else 'NULL AS crop'}"
        yield from map(
            _entry, _paged(database, "lines", columns, LINES, wanted.of_line, wanted.values, after, last)
        )


def read_photos(
    path: str | PathLike[str], *, after: int = 0, last: int | None = None, **conditions: Any
) -> Iterator[PhotoEntry]:
    """The photos, also those with no text. The conditions are those of `read_entries`."""
    columns = """*,
        (SELECT count(*) FROM views WHERE photo = photos.id) AS signs,
        (SELECT count(*) FROM views JOIN lines ON view = views.id WHERE photo = photos.id) AS lines"""
    with reading(Path(path)) as database:
        wanted = Conditions(database, **conditions)
        for row in _paged(database, "photos", columns, "photos", wanted.of_photo, wanted.values, after, last):
            taken = local_time(row["time"], row["utc_offset"])
            yield PhotoEntry(
                row["id"],
                row["source"],
                row["page"],
                taken,
                _position(row),
                row["signs"],
                row["lines"],
                row["digest"],
            )


def read_events(
    path: str | PathLike[str], *, after: int = 0, last: int | None = None, **conditions: Any
) -> Iterator[EventEntry]:
    """The events, in the order in which they were saved. Choose by `text`, `source`, `since` and `before`."""
    with reading(Path(path)) as database:
        wanted = Conditions(database, **conditions)
        for row in _paged(database, "events", "*", "events", wanted.of_event, wanted.values, after, last):
            event = Event(
                row["source"],
                row["time"],
                EventKind(row["kind"]),
                _texts(row["row"]),
                _texts(row["previous_row"]),
                row["text"],
                row["language"],
                _meaning(row["meaning"]),
                row["video_time"],
            )
            yield EventEntry(row["id"], event, local_time(row["time"], row["utc_offset"]))


def entry_with_id(database: sqlite3.Connection, line: int) -> Entry | None:
    row = database.execute(
        f"SELECT {COLUMNS}, NULL AS crop FROM {LINES} WHERE lines.id = ?", (line,)
    ).fetchone()
    return row and _entry(row)


def entries_of_views(database: sqlite3.Connection, views: list[int]) -> dict[int, list[Entry]]:
    return {view: list(map(_entry, rows)) for view, rows in _lines_in(database, views).items()}


def read_digests(path: str | PathLike[str]) -> set[str]:
    """Those of the files that are in the journal. A file of several pages is left out: it may lack some."""
    with reading(Path(path)) as database:
        query = "SELECT digest FROM photos WHERE digest IS NOT NULL AND page IS NULL"
        return {digest for (digest,) in database.execute(query)}


def read_signs(
    path: str | PathLike[str],
    *,
    after: int = 0,
    last: int | None = None,
    crops: bool = False,
    **conditions: Any,
) -> Iterator[SignEntry]:
    """The signs of which any line meets the conditions of `read_entries`, in the order first seen."""
    with reading(Path(path)) as database:
        check_numbers(after=after, last=last)
        signs_after = partial(_signs, database, Conditions(database, **conditions))
        signs = signs_after(after) if last is None else iter(_newest(database, signs_after, after, last))
        while page := list(islice(signs, PAGE_SIGNS)):
            lines = _lines_in(
                database, [view for sign in page for view in (sign.best_view, *sign.edited_views)]
            )
            # A view has no lines if they were deleted a moment ago.
            for sign in (_sign(each, lines) for each in page if each.best_view in lines):
                yield (
                    replace(sign, entries=tuple(_with_crop(database, e) for e in sign.entries))
                    if crops
                    else sign
                )


def _paged(
    database: sqlite3.Connection,
    table: str,
    columns: str,
    joined: str,
    condition: str,
    values: dict[str, Any],
    after: int,
    last: int | None,
) -> Iterator[sqlite3.Row]:
    check_numbers(after=after, last=last)

    def page(columns: str, start: int) -> list[sqlite3.Row]:
        query = f"""
            SELECT {columns} FROM {joined}
            WHERE {table}.id BETWEEN :start AND :end AND {condition} ORDER BY {table}.id"""
        return database.execute(
            query, values | {"start": start, "end": min(start + PAGE_IDS - 1, newest)}
        ).fetchall()

    oldest, newest = database.execute(
        f"SELECT (SELECT min(id) FROM {table}), (SELECT max(id) FROM {table})"
    ).fetchone()
    if newest is None or last == 0:
        return
    first = max(oldest, after + 1)
    if last is not None:
        for start in reversed(range(first, newest + 1, PAGE_IDS)):
            found = page(f"{table}.id", start)
            if len(found) >= last:
                first = found[-last]["id"]
                break
            last -= len(found)
    for start in range(first, newest + 1, PAGE_IDS):
        yield from page(columns, start)


def _views_by_sign(database: sqlite3.Connection, wanted: Conditions, after: int) -> Iterator[tuple]:
    """In pages of views, since one sign may have been seen any number of times."""
    query = f"""
        SELECT sign, id, time, utc_offset, source, worth, is_corrected OR is_pinned, {wanted.of_view}
        FROM views INDEXED BY views_by_sign"""
    page = f"ORDER BY sign, id LIMIT {PAGE_IDS}"
    start = {"sign": after, "view": LARGEST_INTEGER}
    cursor = database.cursor()
    cursor.row_factory = None

    def rows_where(condition: str) -> list[tuple]:
        return cursor.execute(f"{query} WHERE {condition} {page}", wanted.values | start).fetchall()

    while rows := rows_where("sign = :sign AND id > :view") or rows_where("sign > :sign"):
        yield from rows
        start["sign"], start["view"] = rows[-1][:2]


def _signs(database: sqlite3.Connection, wanted: Conditions, after: int) -> Iterator[_Found]:
    for sign, views in groupby(_views_by_sign(database, wanted, after), itemgetter(0)):
        count, is_wanted, best, most, edited, sources = 0, False, 0, -1.0, [], dict[str, None]()
        first, last = (math.inf, None), (-math.inf, None)
        for _, view, time, utc_offset, source, worth, is_edited, matches in views:
            count, is_wanted = count + 1, is_wanted or matches
            if time < first[0]:
                first = time, utc_offset
            if time > last[0]:
                last = time, utc_offset
            if len(sources) < MOST_SOURCES:
                sources[source] = None
            if worth > most:
                best, most = view, worth
            if is_edited:
                edited.append(view)
        if is_wanted:
            seen = partial(SignEntry, sign, first_seen=local_time(*first), last_seen=local_time(*last))
            others = [view for view in edited if view != best]
            yield _Found(best, others, partial(seen, sightings=count, sources=tuple(sources)))


def _sign(found: _Found, lines: dict[int, list[sqlite3.Row]]) -> SignEntry:
    shown = lines[found.best_view]
    entries = list(map(_entry, shown))
    for rows in filter(None, map(lines.get, found.edited_views)):
        entries = with_edits(entries, list(map(_entry, rows)), rows[0]["is_pinned"])
    is_as_read = len(entries) == len(shown) and not any(entry.is_reworded for entry in entries)
    return found.make(
        entries=tuple(entries), meaning=_meaning(shown[0]["sign_meaning"]) if is_as_read else None
    )


def _newest(
    database: sqlite3.Connection, signs_after: Callable[[int], Iterator[_Found]], after: int, last: int
) -> deque[_Found]:
    """Look ever further back, so that a few signs do not cost a pass over all."""
    newest, reach = database.execute("SELECT coalesce(max(id), 0) FROM signs").fetchone()[0], last
    while True:
        found = deque(signs_after(max(after, newest - reach)), last)
        if len(found) == last or newest - reach <= after:
            return found
        reach *= 10


def _lines_in(database: sqlite3.Connection, views: list[int]) -> dict[int, list[sqlite3.Row]]:
    query = f"""
        SELECT {COLUMNS}, NULL AS crop FROM {LINES}
        WHERE view IN (SELECT value FROM json_each(?)) ORDER BY view, row NULLS LAST, cell, lines.id"""
    rows = database.execute(query, (json.dumps(views),)).fetchall()
    return {view: list(lines) for view, lines in groupby(rows, itemgetter("view"))}


def _with_crop(database: sqlite3.Connection, entry: Entry) -> Entry:
    (crop,) = database.execute("SELECT (SELECT crop FROM sightings WHERE id = ?)", (entry.id,)).fetchone()
    return replace(entry, crop=crop)


def _position(row: sqlite3.Row | dict[str, Any]) -> tuple[float, float] | None:
    position = row["latitude"], row["longitude"]
    return None if None in position else position


def _texts(stored: str | None) -> tuple[str, ...]:
    return tuple(json.loads(stored)) if stored else ()


def _meaning(stored: str | None) -> dict[str, str] | None:
    return json.loads(stored) if stored else None


def _entry(stored: sqlite3.Row) -> Entry:
    row = dict(zip(stored.keys(), stored, strict=True))  # A Row searches its names at each look-up.
    a, b, c, d = map(tuple, json.loads(row["quad"]))
    line = read = Line(
        (a, b, c, d),
        Script(row["script"]),
        row["score"],
        vertical=bool(row["vertical"]),
        text=row["text"],
        text_score=row["text_score"],
        track=row["track"],
        language=row["language"],
        romanized=row["romanized"],
        meaning=_meaning(row["meaning"]),
        direction=row["direction"] and Direction(row["direction"]),
    )
    if row["corrected_text"] is not None:
        line = replace(line, text=row["corrected_text"], text_score=1.0, romanized=None, meaning=None)
    if row["corrected_script"] is not None:
        line = replace(line, script=Script(row["corrected_script"]))
    if row["shown_language"] != read.language:
        line = replace(line, language=row["shown_language"])
    return Entry(
        row["id"],
        row["time"],
        row["source"],
        line,
        _position(row),
        row["crop"],
        utc_offset=row["utc_offset"],
        original=None if line is read else read,
        sign_id=row["sign"],
        photo_id=row["photo"],
        page=row["page"],
        line_number=row["line_number"],
        sign_number=row["sign_number"],
        previous_text=row["previous_text"],
        row_texts=_texts(row["row_texts"]),
        video_time=row["video_time"],
        row=row["row"],
    )
