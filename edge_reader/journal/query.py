"""Reads and searches a journal, also while it is being written."""

from __future__ import annotations

import json
import math
import sqlite3
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import SettingsError
from ..result import Line, Script
from ..scripts import SCRIPTS
from .database import reading
from .entry import Entry, PhotoEntry, SignEntry, local_time
from .rows import storable

# A writer waits while a query runs, so no query covers more ids than this, or stays open for a slow caller.
PAGE_IDS = 500
PAGE_SIGNS = 100
MOST_SOURCES = 8
LARGEST_ID = 2**63 - 1

Moment = float | datetime | None
Found = tuple[int, Callable[..., SignEntry]]
"""A sign's best view, and what makes the sign from that view's `entries`."""

COLUMNS = """
    sightings.id, sightings.time, sightings.source, script, score, vertical, text, text_score, track, quad,
    sightings.latitude, sightings.longitude, lines.utc_offset, lines.number AS line_number, previous_text,
    row_texts, video_time, language, romanized, meaning, corrected_text, corrected_script,
    view, sign, views.number AS sign_number, photo, page"""
LINES = """
    sightings LEFT JOIN lines USING (id) LEFT JOIN views ON views.id = view
    LEFT JOIN photos ON photos.id = photo"""
LINE_TERMS = {
    "text": "instr(fold(coalesce(corrected_text, text)), fold(:text))",
    "scripts": "coalesce(corrected_script, script) IN (SELECT value FROM json_each(:scripts))",
    "corrected": "coalesce(corrected_text, corrected_script) IS NOT NULL",
}


