"""Blur, glare and shadow, laid over real photos in BGR so that their labels still hold.

The generator's camera draws each fault's size at random, to suit a line. Here they are fixed, and larger.
"""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

from ..synth.camera import shaded
from ..synth.paint import brush

# Lengths are shares of the picture's longer side.
BLUR_SIGMA = 0.005
GLARE_SIGMA, GLARE_OPACITY = 0.25, 0.85
SHADOW_EDGE, SHADOW_DEPTH = (0.005, 0.02), 0.75


def offsets(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(height, width): x + iy from a point in the middle third of the picture, where text tends to be."""
    height, width = pixels.shape[:2]
    x, y = (np.arange(side) - side * rng.uniform(1 / 3, 2 / 3) for side in (width, height))
    return ((x + 1j * y[:, None]) / max(width, height)).astype(np.complex64)


def blur(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return cv2.GaussianBlur(pixels, (0, 0), BLUR_SIGMA * max(pixels.shape))


def glare(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A round white veil."""
    opacity = GLARE_OPACITY * np.exp(-(np.abs(offsets(pixels, rng)) ** 2) / (2 * GLARE_SIGMA**2))
    brush(veiled := pixels.copy(), cv2.convertScaleAbs(opacity, alpha=255), 0, 0, (255, 255, 255))
    return veiled


def shadow(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Darkness on one side of a straight, soft edge."""
    distance = (offsets(pixels, rng) * np.exp(2j * np.pi * rng.random())).real
    return shaded(pixels, np.interp(distance, SHADOW_EDGE, (255, 0)), SHADOW_DEPTH)


Damage = Callable[[np.ndarray, np.random.Generator], np.ndarray]
DAMAGE: dict[str, Damage] = {
    "blur": blur,
    "glare": glare,
    "shadow": shadow,
}
