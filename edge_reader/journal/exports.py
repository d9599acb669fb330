"""A listing as a table, CSV, JSON lines or GeoJSON. Each is written a row at a time, so memory stays flat."""

from __future__ import annotations

import csv
import json
import logging
from collections.abc import Iterable
from typing import TextIO

from ..formats.spreadsheet import cells_of
from ..formats.text import printable
from .listings import Listing, Record

log = logging.getLogger(__name__)

VERSION = 1


def write_table(listing: Listing, records: Iterable[Record], out: TextIO) -> None:
    for index, record in enumerate(records):
        if index == 0:
            out.write(listing.layout.format(*listing.headings) + "\n")
        out.write(printable(listing.layout.format(*listing.cells(record))).rstrip() + "\n")


def write_csv(listing: Listing, records: Iterable[Record], out: TextIO) -> None:
    writer = csv.writer(out)
    writer.writerow(listing.columns)
    writer.writerows(map(row.get, listing.columns) for row in map(cells_of, records))


def write_jsonl(_: Listing, records: Iterable[Record], out: TextIO) -> None:
    for record in records:
        out.write(json.dumps({"version": VERSION} | record, ensure_ascii=False) + "\n")


def write_geojson(listing: Listing, records: Iterable[Record], out: TextIO) -> None:
    """RFC 7946: longitude comes first, and a feature with no position has a null geometry."""
    out.write(f'{{"type": "FeatureCollection", "version": {VERSION}, "features": [')
    count = unplaced = 0
    for count, record in enumerate(records, 1):
        point = None
        if "latitude" in record:
            point = {"type": "Point", "coordinates": [record.pop("longitude"), record.pop("latitude")]}
        else:
            unplaced += 1
        feature = {"type": "Feature", "id": record.pop("id"), "geometry": point, "properties": record}
        out.write(("\n" if count == 1 else ",\n") + json.dumps(feature, ensure_ascii=False))
    out.write("\n]}\n")
    if unplaced:
        log.warning(
            "%d of %d %s have no position, so a map will not show them", unplaced, count, listing.noun
        )


WRITERS = {"table": write_table, "csv": write_csv, "jsonl": write_jsonl, "geojson": write_geojson}
