"""What stands behind the signs: parts of photos, and drawn walls whose patterns can pass for text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from random import Random

import cv2
import numpy as np

from edge_reader.errors import PictureError
from edge_reader.images import load_picture
from edge_reader.images.crops import SQUARE
from edge_reader.images.pixels import as_bgr

from ..labels import pictures_without_text
from . import paint
from .chance import log_uniform

PHOTO_SHARE = 0.72
PHOTO_SIDE = 900
"""Pixels along the longer side at which a photo is kept in memory, at most."""


def find_photos(folder: Path) -> tuple[Path, ...]:
    """The photos in a folder, less any with a labelled line, whose text would be learnt as background."""
    if not folder.is_dir():
        raise PictureError(f"{folder}: no such folder of backgrounds")
    if not (photos := tuple(pictures_without_text(folder))):
        raise PictureError(f"{folder}: no photo without text to use as a background")
    return photos


def background(rng: Random, photos: Sequence[Path], width: int, height: int) -> np.ndarray:
    if photos and rng.random() < PHOTO_SHARE:
        return _part_of(rng, _photo(rng.choice(photos)), width, height)
    pixels = _wall(rng, width, height)
    if rng.random() < 0.5:
        top = rng.randrange(height // 4, height * 3 // 4)
        pixels[top:] = _wall(rng, width, height - top)
    corners = np.float32(SQUARE * (width, height))
    skew = rng.choice((0.01, 0.08, 0.2)) * height
    seen = corners + np.array([rng.uniform(-skew, skew) for _ in range(8)], np.float32).reshape(4, 2)
    view = cv2.getPerspectiveTransform(corners, seen)
    return cv2.warpPerspective(pixels, view, (width, height), borderMode=cv2.BORDER_REFLECT)


@lru_cache(maxsize=256)
def _photo(path: Path) -> np.ndarray:
    pixels = as_bgr(load_picture(path).pixels)
    scale = min(1, PHOTO_SIDE / max(pixels.shape))
    size = max(1, round(pixels.shape[1] * scale)), max(1, round(pixels.shape[0] * scale))
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def _part_of(rng: Random, photo: np.ndarray, width: int, height: int) -> np.ndarray:
    scale = min(photo.shape[1] / width, photo.shape[0] / height) * min(1, rng.uniform(0.45, 1.3))
    columns, rows = max(1, int(width * scale)), max(1, int(height * scale))
    x, y = rng.randint(0, photo.shape[1] - columns), rng.randint(0, photo.shape[0] - rows)
    part = photo[y : y + rows, x : x + columns]
    mixing = np.diag([rng.uniform(0.8, 1.2) for _ in range(3)])
    if rng.random() < 0.15:
        mixing = mixing[rng.sample(range(3), 3)]
    part = cv2.resize(cv2.transform(part, mixing), (width, height))
    return cv2.flip(part, 1) if rng.random() < 0.5 else part


def _wall(rng: Random, width: int, height: int) -> np.ndarray:
    base = paint.mixed(paint.any_colour(rng), (140, 140, 140), rng.uniform(0.2, 0.7))
    other = paint.mixed(base, paint.any_colour(rng), rng.uniform(0.3, 0.9))
    stops = [base, paint.mixed(base, other, rng.random())]
    pixels = paint.gradient(stops, width, height, across=rng.random() < 0.3)
    if pattern := rng.choice((_tiles, _bricks, _windows, _railings, _clutter, None)):
        pattern(rng, pixels, other)
    return paint.weathered(rng, pixels, rng.uniform(2, 22))


def _blocks(
    rng: Random, pixels: np.ndarray, colour: paint.Colour, size: tuple[int, int], gap: int, stagger: int = 0
) -> None:
    spread = rng.uniform(0.02, 0.35)
    for number, y in enumerate(range(-rng.randrange(size[1]), pixels.shape[0], size[1] + gap)):
        for x in range(-stagger * (number % 2), pixels.shape[1], size[0] + gap):
            shade = paint.scaled(colour, 1 + spread * (2 * rng.random() - 1))
            cv2.rectangle(pixels, (x, y, *size), shade, cv2.FILLED)


def _tiles(rng: Random, pixels: np.ndarray, colour: paint.Colour) -> None:
    side = round(log_uniform(rng, 16, 110))
    _blocks(rng, pixels, colour, (side, side), rng.randint(1, 4))


def _bricks(rng: Random, pixels: np.ndarray, colour: paint.Colour) -> None:
    height = round(log_uniform(rng, 4, 40))
    width = round(height * rng.uniform(2, 3.5))
    _blocks(rng, pixels, colour, (width, height), rng.randint(1, 4), width // 2)


def _windows(rng: Random, pixels: np.ndarray, colour: paint.Colour) -> None:
    height = round(log_uniform(rng, 14, 70))
    width, gap = round(height * rng.uniform(0.5, 1.4)), round(height * rng.uniform(0.2, 0.8))
    _blocks(rng, pixels, paint.scaled(colour, 0.5), (width, height), gap)
    if rng.random() < 0.6:
        frame = pixels[0, 0].copy()
        pixels[:, width // 2 :: width + gap] = frame
        pixels[height // 2 :: height + gap] = frame


def _railings(rng: Random, pixels: np.ndarray, colour: paint.Colour) -> None:
    height, width = pixels.shape[:2]
    pitch, thickness = rng.randint(8, 40), rng.randint(1, 6)
    bays = rng.randint(25, 160)
    for top in range(rng.randrange(60), height, bays * 2):
        for x in range(0, width, pitch):
            cv2.line(pixels, (x, top), (x, top + bays), colour, thickness)
        for y in rng.sample((top, top + bays // 4, top + bays), rng.randint(0, 3)):
            cv2.line(pixels, (0, y), (width, y), colour, thickness)


def _clutter(rng: Random, pixels: np.ndarray, colour: paint.Colour) -> None:
    """Doors, pipes, cables and lamps."""
    height, width = pixels.shape[:2]
    for _ in range(rng.randint(15, 70)):
        x, y = rng.randrange(width), rng.randrange(height)
        across, down = (round(log_uniform(rng, 4, 220)) for _ in range(2))
        shade = paint.mixed(colour, paint.any_colour(rng), 0.6)
        if (kind := rng.random()) < 0.6:
            cv2.rectangle(pixels, (x, y, across, down), shade, rng.choice((cv2.FILLED, cv2.FILLED, 2)))
        elif kind < 0.8:
            cv2.circle(pixels, (x, y), across // 6, shade, rng.choice((cv2.FILLED, 2)), cv2.LINE_AA)
        else:
            cv2.line(pixels, (x - across, y), (x + across, y + down), shade, rng.randint(1, 4), cv2.LINE_AA)
