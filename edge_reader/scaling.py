"""Brings a picture to its working size, as a pyramid of brightness and colour planes."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from ._planes import Planes

LUMA, RED, BLUE = range(3)
LEVELS = 5
SMALLEST_LEVEL = 8  # pixels on the shorter side
TILE_ASPECT = 2.0
MOST_TILES = 32


@dataclass(frozen=True, slots=True)
class Pyramid:
    """Each level is half the size of the one before: a pixel of level k is 2**k pixels of level 0 wide."""

    levels: list[tuple[np.ndarray, ...]]
    """The uint8 planes LUMA, RED (Cr) and BLUE (Cb) of each level. Level 0 has LUMA alone."""
    colour: np.ndarray
    """Level 0 as it came: BGR, or grey."""

    @property
    def planes(self) -> Planes:
        return Planes(self.levels)

    @property
    def size(self) -> tuple[int, int]:
        height, width = self.colour.shape[:2]
        return width, height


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
    colour = shrink(pixels, size)
    is_grey = colour.ndim == 2
    luma = np.ascontiguousarray(colour) if is_grey else cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    levels: list[tuple[np.ndarray, ...]] = [(luma,)]
    while len(levels) < LEVELS and min(levels[-1][LUMA].shape) >= 2 * SMALLEST_LEVEL:
        if len(levels) > 1:
            levels.append(tuple(map(halve, levels[-1])))
        elif is_grey:
            half = halve(luma)
            levels.append((half, np.full_like(half, 128), np.full_like(half, 128)))
        else:
            levels.append(tuple(cv2.split(cv2.cvtColor(halve(colour), cv2.COLOR_BGR2YCrCb))))
    return Pyramid(levels, colour)
