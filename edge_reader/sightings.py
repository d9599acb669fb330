"""A line that was seen somewhere: what the frame loop reports, and what the journal keeps."""

from __future__ import annotations

from dataclasses import dataclass, field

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
