"""The full-size pixels of a JPEG that was first decoded smaller."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from PIL import Image

from .files import open_image
from .pixels import to_pixels


class Original:
    """It is decoded when a part is first asked for, and only that part is ever converted and turned.

    `factor` is a power of two by which the decoder divides each side, and `size` the (width, height) that
    this gives once it is upright. `swap` and `flip` are as for `to_pixels`.
    """

    def __init__(self, jpeg: bytes, factor: int, size: tuple[int, int], swap: bool, flip: int | None) -> None:
        self._jpeg, self._factor, self.size, self._swap, self._flip = jpeg, factor, size, swap, flip

    def cut(self, left: int, top: int, right: int, bottom: int) -> np.ndarray:
        width, height = self.size
        if self._flip in (1, -1):
            left, right = width - right, width - left
        if self._flip in (0, -1):
            top, bottom = height - bottom, height - top
        box = (top, left, bottom, right) if self._swap else (left, top, right, bottom)
        return to_pixels(self._image.crop(box), 1, self._swap, self._flip)

    @cached_property
    def _image(self) -> Image.Image:
        with open_image(self._jpeg) as image:
            image.draft(None, (image.width // self._factor, image.height // self._factor))
            image.load()
            return image
