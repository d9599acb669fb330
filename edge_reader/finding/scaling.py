"""Brings a picture to its working size, as a pyramid of brightness and colour planes."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from ..images.sizes import halve, shrink
from ._planes import PLANES, Planes

LUMA, RED, BLUE = PLANES
LEVELS = 5
SMALLEST_LEVEL = 8  # pixels on the shorter side
MOST_DETAIL = 3


@dataclass(frozen=True)
class Pyramid:
    """Each level is half the size of the one before: a pixel of level k is 2**k pixels of level 0 wide."""

    levels: list[tuple[np.ndarray, ...]]
    """The uint8 planes LUMA, RED (Cr) and BLUE (Cb) of each level. Level 0 has LUMA alone."""
    detail: np.ndarray
    """Brightness at up to MOST_DETAIL times the size of level 0, where the picture has that much."""
    source: np.ndarray
    """BGR or grey, at the size of `detail` or at half of that."""
    planes: Planes
    """`levels` and `detail`, as the kernels take them."""

    @property
    def size(self) -> tuple[int, int]:
        height, width = self.levels[0][LUMA].shape
        return width, height

    @property
    def colour(self) -> np.ndarray:
        """Level 0 as BGR or grey."""
        return shrink(self.source, self.size)


def build_pyramid(pixels: np.ndarray, size: tuple[int, int], brightness: np.ndarray | None = None) -> Pyramid:
    """`pixels` is BGR or grey uint8, and `size` the (width, height) of level 0.

    `brightness` shows the same more finely. `pixels` then give only the colour.
    """
    pixels, is_grey = _near(pixels, size), pixels.ndim == 2
    if brightness is None:
        brightness = pixels if is_grey else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    detail = np.ascontiguousarray(_near(brightness, size))
    levels: list[tuple[np.ndarray, ...]] = [(shrink(detail, size),)]
    while len(levels) < LEVELS and min(levels[-1][LUMA].shape) >= 2 * SMALLEST_LEVEL:
        planes = tuple(map(halve, levels[-1]))
        if len(planes) == 1 and is_grey:
            planes += (np.full_like(planes[LUMA], 128),) * 2
        elif len(planes) == 1:
            # Cameras and JPEG keep colour coarse, so it needs no filter against aliasing.
            colour = cv2.cvtColor(cv2.resize(pixels, planes[LUMA].shape[::-1]), cv2.COLOR_BGR2YCrCb)
            planes += tuple(cv2.split(colour)[RED:])
        levels.append(planes)
    return Pyramid(levels, detail, pixels, Planes(levels, detail))


def _near(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Halved until they have less than MOST_DETAIL times that size."""
    while pixels.shape[1] >= MOST_DETAIL * size[0] and pixels.shape[0] >= MOST_DETAIL * size[1]:
        pixels = halve(pixels)
    return pixels
