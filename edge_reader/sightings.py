"""What the frame loop reports and the journal keeps: lines that were seen, and events on a board."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from .result import Line


@dataclass(frozen=True, slots=True)
class Sighting:
    """One for each track of a camera, or for each line of a photo."""

    source: str
    """The camera or the file. Never holds a password."""
    time: float
    """When the line was first seen, in seconds since the Unix epoch."""
    line: Line
    crop: np.ndarray | None = field(compare=False, repr=False)
    """The line straightened, as BGR or grey uint8."""
    position: tuple[float, float] | None = None
    """Latitude and longitude in degrees."""
    previous_text: str | None = None
    """What stood in this place before, when the text changed in place."""
    row_texts: tuple[str, ...] = ()
    """The other texts of its row, in reading order."""
    video_time: float | None = None
    """Seconds from the start of a video file."""


class EventKind(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    CHANGED = "changed"
    MESSAGE = "message"


@dataclass(frozen=True, slots=True)
class Event:
    """A row came, went or changed, or a message scrolled through a window."""

    source: str
    """The camera or the file. Never holds a password."""
    time: float
    """When it happened, in seconds since the Unix epoch."""
    kind: EventKind
    row: tuple[str, ...] = ()
    """The texts of the row's cells, in reading order. A message has none."""
    previous_row: tuple[str, ...] = ()
    """What a changed row said before."""
    text: str | None = None
    """The whole of a message."""
    language: str | None = None
    """Of a message: `ko`, `ja` or `zh`, where its text shows which."""
    meaning: dict[str, str] | None = field(default=None, hash=False)
    """The whole message in each language that the glossaries know, by language tag."""
    video_time: float | None = None
    """Seconds from the start of a video file."""
    glosses: tuple[str, ...] = ()
    """The English of each word of a message that has any, in order. A journal does not keep them."""

    @property
    def summary(self) -> str:
        """One line for people to read, without the kind. It holds the sign's text as it was read."""
        meaning = (self.meaning or {}).get("en") or " · ".join(self.glosses)
        aside = f"was {' | '.join(self.previous_row)}" if self.previous_row else meaning
        said = self.text or " | ".join(self.row)
        return f"{said} ({aside})" if aside else said
