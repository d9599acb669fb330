"""One row of the journal, as it is read back."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime

from ..result import Line


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    """Rises in the order of saving, whatever the clock did, and is never reused."""
    time: float
    """Unix time by the device's clock, which may have been wrong."""
    source: str
    line: Line
    position: tuple[float, float] | None = None
    """Latitude and longitude in degrees."""
    crop: bytes | None = None
    """The straightened line as a JPEG file, if it was asked for."""

    @property
    def local_time(self) -> datetime:
        return datetime.fromtimestamp(self.time, UTC).astimezone()
