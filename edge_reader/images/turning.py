"""How a picture's stored pixels are turned to stand upright."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numpy as np

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


class Turn(NamedTuple):
    """`swap` exchanges the axes, and then `flip` is applied as `cv2.flip` counts."""

    swap: bool = False
    flip: int | None = None

    def size(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self.swap else (width, height)

    def stored_box(self, box: Box, width: int, height: int) -> Box:
        """Where a box of an upright picture of this size is stored."""
        left, top, right, bottom = box
        if self.flip in (1, -1):
            left, right = width - right, width - left
        if self.flip in (0, -1):
            top, bottom = height - bottom, height - top
        return (top, left, bottom, right) if self.swap else (left, top, right, bottom)

    def upright(self, stored: np.ndarray) -> np.ndarray:
        """A view, with no copy."""
        return self._flipped(stored.swapaxes(0, 1) if self.swap else stored)

    def stored(self, upright: np.ndarray) -> np.ndarray:
        """A view, with no copy."""
        return self._flipped(upright).swapaxes(0, 1) if self.swap else self._flipped(upright)

    def paste(self, stored: np.ndarray, upright: np.ndarray, left: int, top: int) -> None:
        """Turn a piece of a picture, whose corner is stored at `left` and `top`, into the upright whole."""
        place = self.stored(upright)[top : top + stored.shape[0], left : left + stored.shape[1]]
        # OpenCV turns pixels far quicker than NumPy copies a turned view.
        pixels = cv2.transpose(stored) if self.swap else stored
        self.upright(place)[:] = pixels if self.flip is None else cv2.flip(pixels, self.flip)

    def _flipped(self, pixels: np.ndarray) -> np.ndarray:
        return pixels[:: -1 if self.flip in (0, -1) else 1, :: -1 if self.flip in (1, -1) else 1]
