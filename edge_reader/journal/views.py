"""Files each view of a sign under the sign that it shows: one with the same text, in the same place.

A view is one sighting of a sign: the lines of one sign in one photo, or one track of a camera.
"""

from __future__ import annotations

import json
import math
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from .schema import insert
from .wording import Words, say_the_same, words_of

NEAR_M = 30  # A phone's fix among buildings strays about this far.
NEAR_S = 120  # Photos with no position count as from one place if they were taken within this time.
EARTH_RADIUS_M = 6_371_000
MOST_COMPARED = 100  # of the newest views in each cell. The very same wording is found however old it is.
LEAST_COMMON = 0.5  # of the shorter wording's characters, for a closer look to be worth its time


class Place(NamedTuple):
    kind: str | None
    """Only places of one kind can be near each other. None is near to nothing."""
    point: Sequence[float] = ()
    """In units of the distance that counts as near."""

    def cell(self, shift: Sequence[float] = (0, 0, 0)) -> str | None:
        """The name of the cell, two units wide, in which the point lies."""
        numbers = (str(math.floor((value + by) / 2)) for value, by in zip(self.point, shift, strict=False))
        return self.kind and f"{self.kind}:{','.join(numbers)}"

    def cells_near(self) -> list[str | None]:
        return [self.cell(shift) for shift in product((-1, 1), repeat=len(self.point))]


def place_of(
    position: tuple[float, float] | None, *, taken: float | None = None, camera: str | None = None
) -> Place:
    if position and all(map(math.isfinite, position)):
        north, east = map(math.radians, position)
        direction = math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)
        return Place("earth", [round(value * EARTH_RADIUS_M / NEAR_M, 3) for value in direction])
    if taken is not None:
        return Place("time", [round(taken / NEAR_S, 3)])
    return Place(None if camera is None else f"camera {camera}")


def add_view(
    database: sqlite3.Connection,
    words: Sequence[Words],
    place: Place,
    photo: int | None = None,
    number: int | None = None,
) -> int:
    sign, place = next(_signs_like(database, words, place, photo), (None, place))
    sign = sign or insert(database, "signs", point=json.dumps(place.point))
    return insert(
        database, "views", sign=sign, photo=photo, number=number, place=place.cell(), **_columns(words)
    )


def add_camera_views(database: sqlite3.Connection, tracks: Sequence[tuple[str, Sequence[Words]]]) -> range:
    """`add_view` for many tracks at once, each as its camera and its words. Gives the views' ids."""
    known = "SELECT sign FROM views WHERE place = ? AND wording = ? LIMIT 1"
    first = database.execute("SELECT coalesce(max(id), 0) + 1 FROM views").fetchone()[0]
    cells = {camera: place_of(None, camera=camera).cell() for camera in {camera for camera, _ in tracks}}
    signs: dict[tuple[str | None, str], int] = {}
    rows = []
    for view, (camera, words) in enumerate(tracks, first):
        wording, scores = _columns(words).values()
        key = cells[camera], wording
        if not (words and key in signs):
            found = words and database.execute(known, key).fetchone()
            signs[key] = found[0] if found else insert(database, "signs", point="[]")
        rows.append((view, signs[key], *key, scores))
    database.executemany("INSERT INTO views (id, sign, place, wording, scores) VALUES (?, ?, ?, ?, ?)", rows)
    return range(first, first + len(rows))


def refile(database: sqlite3.Connection, views: Sequence[int]) -> None:
    """After lines of these views were corrected or deleted. A view may leave its sign for another."""
    texts = """
        SELECT coalesce(corrected_text, text), iif(corrected_text IS NULL, text_score, 1)
        FROM lines JOIN sightings USING (id) WHERE view = ? ORDER BY id"""
    # All get their new wording first, so that views which were corrected alike stay together.
    for view in views:
        columns = _columns(words_of(database.execute(texts, (view,))))
        database.execute(
            "UPDATE views SET wording = :wording, scores = :scores WHERE id = :id", columns | {"id": view}
        )
    for view in views:
        query = "SELECT views.*, point FROM views JOIN signs ON signs.id = sign WHERE views.id = ?"
        if row := database.execute(query, (view,)).fetchone():
            _move(database, row)


