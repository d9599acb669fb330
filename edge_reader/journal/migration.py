"""From format 1, which had only lines, to format 2. It adds tables, and changes no row that is there."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from ..layout import group_lines
from ..result import Line, Script
from .clock import elapsed
from .schema import insert
from .views import add_camera_views, add_view, place_of
from .wording import words_of

PAGE_ROWS = 500
PHOTOS_AT_ONCE = 16
CACHE_KIB = 8000  # Four times SQLite's own, since the indexes are written all over.
APART_PX = 2**26  # No line reaches this far.

Rows = list[sqlite3.Row]


def file_old_lines(database: sqlite3.Connection) -> None:
    """Fill the new, empty tables from `sightings`."""
    database.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
    age, before = 0.0, None
    for are_photos, pictures in groupby(_pictures(database), lambda rows: rows[0]["track"] is None):
        while batch := list(islice(pictures, PHOTOS_AT_ONCE if are_photos else PAGE_ROWS)):
            if are_photos:
                for rows, signs in zip(batch, _signs_in(batch), strict=True):
                    _file_photo(database, rows, signs)
                continue
            tracks = [(row["source"], words_of([(row["text"], row["text_score"])])) for (row,) in batch]
            lines = []
            for (row,), view in zip(batch, add_camera_views(database, tracks), strict=True):
                age, before = age + elapsed(before, row["time"]), row["time"]
                lines.append((row["id"], view, age))
            database.executemany("INSERT INTO lines (id, view, saved) VALUES (?, ?, ?)", lines)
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

    for row in _rows(database):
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


def _rows(database: sqlite3.Connection) -> Iterator[sqlite3.Row]:
    query = """
        SELECT id, time, source, script, score, vertical, text, text_score, track, quad, latitude, longitude
        FROM sightings WHERE id > ? ORDER BY id LIMIT ?"""
    last = 0
    while rows := database.execute(query, (last, PAGE_ROWS)).fetchall():
        # A reader is in no transaction. This spares it a commit for each row, and keeps no writer waiting.
        if is_reader := not database.in_transaction:
            database.execute("BEGIN")
        yield from rows
        if is_reader:
            database.execute("COMMIT")
        last = rows[-1]["id"]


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


def _file_photo(database: sqlite3.Connection, rows: Rows, signs: list[list[int]]) -> None:
    about = {name: rows[0][name] for name in ("source", "time", "latitude", "longitude")}
    photo = insert(database, "photos", **about, saved=0, last_line=rows[-1]["id"])
    position = None if about["latitude"] is None else (about["latitude"], about["longitude"])
    # A camera's time is in whole seconds. Any other is the time of the run, which says nothing of the place.
    place = place_of(position, taken=about["time"] if about["time"] % 1 == 0 else None)
    for number, group in enumerate(signs, 1):
        words = words_of((rows[index]["text"], rows[index]["text_score"]) for index in group)
        view = add_view(database, words, place, photo, number)
        database.executemany(
            "INSERT INTO lines (id, view, number, saved) VALUES (?, ?, ?, 0)",
            ((rows[index]["id"], view, index + 1) for index in group),
        )
