"""From format 1, which had only lines, to format 2. It adds tables, and changes no row that is there."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator

import numpy as np

from ..images import Picture
from ..meaning.signs import group_lines
from ..result import Line, Script
from .clock import elapsed
from .schema import insert
from .views import add_view, place_of
from .wording import words_of

PAGE_ROWS = 500
# The photos themselves are gone. On a blank one, lines are grouped by their nearness and angle alone.
BLANK = Picture(np.zeros((2, 2), np.uint8), 2, 2)


def file_old_lines(database: sqlite3.Connection) -> None:
    """Fill the new, empty tables from `sightings`."""
    age, before = 0.0, None
    for rows in _pictures(database):
        first = rows[0]
        position = None if first["latitude"] is None else (first["latitude"], first["longitude"])
        if first["track"] is None:
            _file_photo(database, rows, position)
        else:
            age, before = age + elapsed(before, first["time"]), first["time"]
            words = words_of([(first["text"], first["text_score"])])
            view = add_view(database, words, place_of(position, camera=first["source"]))
            insert(database, "lines", id=first["id"], view=view, saved=age)
    # A track was saved when it was seen. Nothing says when a photo was, so it counts as saved last.
    database.execute("UPDATE lines SET saved = ? WHERE number IS NOT NULL", (age,))
    database.execute("UPDATE photos SET saved = ?", (age,))
    database.execute("UPDATE clock SET age = ?, time = ?", (age, before))


def _pictures(database: sqlite3.Connection) -> Iterator[list[sqlite3.Row]]:
    """The lines of each photo together, and each track alone."""
    photo: dict[str, sqlite3.Row] = {}
    about = None
    for row in _rows(database):
        if row["track"] is not None:
            yield [row]
            continue
        # A quad that comes again is the same photo, journalled again.
        if photo and (about != (row["source"], row["time"]) or row["quad"] in photo):
            yield list(photo.values())
            photo = {}
        about, photo[row["quad"]] = (row["source"], row["time"]), row
    if photo:
        yield list(photo.values())


def _rows(database: sqlite3.Connection) -> Iterator[sqlite3.Row]:
    query = """
        SELECT id, time, source, script, score, vertical, text, text_score, track, quad, latitude, longitude
        FROM sightings WHERE id > ? ORDER BY id LIMIT ?"""
    last = 0
    while rows := database.execute(query, (last, PAGE_ROWS)).fetchall():
        # A reader is in no transaction. This spares it a commit for each row, and keeps no writer waiting.
        database.execute("SAVEPOINT page")
        yield from rows
        database.execute("RELEASE page")
        last = rows[-1]["id"]


def _file_photo(
    database: sqlite3.Connection, rows: list[sqlite3.Row], position: tuple[float, float] | None
) -> None:
    about = {name: rows[0][name] for name in ("source", "time", "latitude", "longitude")}
    photo = insert(database, "photos", **about, saved=0, last_line=rows[-1]["id"])
    # A camera's time is in whole seconds. Any other is the time of the run, which says nothing of the place.
    place = place_of(position, taken=about["time"] if about["time"] % 1 == 0 else None)
    lines = [
        Line(json.loads(row["quad"]), Script(row["script"]), row["score"], bool(row["vertical"]))
        for row in rows
    ]
    for number, group in enumerate(group_lines(BLANK, lines), 1):
        words = words_of((rows[index]["text"], rows[index]["text_score"]) for index in group)
        view = add_view(database, words, place, photo, number)
        for index in group:
            insert(database, "lines", id=rows[index]["id"], view=view, number=index + 1, saved=0)