def drop_empty(database: sqlite3.Connection, views: Sequence[int]) -> None:
    """Delete those of these views that have no line left, and then the signs that have no view."""
    delete = "DELETE FROM views WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM lines WHERE view = ?1)"
    for view in views:
        for (sign,) in database.execute("SELECT sign FROM views WHERE id = ?", (view,)).fetchall():
            database.execute(delete, (view,))
            _drop_if_unseen(database, sign)


def _move(database: sqlite3.Connection, view: sqlite3.Row) -> None:
    own = view["sign"]
    place = Place(view["place"] and view["place"].rpartition(":")[0], json.loads(view["point"]))
    like = dict(_signs_like(database, _words(view), place, view["photo"], view["id"]))
    if like:
        sign = min(like)
        place = like[sign]
    elif database.execute("SELECT 1 FROM views WHERE sign = ? AND id != ?", (own, view["id"])).fetchone():
        sign = insert(database, "signs", point=view["point"])
    else:
        return
    database.execute("UPDATE views SET sign = ?, place = ? WHERE id = ?", (sign, place.cell(), view["id"]))
    _drop_if_unseen(database, own)


def _drop_if_unseen(database: sqlite3.Connection, sign: int) -> None:
    database.execute(
        "DELETE FROM signs WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM views WHERE sign = ?1)", (sign,)
    )


def _signs_like(
    database: sqlite3.Connection, words: Sequence[Words], place: Place, photo: int | None, itself: int = 0
) -> Iterator[tuple[int, Place]]:
    """The signs that this may be a view of, the likeliest first, each with its own place.

    A sign stays where it was first seen, so that a street of like signs does not chain into one.
    """
    if not (words and place.kind):
        return
    wording, cells = _columns(words)["wording"], place.cells_near()
    select = """
        SELECT sign, wording, scores, point FROM views JOIN signs ON signs.id = sign
        WHERE views.id != ? AND place = ?"""

    def near(rows: Sequence[sqlite3.Row]) -> Iterator[tuple[int, Place]]:
        points = {row["sign"]: json.loads(row["point"]) for row in rows}
        for sign in sorted(points, key=lambda sign: (math.dist(points[sign], place.point), sign)):
            # Two like signs in one photo are two signs.
            twin = "SELECT 1 FROM views INDEXED BY views_by_photo WHERE photo = ? AND sign = ? AND id != ?"
            if math.dist(points[sign], place.point) <= 1 and not (
                photo and database.execute(twin, (photo, sign, itself)).fetchone()
            ):
                yield sign, Place(place.kind, points[sign])

    exact = f"{select} AND wording = ? ORDER BY views.id DESC LIMIT {MOST_COMPARED if photo else 1}"
    yield from near([row for cell in cells for row in database.execute(exact, (itself, cell, wording))])
    # A track's text has settled over many frames, and a board that changes by one letter says something new.
    if photo:
        newest = f"{select} AND photo IS NOT NULL ORDER BY views.id DESC LIMIT {MOST_COMPARED}"
        rows = (row for cell in cells for row in database.execute(newest, (itself, cell)))
        characters = set(wording)
        yield from near(
            [
                row
                for row in rows
                if _overlap(characters, set(row["wording"])) and say_the_same(words, _words(row))
            ]
        )


def _overlap(one: set[str], other: set[str]) -> bool:
    return bool(other) and len(one & other) >= LEAST_COMMON * min(len(one), len(other))


def _columns(words: Sequence[Words]) -> dict[str, str]:
    return {
        "wording": " ".join(line.text for line in words),
        "scores": " ".join(str(line.score) for line in words),
    }


def _words(view: sqlite3.Row) -> list[Words]:
    return list(map(Words, view["wording"].split(), map(float, view["scores"].split())))
