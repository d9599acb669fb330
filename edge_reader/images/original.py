"""The full-size pixels of a JPEG that was first decoded at half the size."""

from __future__ import annotations

import cv2
import numpy as np
from PIL import Image

from .files import open_image
from .pixels import to_pixels


class Original:
    """It is decoded when a part is first asked for, and only that part is ever converted and turned.

    Only its brightness is decoded, in 60% of the time and a quarter of the memory. (A CMYK file has
    to be decoded whole.) Cameras store colour at half the size, so that comes from `small`, the upright
    picture of the first decoding.

    `factor` is a power of two by which the decoder divides each side, and `size` the (width, height) that
    this gives once it is upright. `swap` and `flip` are as for `to_pixels`.
    """

    def __init__(
        self, jpeg: bytes, small: np.ndarray, factor: int, size: tuple[int, int], swap: bool, flip: int | None
    ) -> None:
        self._jpeg, self._small, self._factor, self.size = jpeg, small, factor, size
        self._swap, self._flip = swap, flip
        self._image: Image.Image | None = None

    def cut(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        brightness = self.brightness(left, top, right, bottom)
        if self._small.ndim == 2:
            return brightness
        coarse = self._small[top // 2 : bottom // 2 + 1, left // 2 : right // 2 + 1]
        colour = cv2.resize(cv2.cvtColor(coarse, cv2.COLOR_BGR2YCrCb), None, fx=2, fy=2)
        colour = colour[top % 2 :, left % 2 :][: bottom - top, : right - left]
        return cv2.cvtColor(cv2.insertChannel(brightness, colour, 0), cv2.COLOR_YCrCb2BGR)

    def brightness(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        width, height = self.size
        if self._flip in (1, -1):
            left, right = width - right, width - left
        if self._flip in (0, -1):
            top, bottom = height - bottom, height - top
        box = (top, left, bottom, right) if self._swap else (left, top, right, bottom)
        pixels = to_pixels(self._decoded(), 1, self._swap, self._flip, box)
        return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)  # CMYK has no draft.

    def _decoded(self) -> Image.Image:
        # Not a cached_property: in Python 3.11 all pictures would share its lock, even across a fork.
        if self._image is None:
            with open_image(self._jpeg) as image:
                image.draft("L", (image.width // self._factor, image.height // self._factor))
                image.load()
                self._image = image
        return self._image
