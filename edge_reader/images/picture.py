"""A decoded picture."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, slots=True)
class Picture:
    pixels: np.ndarray
    """BGR or grey uint8, upright. A large file may have been decoded at a reduced size."""
    width: int
    height: int
    """The full size, as a viewer shows it."""
    position: tuple[float, float] | None = None
    """Latitude and longitude in degrees, where the file has them."""
    taken: float | None = None
    """Seconds since the Unix epoch, where the file says when it was taken."""
    page: int | None = None
    """From 1, in a file of several pages."""
    utc_offset: int | None = None
    """The seconds by which the camera's clock was ahead of UTC, where `taken` is known."""