class _Conditions:
    """What a caller asked for, as SQL and its parameters."""

    def __init__(
        self,
        database: sqlite3.Connection,
        *,
        text: str | None = None,
        source: str | None = None,
        scripts: Collection[str] | None = None,
        since: Moment = None,
        before: Moment = None,
        corrected: bool = False,
    ) -> None:
        _check_scripts(database, scripts or ())
        self.values: dict[str, Any] = {
            "text": storable(text) if text else None,
            "source": storable(source) if source else None,
            "scripts": None if scripts is None else json.dumps(list(scripts)),
            "corrected": corrected,
        }
        self._line_terms = [term for name, term in LINE_TERMS.items() if self.values[name]]
        # These fit a line or a photo: {0} is the table with the time, and {1} the one with its offset.
        self._terms = ["instr(fold({0}.source), fold(:source))" if source else "1"]
        for name, comparison, moment in (("since", ">=", since), ("before", "<", before)):
            if moment is None:
                continue
            time = "+{0}.time"
            if isinstance(moment, datetime) and moment.tzinfo is None:
                # A time with no zone is what the clock showed where the line was seen.
                shown = moment.replace(tzinfo=UTC).timestamp()
                time += f" + coalesce({{1}}.utc_offset, {shown - moment.timestamp()})"
                moment = shown
            self.values[name] = moment.timestamp() if isinstance(moment, datetime) else moment
            self._terms.append(f"{time} {comparison} :{name}")

    @property
    def of_line(self) -> str:
        return " AND ".join(self._line_terms + self._terms).format("sightings", "lines")

    @property
    def of_photo(self) -> str:
        line = f"""EXISTS (
            SELECT 1 FROM views JOIN lines ON view = views.id JOIN sightings ON sightings.id = lines.id
            WHERE photo = photos.id AND {" AND ".join(self._line_terms)})"""
        return " AND ".join(self._terms + ([line] if self._line_terms else [])).format("photos", "photos")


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
        scripts: Match any one of these.
        since, before: Unix times or datetimes. One with no zone is compared with each line's local time.
        corrected: Only those that were corrected.
    """
    with reading(Path(path)) as database:
        wanted = _Conditions(database, **conditions)
        columns = f"{COLUMNS}, {'crop' if crops else 'NULL AS crop'}"
        yield from map(
            _entry, _paged(database, "sightings", columns, LINES, wanted.of_line, wanted.values, after, last)
        )


def read_photos(
    path: str | PathLike[str], *, after: int = 0, last: int | None = None, **conditions: Any
) -> Iterator[PhotoEntry]:
    """The photos, also those with no text. The conditions are those of `read_entries`."""
    columns = """*,
        (SELECT count(*) FROM views WHERE photo = photos.id) AS signs,
        (SELECT count(*) FROM views JOIN lines ON view = views.id WHERE photo = photos.id) AS lines"""
    with reading(Path(path), signs=True) as database:
        wanted = _Conditions(database, **conditions)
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
    with reading(Path(path), signs=True) as database:
        signs_after = partial(_signs, database, _Conditions(database, **conditions))
        signs = signs_after(after) if last is None else iter(_newest(database, signs_after, after, last))
        while page := list(islice(signs, PAGE_SIGNS)):
            lines = _lines_in(database, [view for view, _ in page])
            for view, sign in page:
                # A view has no lines if they were deleted a moment ago.
                if entries := [_with_crop(database, each) if crops else each for each in lines.get(view, ())]:
                    yield sign(entries=tuple(entries))


def _check_scripts(database: sqlite3.Connection, scripts: Collection[str]) -> None:
    if unknown := set(scripts) - set(SCRIPTS):
        # A model of the user's own may have brought further scripts.
        present = {script for (script,) in database.execute("SELECT DISTINCT script FROM sightings")}
        if unknown := unknown - present:
            names = ", ".join(dict.fromkeys([*SCRIPTS, *sorted(present)]))
            raise SettingsError(f"unknown script {min(unknown)!r}; the scripts are {names}")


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


def _views_by_sign(database: sqlite3.Connection, wanted: _Conditions, after: int) -> Iterator[tuple]:
    """In pages of views, since one sign may have been seen any number of times."""
    query = f"""
        SELECT sign, views.id, sightings.time, lines.utc_offset, sightings.source, max({wanted.of_line}),
            sum({LINE_TERMS["corrected"]}), total(length(text) * text_score)
        FROM views INDEXED BY views_by_sign CROSS JOIN lines ON view = views.id
        CROSS JOIN sightings ON sightings.id = lines.id"""
    page = f"GROUP BY sign, views.id ORDER BY sign, views.id LIMIT {PAGE_IDS}"
    start = {"sign": min(after, LARGEST_ID), "view": LARGEST_ID}
    cursor = database.cursor()
    cursor.row_factory = None

    def rows_where(condition: str) -> list[tuple]:
        return cursor.execute(f"{query} WHERE {condition} {page}", wanted.values | start).fetchall()

    while rows := rows_where("sign = :sign AND views.id > :view") or rows_where("sign > :sign"):
        yield from rows
        start["sign"], start["view"] = rows[-1][:2]


def _signs(database: sqlite3.Connection, wanted: _Conditions, after: int) -> Iterator[Found]:
    for sign, views in groupby(_views_by_sign(database, wanted, after), itemgetter(0)):
        count, is_wanted, best, most, sources = 0, False, 0, (-1, 0.0), dict[str, None]()
        first, last = (math.inf, None), (-math.inf, None)
        for _, view, time, utc_offset, source, matches, corrected, sure_text in views:
            count, is_wanted = count + 1, is_wanted or matches
            if time < first[0]:
                first = time, utc_offset
            if time > last[0]:
                last = time, utc_offset
            if len(sources) < MOST_SOURCES:
                sources[source] = None
            if (corrected, sure_text) > most:
                best, most = view, (corrected, sure_text)
        if is_wanted:
            seen = partial(SignEntry, sign, first_seen=local_time(*first), last_seen=local_time(*last))
            yield best, partial(seen, sightings=count, sources=tuple(sources))


def _newest(
    database: sqlite3.Connection, signs_after: Callable[[int], Iterator[Found]], after: int, last: int
) -> deque[Found]:
    """Look ever further back, so that a few signs do not cost a pass over all."""
    newest, reach = database.execute("SELECT coalesce(max(id), 0) FROM signs").fetchone()[0], last
    while True:
        found = deque(signs_after(max(after, newest - reach)), min(last, LARGEST_ID))
        if len(found) == last or newest - reach <= after:
            return found
        reach *= 10


def _lines_in(database: sqlite3.Connection, views: list[int]) -> dict[int, list[Entry]]:
    query = f"""
        SELECT {COLUMNS}, NULL AS crop
        FROM views CROSS JOIN lines ON view = views.id CROSS JOIN sightings ON sightings.id = lines.id
        LEFT JOIN photos ON photos.id = photo
        WHERE views.id IN (SELECT value FROM json_each(?)) ORDER BY views.id, lines.id"""
    rows = database.execute(query, (json.dumps(views),)).fetchall()
    return {view: list(map(_entry, lines)) for view, lines in groupby(rows, itemgetter("view"))}


def _with_crop(database: sqlite3.Connection, entry: Entry) -> Entry:
    (crop,) = database.execute("SELECT (SELECT crop FROM sightings WHERE id = ?)", (entry.id,)).fetchone()
    return replace(entry, crop=crop)


def _position(row: sqlite3.Row) -> tuple[float, float] | None:
    position = row["latitude"], row["longitude"]
    return None if None in position else position


def _entry(row: sqlite3.Row) -> Entry:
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
        meaning=row["meaning"] and json.loads(row["meaning"]),
    )
    if row["corrected_text"] is not None:
        line = replace(
            line, text=row["corrected_text"], text_score=1.0, language=None, romanized=None, meaning=None
        )
    if row["corrected_script"] is not None:
        line = replace(line, script=Script(row["corrected_script"]))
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
        row_texts=tuple(json.loads(row["row_texts"])) if row["row_texts"] else (),
        video_time=row["video_time"],
    )
