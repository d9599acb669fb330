"""What a journal can be listed by: lines, signs, photos, or the scripts that occur together.

Each listing turns its items into plain records, and says how they look in a spreadsheet and in a terminal.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from ..formats.records import line_record, present
from ..formats.spreadsheet import CORNERS, SIGN_COLUMNS
from ..scripts import Script
from .entry import Entry, PhotoEntry, SignEntry
from .query import read_entries, read_photos, read_signs

Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Listing:
    noun: str
    records: Callable[..., Iterable[Record]]
    """Takes a journal's path and the conditions of `read_entries`."""
    columns: tuple[str, ...]
    """Of a CSV file."""
    layout: str
    headings: tuple[str, ...]
    cells: Callable[[Record], tuple[object, ...]]
    """These three make a table. Text comes last, so its double-width characters push nothing out of line."""


def entry_record(entry: Entry) -> Record:
    original = entry.original
    return present(
        id=entry.id,
        time=_time(entry.local_time),
        source=entry.source,
        page=entry.page,
        line=entry.line_number,
        sign=entry.sign_number,
        **line_record(entry.line),
        **_degrees(entry.position),
        sign_id=entry.sign_id,
        photo_id=entry.photo_id,
        original_text=original and original.text,
        original_script=original and str(original.script),
        previous_text=entry.previous_text,
        row_texts=list(entry.row_texts) or None,
        video_time=None if entry.video_time is None else round(entry.video_time, 3),
    )


def sign_record(sign: SignEntry) -> Record:
    return present(
        id=sign.id,
        text=" / ".join(entry.line.text for entry in sign.entries if entry.line.text),
        scripts=list(sign.scripts),
        sightings=sign.sightings,
        first_seen=_time(sign.first_seen),
        last_seen=_time(sign.last_seen),
        **_degrees(sign.position),
        sources=list(sign.sources),
        line_ids=[entry.id for entry in sign.entries],
    )


def photo_record(photo: PhotoEntry) -> Record:
    return present(
        id=photo.id,
        time=_time(photo.local_time),
        source=photo.source,
        page=photo.page,
        signs=photo.signs,
        lines=photo.lines,
        **_degrees(photo.position),
        sha256=photo.digest,
    )


def combination_of(sign: SignEntry) -> tuple[str, ...]:
    """A sign's scripts, in one order. Digits go with any script, so they count only where they are alone."""
    return tuple(sorted(set(sign.scripts) - {Script.DIGIT})) or sign.scripts


def combination_records(signs: Iterable[SignEntry]) -> Iterator[Record]:
    counts = Counter(map(combination_of, signs))
    for scripts, count in counts.most_common():
        yield {"scripts": list(scripts), "signs": count, "share": round(count / counts.total(), 3)}


def _time(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds")


def _degrees(position: tuple[float, float] | None) -> dict[str, float]:
    # Seven decimals of a degree are a centimetre.
    return {"latitude": round(position[0], 7), "longitude": round(position[1], 7)} if position else {}


def _clock(time: str) -> str:
    return time[:19].replace("T", " ")


def _title(record: Record) -> str:
    page = f", page {record['page']}" if "page" in record else ""
    moment = f" at {record['video_time']:.1f} s" if "video_time" in record else ""
    return f"{record['source']}{page}{moment}"


def _line_cells(record: Record) -> tuple[object, ...]:
    what = f"{_title(record)}: {record['text']}" if record.get("text") else _title(record)
    if "previous_text" in record:
        row = f", beside {' '.join(record['row_texts'])}" if "row_texts" in record else ""
        what += f" (was {record['previous_text']}{row})"
    return record["id"], _clock(record["time"]), record["script"], f"{record['score']:.2f}", what


LISTINGS = {
    "line": Listing(
        "lines",
        lambda path, **conditions: map(entry_record, read_entries(path, **conditions)),
        (
            *("id", "time", "source", "script", "text", "score", "text_score", "vertical", "track"),
            *("latitude", "longitude", *CORNERS, "page", "line", *SIGN_COLUMNS, "sign_id", "photo_id"),
            *("previous_text", "row_texts", "video_time", "original_text", "original_script", "delete"),
            "exported",
        ),
        "{:>7}  {:19}  {:6}  {:>5}  {}",
        ("id", "time", "script", "score", "source: text"),
        _line_cells,
    ),
    "sign": Listing(
        "signs",
        lambda path, **conditions: map(sign_record, read_signs(path, **conditions)),
        (
            "id",
            "text",
            "scripts",
            "sightings",
            "first_seen",
            "last_seen",
            "latitude",
            "longitude",
            "sources",
            "line_ids",
        ),
        "{:>7}  {:19}  {:>9}  {:22}  {}",
        ("id", "first seen", "sightings", "scripts", "text"),
        lambda sign: (
            sign["id"],
            _clock(sign["first_seen"]),
            sign["sightings"],
            " ".join(sign["scripts"]),
            sign["text"],
        ),
    ),
    "photo": Listing(
        "photos",
        lambda path, **conditions: map(photo_record, read_photos(path, **conditions)),
        ("id", "time", "source", "page", "signs", "lines", "latitude", "longitude", "sha256"),
        "{:>7}  {:19}  {:>5}  {:>5}  {}",
        ("id", "time", "signs", "lines", "source"),
        lambda photo: (photo["id"], _clock(photo["time"]), photo["signs"], photo["lines"], _title(photo)),
    ),
    "scripts": Listing(
        "signs",
        lambda path, **conditions: combination_records(read_signs(path, **conditions)),
        ("scripts", "signs", "share"),
        "{:>7}  {:>5}  {}",
        ("signs", "share", "scripts"),
        lambda row: (row["signs"], f"{row['share']:.0%}", " + ".join(row["scripts"])),
    ),
}
