"""Puts sightings and photos into the tables, and takes lines out of them."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence

import cv2
import numpy as np

from ..result import as_quad
from ..sightings import Sighting
from .entry import local_time
from .photo import Photo
from .schema import insert
from .views import add_view, drop_empty, place_of
from .wording import words_of

# Enough to read a line by eye, and little to show of a person when a false line covers one.
CROP_THICKNESS_PX = 64
CROP_LENGTH_PX = 2048
CROP_QUALITY = 85


def add_track(database: sqlite3.Connection, sighting: Sighting, now: float) -> None:
    """`now` is the reading of the journal's clock."""
    words = words_of([(sighting.line.text, sighting.line.text_score)])
    view = add_view(database, words, place_of(sighting.position, camera=storable(sighting.source)))
    _add_line(database, sighting, view=view, saved=now, utc_offset=_own_offset(sighting.time))


def add_photo(database: sqlite3.Connection, photo: Photo, now: float) -> bool:
    """False if the journal has this photo already."""
    if _is_known(database, photo):
        return False
    is_dated = photo.utc_offset is not None
    when = {"saved": now, "utc_offset": photo.utc_offset if is_dated else _own_offset(photo.time)}
    about = {"digest": photo.digest, "page": photo.page, "source": storable(photo.source), "time": photo.time}
    number = insert(database, "photos", **about, **when, **_degrees(photo.position), last_line=0)
    place = place_of(photo.position, taken=photo.time if is_dated else None)
    views: dict[int, int] = {}
    for sign, indices in enumerate(photo.signs, 1):
        lines = (photo.sightings[index].line for index in indices)
        words = words_of((line.text, line.text_score) for line in lines)
        views |= dict.fromkeys(indices, add_view(database, words, place, number, sign))
    for index, sighting in enumerate(photo.sightings):
        _add_line(database, sighting, view=views[index], number=index + 1, **when)
    database.execute(
        "UPDATE photos SET last_line = (SELECT coalesce(max(id), 0) FROM lines) WHERE id = ?", (number,)
    )
    return True


def delete_lines(database: sqlite3.Connection, lines: Sequence[int]) -> list[int]:
    """Gives the views that they were in, of which those with no line left are deleted too."""
    views = sorted(
        {database.execute("SELECT view FROM lines WHERE id = ?", (line,)).fetchone()[0] for line in lines}
    )
    for table in ("lines", "sightings"):
        database.executemany(f"DELETE FROM {table} WHERE id = ?", zip(lines))
    drop_empty(database, views)
    return views


def _is_known(database: sqlite3.Connection, photo: Photo) -> bool:
    """A photo whose lines were saved without being read is forgotten here, once it comes with text."""
    # Format 1 kept no digest. Its photos are known by their name and the time at which they were taken.
    query = """
        SELECT id FROM photos WHERE digest = ? AND page IS ?
        UNION ALL SELECT id FROM photos WHERE digest IS NULL AND time = ? AND source = ?"""
    found = database.execute(query, (photo.digest, photo.page, photo.time, storable(photo.source))).fetchone()
    if not found:
        return False
    query = """
        SELECT lines.id, coalesce(text, corrected_text, corrected_script) IS NULL AS is_unread
        FROM views JOIN lines ON view = views.id JOIN sightings ON sightings.id = lines.id WHERE photo = ?"""
    lines = database.execute(query, (found["id"],)).fetchall()
    if lines and all(line["is_unread"] for line in lines) and any(each.line.text for each in photo.sightings):
        delete_lines(database, [line["id"] for line in lines])
        database.execute("DELETE FROM photos WHERE id = ?", (found["id"],))
        return False
    database.execute("UPDATE photos SET digest = ? WHERE id = ?", (photo.digest, found["id"]))
    return True


def _add_line(database: sqlite3.Connection, sighting: Sighting, **columns: object) -> None:
    line = sighting.line
    number = insert(
        database,
        "sightings",
        time=float(sighting.time),
        source=storable(sighting.source),
        script=str(line.script),
        score=float(line.score),
        vertical=bool(line.vertical),
        text=line.text and storable(line.text),
        text_score=None if line.text_score is None else float(line.text_score),
        track=None if line.track is None else int(line.track),
        quad=json.dumps(as_quad(line.quad)),
        **_degrees(sighting.position),
        crop=encode_crop(sighting.crop),
    )
    insert(
        database,
        "lines",
        id=number,
        **columns,
        previous_text=sighting.previous_text and storable(sighting.previous_text),
        row_texts=json.dumps(sighting.row_texts) if sighting.row_texts else None,
        video_time=None if sighting.video_time is None else float(sighting.video_time),
        language=line.language,
        romanized=line.romanized,
        meaning=json.dumps(dict(line.meaning)) if line.meaning else None,
    )


def _degrees(position: tuple[float, float] | None) -> dict[str, float]:
    return {"latitude": float(position[0]), "longitude": float(position[1])} if position else {}


def _own_offset(time: float) -> int | None:
    offset = local_time(time, None).utcoffset()
    return None if offset is None else round(offset.total_seconds())


def storable(text: str) -> str:
    """A file name need not be valid Unicode, but SQLite's text must be."""
    return text.encode(errors="backslashreplace").decode()


def encode_crop(crop: np.ndarray | None) -> bytes | None:
    if crop is None or crop.size == 0:
        return None
    height, width = crop.shape[:2]
    scale = min(CROP_THICKNESS_PX / min(height, width), CROP_LENGTH_PX / max(height, width))
    if scale < 1:
        size = max(1, round(width * scale)), max(1, round(height * scale))
        crop = cv2.resize(crop, size, interpolation=cv2.INTER_AREA)
    return bytes(cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, CROP_QUALITY])[1])
