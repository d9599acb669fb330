"""Entries as a table, CSV, JSON lines or GeoJSON. Each is written a row at a time, so memory stays flat."""

from __future__ import annotations

import csv
import json
import logging
from collections.abc import Iterable
from typing import Any, TextIO

from ..formats.records import line_record, present
from ..formats.text import printable, spreadsheet_cell
from .entry import Entry

log = logging.getLogger(__name__)

VERSION = 1
CSV_COLUMNS = (
    *("id", "time", "source", "script", "text", "score", "text_score", "vertical", "track"),
    *("latitude", "longitude", "x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4"),
)


def entry_record(entry: Entry) -> dict[str, Any]:
    # Seven decimals of a degree are a centimetre.
    latitude, longitude = (
        (round(degrees, 7) for degrees in entry.position) if entry.position else (None, None)
    )
    return present(
        id=entry.id,
        time=entry.local_time.isoformat(timespec="milliseconds"),
        source=entry.source,
        **line_record(entry.line),
        latitude=latitude,
        longitude=longitude,
    )


def write_table(entries: Iterable[Entry], out: TextIO) -> None:
    row = "{:>7}  {:19}  {:6}  {:>5}  {}\n"
    for index, entry in enumerate(entries):
        if index == 0:
            out.write(row.format("id", "time", "script", "score", "source: text"))
        line = entry.line
        what = printable(f"{entry.source}: {line.text}" if line.text else entry.source)
        out.write(row.format(entry.id, f"{entry.local_time:%F %T}", line.script, f"{line.score:.2f}", what))


def write_csv(entries: Iterable[Entry], out: TextIO) -> None:
    writer = csv.DictWriter(out, CSV_COLUMNS)
    writer.writeheader()
    for entry in entries:
        record = entry_record(entry)
        record |= zip(
            CSV_COLUMNS[-8:], (value for corner in record.pop("quad") for value in corner), strict=True
        )
        record |= {name: spreadsheet_cell(record[name]) for name in ("source", "text") if name in record}
        writer.writerow(record)


def write_jsonl(entries: Iterable[Entry], out: TextIO) -> None:
    for entry in entries:
        out.write(json.dumps({"version": VERSION} | entry_record(entry), ensure_ascii=False) + "\n")


def write_geojson(entries: Iterable[Entry], out: TextIO) -> None:
    """RFC 7946: longitude comes first, and a feature with no position has a null geometry."""
    out.write(f'{{"type": "FeatureCollection", "version": {VERSION}, "features": [')
    count = unplaced = 0
    for count, entry in enumerate(entries, 1):
        record, point = entry_record(entry), None
        if entry.position:
            point = {"type": "Point", "coordinates": [record.pop("longitude"), record.pop("latitude")]}
        else:
            unplaced += 1
        feature = {"type": "Feature", "id": record.pop("id"), "geometry": point, "properties": record}
        out.write(("\n" if count == 1 else ",\n") + json.dumps(feature, ensure_ascii=False))
    out.write("\n]}\n")
    if unplaced:
        log.warning("%d of %d sightings have no position, so a map will not show them", unplaced, count)
