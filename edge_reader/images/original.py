"""The full-size pixels of a JPEG that was first decoded at half the size."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from PIL import Image

from .files import open_image
from .pixels import to_pixels


def decode_brightness(jpeg: bytes, factor: int) -> Image.Image:
    """That takes 60% of the time and a quarter of the memory. A CMYK file has to be decoded whole.

    `factor` is a power of two by which the decoder divides each side.
    """
    with open_image(jpeg) as image:
        image.draft("L", (image.width // factor, image.height // factor))
        image.load()
        return image


@dataclass(frozen=True, slots=True, eq=False)
class Original:
    """Only the parts that are asked for are ever converted and turned."""

    decoded: Callable[[], Image.Image]
    """Gives the result of `decode_brightness`, and works it out only once."""
    small: np.ndarray
    """The first decoding, upright. It gives the colour, which cameras store at half the size."""
    size: tuple[int, int]
    """The width and height, once it is upright."""
    swap: bool
    flip: int | None
    """These two are as for `to_pixels`."""

    def cut(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        brightness = self.brightness(left, top, right, bottom)
        if self.small.ndim == 2:
            return brightness
        coarse = self.small[top // 2 : bottom // 2 + 1, left // 2 : right // 2 + 1]
        colour = cv2.resize(cv2.cvtColor(coarse, cv2.COLOR_BGR2YCrCb), None, fx=2, fy=2)
        colour = colour[top % 2 :, left % 2 :][: bottom - top, : right - left]
        return cv2.cvtColor(cv2.insertChannel(brightness, colour, 0), cv2.COLOR_YCrCb2BGR)

    def brightness(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        width, height = self.size
        if self.flip in (1, -1):
            left, right = width - right, width - left
        if self.flip in (0, -1):
            top, bottom = height - bottom, height - top
        box = (top, left, bottom, right) if self.swap else (left, top, right, bottom)
        pixels = to_pixels(self.decoded(), 1, self.swap, self.flip, box)
        return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)  # CMYK has no draft.
