"""Colours, and putting them on pixels. Everything is 8-bit B, G, R; alpha is premultiplied."""

from __future__ import annotations

import colorsys
from random import Random

import cv2
import numpy as np

Colour = tuple[float, float, float]
WHITE, BLACK = (255.0, 255.0, 255.0), (0.0, 0.0, 0.0)


def luma(colour: Colour) -> float:
    blue, green, red = colour
    return 0.114 * blue + 0.587 * green + 0.299 * red


def hsv(hue: float, saturation: float, value: float) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(hue, saturation, value)
    return 255 * blue, 255 * green, 255 * red


def any_colour(rng: Random) -> Colour:
    """Whites, blacks, strong colours and dull ones."""
    saturations, values = rng.choices(
        [((0, 0.12), (0.8, 1)), ((0, 0.4), (0.03, 0.22)), ((0.6, 1), (0.35, 1)), ((0.05, 0.6), (0.3, 0.95))],
        (3, 2, 3.5, 1.5),
    )[0]
    return hsv(rng.random(), rng.uniform(*saturations), rng.uniform(*values))


def contrasting(rng: Random, ground: Colour, least: float = 70) -> Colour:
    """A colour at least `least` grey levels from `ground`."""
    while abs(luma(colour := any_colour(rng)) - luma(ground)) < least:
        pass
    return colour


def equal_luma_pair(rng: Random) -> tuple[Colour, Colour]:
    """Two clearly different colours of about one grey level."""
    while True:
        first, second = (hsv(rng.random(), rng.uniform(0.3, 1), rng.uniform(0.4, 1)) for _ in range(2))
        second = scaled(second, (luma(first) + rng.gauss(0, 4)) / luma(second))
        if max(second) <= 255 and np.linalg.norm(np.subtract(first, second)) > 110:
            return first, second


def scaled(colour: Colour, factor: float) -> Colour:
    return colour[0] * factor, colour[1] * factor, colour[2] * factor


def mixed(first: Colour, second: Colour, share: float) -> Colour:
    blue, green, red = (a + share * (b - a) for a, b in zip(first, second, strict=True))
    return blue, green, red


def gradient(colours: list[Colour], width: int, height: int, *, across: bool) -> np.ndarray:
    stops = np.clip([colours], 0, 255).astype(np.uint8)
    return cv2.resize(stops if across else stops.transpose(1, 0, 2), (width, height))


def flat(colour: Colour, width: int, height: int) -> np.ndarray:
    pixels = np.empty((height, width, 3), np.uint8)
    return cv2.rectangle(pixels, (0, 0), (width, height), colour, cv2.FILLED)


def clouds(rng: Random, width: int, height: int, columns: int, rows: int) -> np.ndarray:
    """Smooth grey noise from 0 to 255."""
    grid = np.frombuffer(rng.randbytes(columns * rows), np.uint8).reshape(rows, columns)
    return cv2.resize(grid, (width, height), interpolation=cv2.INTER_CUBIC)


def disc(radius: int) -> np.ndarray:
    """The kernel that grows a shape by `radius` pixels."""
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def weathered(rng: Random, pixels: np.ndarray, levels: float) -> np.ndarray:
    """Stains, grain or streaks of up to `levels` grey levels either way."""
    height, width = pixels.shape[:2]
    grid = (max(2, side // rng.choice((2, 4, 12, 40, 90))) for side in (width, height))
    stains = cv2.cvtColor(clouds(rng, width, height, *grid), cv2.COLOR_GRAY2BGR)
    return cv2.addWeighted(pixels, 1, stains, levels / 128, -levels)


def brush(canvas: np.ndarray, mask: np.ndarray, x: int, y: int, paint: Colour | np.ndarray) -> None:
    """Lay a colour, or pixels of the mask's size, through a mask whose top-left is at x, y."""
    rows, columns = mask.shape
    left, top, right, bottom = max(0, x), max(0, y), x + columns, y + rows
    window = canvas[top : max(0, bottom), left : max(0, right)]
    if window.size == 0:
        return
    part = np.s_[top - y : top - y + window.shape[0], left - x : left - x + window.shape[1]]
    if canvas.ndim == 2:
        np.maximum(window, mask[part], out=window)
        return
    pixels = (paint if isinstance(paint, np.ndarray) else flat(paint, columns, rows))[part]
    if canvas.shape[2] == 4:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)
    window[:] = cv2.add(dimmed(window, ~mask[part]), dimmed(pixels, mask[part]))


def dimmed(pixels: np.ndarray, light: np.ndarray) -> np.ndarray:
    """Each pixel at the share of its brightness, out of 255, that the grey picture `light` gives."""
    return cv2.multiply(pixels, cv2.merge([light] * pixels.shape[2]), scale=1 / 255)


def over(layer: np.ndarray, behind: np.ndarray) -> np.ndarray:
    """A layer with alpha, in front of pixels of its size."""
    return cv2.add(cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), dimmed(behind, ~cv2.extractChannel(layer, 3)))
