"""Brings a picture to its working size, as a pyramid of brightness and colour planes."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ._planes import PLANES, Planes

LUMA, RED, BLUE = PLANES
LEVELS = 5
SMALLEST_LEVEL = 8  # pixels on the shorter side
MOST_DETAIL = 3
TILE_ASPECT = 2.0
MOST_TILES = 32


@dataclass(frozen=True, slots=True)
class Pyramid:
    """Each level is half the size of the one before: a pixel of level k is 2**k pixels of level 0 wide."""

    levels: list[tuple[np.ndarray, ...]]
    """The uint8 planes LUMA, RED (Cr) and BLUE (Cb) of each level. Level 0 has LUMA alone."""
    detail: np.ndarray
    """Brightness at up to MOST_DETAIL times the size of level 0, where the picture has that much."""
    source: np.ndarray
    """BGR or grey, at the size of `detail`."""

    @property
    def planes(self) -> Planes:
        return Planes(self.levels, self.detail)

    @property
    def size(self) -> tuple[int, int]:
        height, width = self.levels[0][LUMA].shape
        return width, height

    @property
    def colour(self) -> np.ndarray:
        """Level 0 as BGR or grey."""
        return shrink(self.source, self.size)


def count_tiles(width: int, height: int) -> float:
    return min(max(width / height / TILE_ASPECT, height / width / TILE_ASPECT, 1), MOST_TILES)


def working_size(width: int, height: int, area: float) -> tuple[int, int]:
    """The size at which to look at a picture, given `area` pixels for each tile of it.

    An ordinary photo is one tile. A strip or a long screenshot is a row of tiles, each TILE_ASPECT times as
    long as it is wide, so that its text is not shrunk away. A picture is never enlarged.
    """
    scale = min(math.sqrt(count_tiles(width, height) * area / (width * height)), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def halve(pixels: np.ndarray) -> np.ndarray:
    height, width = (side // 2 for side in pixels.shape[:2])
    return cv2.resize(pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def shrink(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resize without aliasing. OpenCV's area filter is quick only for a factor of two."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = halve(pixels)
    return pixels if pixels.shape[1::-1] == size else cv2.resize(pixels, size)


def build_pyramid(pixels: np.ndarray, size: tuple[int, int]) -> Pyramid:
    """`pixels` is BGR or grey uint8, and `size` the (width, height) of level 0."""
    while pixels.shape[1] >= MOST_DETAIL * size[0] and pixels.shape[0] >= MOST_DETAIL * size[1]:
        pixels = halve(pixels)
    is_grey = pixels.ndim == 2
    detail = np.ascontiguousarray(pixels) if is_grey else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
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
    return Pyramid(levels, detail, pixels)
