"""The journal's lines, signs, photos and events, as they are read back."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from itertools import groupby

from ..result import Line, as_quad
from ..scripts import Script
from ..sightings import Event
from ..text import fold

NO_QUAD = as_quad([0] * 8)
# A stored time may be any number. Python cannot give a zone to a time within a day of year 1 or 10000.
EARLIEST = datetime(1, 1, 3, tzinfo=UTC).timestamp()
LATEST = datetime(9999, 12, 29, tzinfo=UTC).timestamp()


def local_time(time: float, utc_offset: int | None) -> datetime:
    """What the clock showed where it was seen. Without an offset, what this device's would have shown."""
    time = min(max(time, EARLIEST), LATEST)
    if utc_offset is None:
        return datetime.fromtimestamp(time, UTC).astimezone()
    return datetime.fromtimestamp(time, timezone(timedelta(0, utc_offset)))


def language_tag(word: str) -> str:
    """Return a language as a journal names it, or raise a `ValueError`."""
    if not re.fullmatch("[a-z]{2,3}", tag := fold(word)) or tag in ("kr", "jp", "cn"):
        raise ValueError(f"{word!r} is no language tag; write one such as ko, ja, zh or en")
    return tag


@dataclass(frozen=True, slots=True)
class Entry:
    """One line of a photo, or one track of a camera."""

    id: int
    """Rises in the order of saving, whatever the clock did, and is never reused."""
    time: float
    """Unix time by the clock of the camera or the device, which may have been wrong."""
    source: str
    line: Line
    """With its corrections. A corrected text has a `text_score` of 1."""
    position: tuple[float, float] | None = None
    """Latitude and longitude in degrees."""
    crop: bytes | None = None
    """The straightened line as a JPEG file, if it was asked for."""
    utc_offset: int | None = None
    original: Line | None = None
    """The line as it was read, if it has been corrected since."""
    sign_id: int | None = None
    photo_id: int | None = None
    page: int | None = None
    line_number: int | None = None
    sign_number: int | None = None
    """Both count from 1 within a photo."""
    previous_text: str | None = None
    row_texts: tuple[str, ...] = ()
    video_time: float | None = None
    row: int | None = None
    """Counts from 1 within its sign in a photo. A line with none is a row of its own."""

    @property
    def is_added(self) -> bool:
        """Whether a person added the line. It then has no crop, and `NO_QUAD`."""
        return self.line.quad == NO_QUAD

    @property
    def as_read(self) -> Line:
        return self.original or self.line

    @property
    def is_reworded(self) -> bool:
        """Whether a person changed the text, and not only the script or the language."""
        return self.line.text != self.as_read.text

    @property
    def shows_its_script(self) -> bool:
        """A text that is mostly rubbish is no sign of a script, unless a person has corrected it."""
        line = self.line
        if self.is_reworded:
            return bool(line.text)
        is_unread = line.text is None or line.script == Script.OTHER
        return is_unread or self.original is not None or (bool(line.text) and not line.is_doubtful)

    @property
    def local_time(self) -> datetime:
        return local_time(self.time, self.utc_offset)


@dataclass(frozen=True, slots=True)
class SignEntry:
    """One sign, however often it was seen."""

    id: int
    entries: tuple[Entry, ...]
    """Row by row, the lines of the sighting with the most text that is sure, and any edited in others."""
    sightings: int
    first_seen: datetime
    last_seen: datetime
    sources: tuple[str, ...]
    """The first few files or cameras that saw it."""
    meaning: dict[str, str] | None = field(default=None, hash=False)
    """The whole sign by language tag, unless its lines have been edited."""

    @property
    def rows(self) -> tuple[tuple[Entry, ...], ...]:
        return tuple(tuple(row) for _, row in groupby(self.entries, lambda entry: entry.row or -entry.id))

    @property
    def scripts(self) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(str(entry.line.script) for entry in self.entries if entry.shows_its_script)
        )

    @property
    def languages(self) -> tuple[str, ...]:
        """Where a line's language is not known, as for Latin letters, its script stands in."""
        lines = (entry.line for entry in self.entries if entry.shows_its_script)
        return tuple(dict.fromkeys(line.language or str(line.script) for line in lines))

    @property
    def position(self) -> tuple[float, float] | None:
        return self.entries[0].position


@dataclass(frozen=True, slots=True)
class PhotoEntry:
    id: int
    source: str
    page: int | None
    local_time: datetime
    position: tuple[float, float] | None
    signs: int
    lines: int
    digest: str | None
    """None if its file is not known."""


@dataclass(frozen=True, slots=True)
class EventEntry:
    id: int
    """Rises in the order of saving, apart from the ids of lines."""
    event: Event
    local_time: datetime
