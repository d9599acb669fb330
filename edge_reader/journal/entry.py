"""The journal's lines, signs and photos, as they are read back."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone

from ..result import Line

# Format 1 took any date from a photo. Python cannot give a zone to a time within a day of year 1 or 10000.
EARLIEST = datetime(1, 1, 3, tzinfo=UTC).timestamp()
LATEST = datetime(9999, 12, 29, tzinfo=UTC).timestamp()


def local_time(time: float, utc_offset: int | None) -> datetime:
    """What the clock showed where it was seen. Without an offset, what this device's would have shown."""
    zone = None if utc_offset is None else timezone(timedelta(seconds=utc_offset))
    return datetime.fromtimestamp(min(max(time, EARLIEST), LATEST), UTC).astimezone(zone)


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

    @property
    def local_time(self) -> datetime:
        return local_time(self.time, self.utc_offset)


@dataclass(frozen=True, slots=True)
class SignEntry:
    """One sign, however often it was seen."""

    id: int
    entries: tuple[Entry, ...]
    """The lines of its best sighting: a corrected one, or else the one with the most text that is sure."""
    sightings: int
    first_seen: datetime
    last_seen: datetime
    sources: tuple[str, ...]
    """The first few files or cameras that saw it."""

    @property
    def scripts(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(str(entry.line.script) for entry in self.entries))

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
    """None for a photo from a journal of format 1."""
