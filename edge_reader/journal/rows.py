"""Puts sightings, photos and events into the tables, and takes lines out of them."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import Any

import cv2
import numpy as np

from ..result import as_quad
from ..sightings import Event, Sighting
from .entry import local_time
from .photo import Photo
from .places import place_of
from .schema import insert
from .views import add_photo_views, add_track_view, after_rearranging
from .wording import Wording, wording_of

# Enough to read a line by eye, and little to show of a person when a false line covers one.
CROP_THICKNESS_PX = 64
CROP_LENGTH_PX = 2048
CROP_QUALITY = 85


def add_track(database: sqlite3.Connection, sighting: Sighting, now: float) -> None:
    """`now` is the reading of the journal's clock."""
    seen = _seen(sighting)
    place = place_of(sighting.position, camera=seen["source"])
    view = add_track_view(database, _wording([sighting]), place, **seen)
    _add_line(database, sighting, view=view, saved=now, utc_offset=seen["utc_offset"])


def add_photo(database: sqlite3.Connection, photo: Photo, now: float) -> bool:
    """Return False if the journal has this photo already."""
    if _is_known(database, photo):
        return False
    seen, file = _seen(photo, photo.utc_offset), {"digest": photo.digest, "page": photo.page}
    number = insert(database, "photos", **file, **seen, **_degrees(photo.position), saved=now, last_line=0)
    place = place_of(photo.position, taken=None if photo.utc_offset is None else photo.time)
    wordings = [_wording(photo.sightings[index] for index in sign) for sign in photo.signs]
    views = add_photo_views(database, wordings, place, number, **seen)
    database.executemany(
        "UPDATE views SET meaning = ? WHERE id = ?", zip(map(_json, photo.meanings), views, strict=False)
    )
    view_of = {index: view for view, sign in zip(views, photo.signs, strict=True) for index in sign}
    rows, cells = Counter[int](), dict[int, dict[str, int]]()
    for row in filter(None, photo.rows):
        rows[view_of[row[0]]] += 1
        cells |= {index: {"row": rows[view_of[index]], "cell": cell} for cell, index in enumerate(row, 1)}
    for index, sighting in enumerate(photo.sightings):
        where = {"view": view_of[index], "number": index + 1, **cells.get(index, {})}
        _add_line(database, sighting, **where, saved=now, utc_offset=seen["utc_offset"])
    database.execute(
        "UPDATE photos SET last_line = (SELECT coalesce(max(id), 0) FROM lines) WHERE id = ?", (number,)
    )
    return True


def add_event(database: sqlite3.Connection, event: Event, now: float) -> None:
    insert(
        database,
        "events",
        **_seen(event),
        video_time=_real(event.video_time),
        saved=now,
        kind=str(event.kind),
        row=_json(event.row),
        previous_row=_json(event.previous_row),
        text=event.text and storable(event.text),
        language=event.language,
        meaning=_json(event.meaning),
    )


def delete_lines(database: sqlite3.Connection, lines: Sequence[int]) -> list[int]:
    """Return the views that they were in, of which those with no line left are deleted too."""
    views = sorted(
        {database.execute("SELECT view FROM lines WHERE id = ?", (line,)).fetchone()[0] for line in lines}
    )
    for table in ("lines", "sightings"):
        database.executemany(f"DELETE FROM {table} WHERE id = ?", zip(lines))
    after_rearranging(database, views)
    return views


def _is_known(database: sqlite3.Connection, photo: Photo) -> bool:
    """A photo whose lines were saved without being read is forgotten here, once it comes with text."""
    query = """
        SELECT id FROM photos WHERE digest = ?1 AND page IS ?2
        UNION ALL SELECT id FROM photos
        WHERE digest IS NULL AND coalesce(page, ?2) IS ?2 AND time = ?3 AND source = ?4"""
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
        text_score=_real(line.text_score),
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
        row_texts=_json(sighting.row_texts),
        video_time=_real(sighting.video_time),
        language=line.language,
        romanized=line.romanized,
        meaning=_json(line.meaning),
        direction=line.direction and str(line.direction),
    )


def _wording(sightings: Iterable[Sighting]) -> Wording:
    return wording_of((each.line.text, each.line.text_score) for each in sightings)


def _seen(item: Sighting | Photo | Event, utc_offset: int | None = None) -> dict[str, Any]:
    """Without an offset, that of this device is taken."""
    if utc_offset is None:
        utc_offset = round((local_time(item.time, None).utcoffset() or timedelta()).total_seconds())
    return {"source": storable(item.source), "time": float(item.time), "utc_offset": utc_offset}


def _json(value: Sequence[str] | dict[str, str] | None) -> str | None:
    return storable(json.dumps(value, ensure_ascii=False)) if value else None


def _real(value: float | None) -> float | None:
    return None if value is None else float(value)


def _degrees(position: tuple[float, float] | None) -> dict[str, float]:
    return {"latitude": float(position[0]), "longitude": float(position[1])} if position else {}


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
