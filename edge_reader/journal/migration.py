"""Brings an earlier format's journal, or its export, up to today's. Nothing else knows of those formats."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from ..layout import group_lines
from ..result import Line, Script
from . import schema
from .clock import elapsed
from .places import place_of, place_of_stored_photo
from .stamps import Stamp
from .views import add_photo_views, add_track_view, summarise
from .wording import Wording, wording_of

PAGE_ROWS = 500
PHOTOS_AT_ONCE = 16
CACHE_KIB = 8000  # Four times SQLite's own, since the indexes are written all over.
UNKNOWN_TO_FORMAT_1 = ("line", "sign", "sign_id", "photo_id")
APART_PX = 2**26  # No line reaches this far.

CHANGES_TO_FORMAT_2 = """
    ALTER TABLE views ADD source TEXT;
    ALTER TABLE views ADD time REAL;
    ALTER TABLE views ADD utc_offset INTEGER;
    ALTER TABLE views ADD worth REAL NOT NULL DEFAULT 0;
    ALTER TABLE views ADD is_corrected INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE views ADD is_pinned INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE views ADD meaning TEXT;
    ALTER TABLE lines ADD corrected_language TEXT;
    ALTER TABLE lines ADD row INTEGER;
    ALTER TABLE lines ADD cell INTEGER;
    ALTER TABLE lines ADD direction TEXT;
    DROP INDEX main.views_by_sign;
    DROP INDEX main.views_by_wording
"""

Rows = list[sqlite3.Row]


def migrate(database: sqlite3.Connection, version: int) -> None:
    """Make today's tables, inside the caller's transaction. Version 0 is an empty file."""
    if version == schema.VERSION:
        return
    database.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
    if version == 0:
        schema.create(database, schema.SIGHTINGS)
    (_from_format_2 if version == 2 else _from_format_1)(database)
    schema.create(database, schema.EVENTS)
    database.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {schema.VERSION}")


def upgraded_row(cells: dict[str, str]) -> dict[str, str]:
    """Drop the cells that an export of format 1 left empty, so that they do not look erased."""
    if (stamp := Stamp.parse(cells.get("exported", ""))) and stamp.sign:
        return cells
    return {name: cell for name, cell in cells.items() if cell or name not in UNKNOWN_TO_FORMAT_1}


def _from_format_2(database: sqlite3.Connection) -> None:
    """Every sign keeps its views. Their wordings are made again, now with the marks in numbers."""
    schema.create(database, CHANGES_TO_FORMAT_2)
    query, last = "SELECT id FROM views WHERE id > ? ORDER BY id LIMIT ?", 0
    while views := [view for (view,) in database.execute(query, (last, PAGE_ROWS))]:
        summarise(database, views)
        last = views[-1]
    schema.create(database, schema.VIEW_INDEXES)


def _from_format_1(database: sqlite3.Connection) -> None:
    """Format 1 is the table `sightings` alone. Photos, signs and the clock are worked out from it.

    The files are gone, so each becomes a photo without a digest.
    """
    schema.create(database, schema.SURVEY)
    age, before = 0.0, None
    for are_photos, pictures in groupby(_pictures(database), lambda rows: rows[0]["track"] is None):
        if are_photos:
            while batch := list(islice(pictures, PHOTOS_AT_ONCE)):
                for rows, signs in zip(batch, _signs_in(batch), strict=True):
                    _file_photo(database, rows, signs)
        else:
            for (row,) in pictures:
                age, before = age + elapsed(before, row["time"]), row["time"]
                _file_track(database, row, age)
    # A track was saved when it was seen. Nothing says when a photo was, so it counts as saved last.
    database.execute("UPDATE lines SET saved = ? WHERE number IS NOT NULL", (age,))
    database.execute("UPDATE photos SET saved = ?", (age,))
    database.execute("UPDATE clock SET age = ?, time = ?", (age, before))


def _pictures(database: sqlite3.Connection) -> Iterator[Rows]:
    """The lines of each photo together, and each track alone, in the order in which they began."""
    photo: dict[str, sqlite3.Row] = {}
    tracks: list[Rows] = []  # These wait, since a camera may have saved them among the photo's lines.
    about = None

    def flush() -> Iterator[Rows]:
        yield from filter(None, [list(photo.values()), *tracks])
        photo.clear()
        tracks.clear()

    query = """
        SELECT id, time, source, script, score, vertical, text, text_score, track, quad, latitude, longitude
        FROM sightings ORDER BY id"""
    for row in database.execute(query):
        if row["track"] is not None:
            tracks.append([row])
            if len(tracks) >= PAGE_ROWS:
                yield from flush()
            continue
        # A quad that comes again is the same photo, journalled again.
        if not photo or about != (row["source"], row["time"]) or row["quad"] in photo:
            yield from flush()
        about, photo[row["quad"]] = (row["source"], row["time"]), row
    yield from flush()


def _signs_in(photos: Sequence[Rows]) -> list[list[list[int]]]:
    """For each photo, the indices of each sign's lines.

    The photos themselves are gone, so lines are grouped by their nearness and angle alone. A call costs much
    more than a line does, so one call takes several photos, laid far apart.
    """
    lines, owners = [], []
    for photo, rows in enumerate(photos):
        for index, row in enumerate(rows):
            a, b, c, d = ((x + photo * APART_PX, y) for x, y in json.loads(row["quad"]))
            lines.append(Line((a, b, c, d), Script(row["script"]), row["score"], bool(row["vertical"])))
            owners.append((photo, index))
    signs: list[list[list[int]]] = [[] for _ in photos]
    for group in group_lines(None, lines):
        signs[owners[group[0]][0]].append([owners[line][1] for line in group])
    return signs


def _file_track(database: sqlite3.Connection, row: sqlite3.Row, age: float) -> None:
    place = place_of(None, camera=row["source"])
    view = add_track_view(database, _wording([row]), place, source=row["source"], time=row["time"])
    schema.insert(database, "lines", id=row["id"], view=view, saved=age)


def _file_photo(database: sqlite3.Connection, rows: Rows, signs: list[list[int]]) -> None:
    seen = {name: rows[0][name] for name in ("source", "time")}
    position = {name: rows[0][name] for name in ("latitude", "longitude")}
    photo = schema.insert(database, "photos", **seen, **position, saved=0, last_line=rows[-1]["id"])
    wordings = [_wording([rows[index] for index in sign]) for sign in signs]
    views = add_photo_views(
        database, wordings, place_of_stored_photo(**position, time=seen["time"]), photo, **seen
    )
    database.executemany(
        "INSERT INTO lines (id, view, number, saved) VALUES (?, ?, ?, 0)",
        (
            (rows[index]["id"], view, index + 1)
            for view, sign in zip(views, signs, strict=True)
            for index in sign
        ),
    )


def _wording(rows: Rows) -> Wording:
    return wording_of((row["text"], row["text_score"]) for row in rows)
