"""A photo and its lines, on their way into a journal."""

from __future__ import annotations

import time
from dataclasses import dataclass, field

from ..images import Picture
from ..images.crops import straighten
from ..result import Result
from ..sightings import Sighting


@dataclass(frozen=True, slots=True)
class Photo:
    digest: str | None
    """The SHA-256 of its file. A photo without one is known again by its source and time."""
    source: str
    time: float
    """When it was taken, or else when it was read, as Unix time."""
    utc_offset: int | None = None
    """The seconds by which the camera's clock was ahead of UTC. None where the file has no time."""
    position: tuple[float, float] | None = None
    page: int | None = None
    sightings: tuple[Sighting, ...] = ()
    """One for each line, in reading order."""
    signs: tuple[tuple[int, ...], ...] = ()
    """The lines of each sign, as indices into `sightings`."""
    rows: tuple[tuple[int, ...], ...] = ()
    """The rows of all those signs, each from left to right. A line that is in none is a row of its own."""
    meanings: tuple[dict[str, str] | None, ...] = field(default=(), hash=False)
    """The meaning of each sign."""

    @classmethod
    def of(cls, picture: Picture, result: Result, source: str, digest: str | None = None) -> Photo:
        seen, position = time.time() if picture.taken is None else picture.taken, picture.position
        sightings = (
            Sighting(source, seen, line, straighten(picture, line), position) for line in result.lines
        )
        signs = tuple(sign.lines for sign in result.signs) or tuple(zip(range(len(result.lines))))
        about = digest, source, seen, picture.utc_offset, position, picture.page
        rows = tuple(row for sign in result.signs for row in sign.rows)
        return cls(*about, tuple(sightings), signs, rows, tuple(sign.meaning for sign in result.signs))
