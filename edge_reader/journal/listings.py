"""What a journal can be listed by: lines, signs, photos, events, scripts or languages.

Each listing turns its items into plain records, and says how they look in a spreadsheet and in a terminal.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from ..formats.events import event_record
from ..formats.records import line_record, present
from ..formats.spreadsheet import CORNERS, MEANINGS, SIGN_COLUMNS, joined
from ..scripts import Script
from .entry import Entry, EventEntry, PhotoEntry, SignEntry
from .query import read_entries, read_events, read_photos, read_signs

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
    editable: tuple[str, ...] = ()
    """The columns whose changes an import takes."""


def entry_record(entry: Entry) -> Record:
    original = entry.original
    return present(
        id=entry.id,
        time=_time(entry.local_time),
        source=entry.source,
        page=entry.page,
        line=entry.line_number,
        sign=entry.sign_number,
        row=entry.row,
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
        rows=[texts for row in sign.rows if (texts := [entry.line.text for entry in row if entry.line.text])],
        meaning=sign.meaning,
        scripts=list(sign.scripts),
        languages=list(sign.languages),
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


def logged_event_record(entry: EventEntry) -> Record:
    return (
        {"id": entry.id}
        | event_record(entry.event)
        | {"time": _time(entry.local_time), "summary": entry.event.summary}
    )


def combination_of(names: tuple[str, ...]) -> tuple[str, ...]:
    """Return a sign's scripts or languages in one order. Digits go with any, so they count only alone."""
    return tuple(sorted(set(names) - {Script.DIGIT})) or names


def _combinations(what: str) -> Listing:
    """List the `scripts` or the `languages` that occur together. A sign that shows none is not counted."""

    def records(path: Path, **conditions: Any) -> Iterator[Record]:
        shown = (getattr(sign, what) for sign in read_signs(path, **conditions))
        counts = Counter(map(combination_of, filter(None, shown)))
        for names, count in counts.most_common():
            yield {what: list(names), "signs": count, "share": round(count / counts.total(), 3)}

    return Listing(
        "signs",
        records,
        (what, "signs", "share"),
        "{:>7}  {:>5}  {}",
        ("signs", "share", what),
        lambda row: (row["signs"], f"{row['share']:.0%}", " + ".join(row[what])),
    )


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


def _event_cells(record: Record) -> tuple[object, ...]:
    return record["id"], _clock(record["time"]), record["kind"], f"{_title(record)}: {record['summary']}"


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
        ("text", "script", "language", "sign_id", "delete"),
    ),
    "sign": Listing(
        "signs",
        lambda path, **conditions: map(sign_record, read_signs(path, **conditions)),
        (
            *("id", "text", "scripts", "sightings", "first_seen", "last_seen", "latitude", "longitude"),
            *("sources", "line_ids", "languages", "rows", *MEANINGS),
        ),
        "{:>7}  {:19}  {:>9}  {:22}  {}",
        ("id", "first seen", "sightings", "scripts", "text"),
        lambda sign: (
            sign["id"],
            _clock(sign["first_seen"]),
            sign["sightings"],
            " ".join(sign["scripts"]),
            joined(sign["rows"]),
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
    "event": Listing(
        "events",
        lambda path, **conditions: map(logged_event_record, read_events(path, **conditions)),
        ("id", "time", "source", "kind", "row", "previous_row", "text", "language", *MEANINGS, "video_time"),
        "{:>7}  {:19}  {:7}  {}",
        ("id", "time", "kind", "source: text"),
        _event_cells,
    ),
    "scripts": _combinations("scripts"),
    "languages": _combinations("languages"),
}
