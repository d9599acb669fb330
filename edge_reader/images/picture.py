"""A decoded picture."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..result import Point
from .original import Original

FINE_PRINT = 22
"""A line that is lower than this many of a picture's decoded pixels gains from the original's."""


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
    original: Original | None = field(default=None, repr=False)
    """Finer pixels, for the windows and lines that need them."""

    @property
    def scale(self) -> float:
        """Decoded pixels across one of the full size."""
        return self.pixels.shape[1] / self.width

    @property
    def finest_scale(self) -> float:
        return self.original.size[0] / self.width if self.original else self.scale

    def is_fine_print(self, line_height: float) -> bool:
        """Whether a line so high, in full-size pixels, should be looked at in the original."""
        return self.original is not None and line_height * self.scale < FINE_PRINT

    def cut(self, box: np.ndarray, is_fine: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The pixels that a box touches, and the box that they fill exactly. They are never none.

        A box is its top-left and its bottom-right corner, (2, 2), in full-size pixels.
        """
        original = self.original if is_fine else None
        size = np.array(original.size if original else self.pixels.shape[1::-1])
        scale = size / (self.width, self.height)
        start = np.floor(box[0] * scale).clip(0, size - 1)
        exact = np.array([start, np.ceil(box[1] * scale).clip(start + 1, size)], int)
        left, top, right, bottom = exact.ravel().tolist()
        pixels = original.cut(left, top, right, bottom) if original else self.pixels[top:bottom, left:right]
        return pixels, exact / scale

    def fine_brightness(self, box: np.ndarray) -> np.ndarray | None:
        """The original's brightness in a box that `cut` gave, if there is an original."""
        if not self.original:
            return None
        exact = np.rint(box * self.original.size / (self.width, self.height)).astype(int)
        return self.original.brightness(*exact.ravel().tolist())

    def showing(self, box: Sequence[float], line_height: float) -> tuple[np.ndarray, Point, Point]:
        """The best pixels for a line and its surroundings, with their origin and their scale along each axis.

        `box` is the line's left, top, right and bottom. It and the origin are in full-size pixels.
        """
        if not self.is_fine_print(line_height):
            return self.pixels, (0, 0), (self.scale, len(self.pixels) / self.height)
        reach = np.array([[-2], [2]]) * line_height
        pixels, exact = self.cut(np.reshape(box, (2, 2)) + reach, is_fine=True)
        (left, top), (right, bottom) = exact.tolist()
        return pixels, (left, top), (pixels.shape[1] / (right - left), len(pixels) / (bottom - top))
