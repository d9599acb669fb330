"""The size at which to work on a picture, and shrinking a picture to it."""

from __future__ import annotations

import math

import cv2
import numpy as np

TILE_ASPECT = 2.0
MOST_TILES = 32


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
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    return cv2.resize(pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def shrink(pixels: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resize without aliasing. OpenCV's area filter is quick only for a factor of two."""
    while pixels.shape[1] >= 2 * size[0] and pixels.shape[0] >= 2 * size[1]:
        pixels = halve(pixels)
    if pixels.shape[1::-1] == size:
        return pixels
    # The plain bilinear filter rounds differently on ARM, by enough to change where a line is found.
    return cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR_EXACT)
