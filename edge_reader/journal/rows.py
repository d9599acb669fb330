"""A sighting to a row of the table, and a row to an entry."""

from __future__ import annotations

import json
import sqlite3
from typing import Any

import cv2
import numpy as np

from ..result import Line, Script, as_quad
from ..sightings import Sighting
from .entry import Entry

COLUMNS = "time, source, script, score, vertical, text, text_score, track, quad, latitude, longitude"
INSERT = f"INSERT INTO sightings ({COLUMNS}, crop) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"

# Enough to read a line by eye, and little to show of a person when a false line covers one.
CROP_THICKNESS_PX = 64
CROP_LENGTH_PX = 2048
CROP_QUALITY = 85


def to_row(sighting: Sighting) -> tuple[Any, ...]:
    line = sighting.line
    latitude, longitude = map(float, sighting.position) if sighting.position else (None, None)
    return (
        float(sighting.time),
        storable(sighting.source),
        str(line.script),
        float(line.score),
        bool(line.vertical),
        None if line.text is None else storable(line.text),
        None if line.text_score is None else float(line.text_score),
        None if line.track is None else int(line.track),
        json.dumps(as_quad(line.quad)),
        latitude,
        longitude,
        encode_crop(sighting.crop),
    )


def to_entry(row: sqlite3.Row) -> Entry:
    line = Line(
        as_quad(json.loads(row["quad"])),
        Script(row["script"]),
        row["score"],
        vertical=bool(row["vertical"]),
        text=row["text"],
        text_score=row["text_score"],
        track=row["track"],
    )
    position = row["latitude"], row["longitude"]
    return Entry(
        row["id"], row["time"], row["source"], line, None if None in position else position, row["crop"]
    )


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
