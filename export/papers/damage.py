"""Blur, glare and shadow, laid over real photos so that their labels still hold."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

# Lengths are shares of the picture's longer side.
BLUR_SIGMA = 0.005
GLARE_SIGMA, GLARE_OPACITY = 0.25, 0.85
SHADOW_EDGE, SHADOW_LIGHT = 0.02, 0.25


def offsets(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(height, width, 1): x + iy from a point in the middle third of the picture, where text tends to be."""
    height, width = pixels.shape[:2]
    x, y = (np.arange(side) - side * rng.uniform(1 / 3, 2 / 3) for side in (width, height))
    return ((x + 1j * y[:, None]) / max(width, height))[..., None].astype(np.complex64)


def blur(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return cv2.GaussianBlur(pixels, (0, 0), BLUR_SIGMA * max(pixels.shape))


def glare(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A round white veil."""
    opacity = GLARE_OPACITY * np.exp(-(np.abs(offsets(pixels, rng)) ** 2) / (2 * GLARE_SIGMA**2))
    return (pixels + opacity * ~pixels).astype(np.uint8)


def shadow(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Darkness on one side of a straight, soft edge."""
    depth = (offsets(pixels, rng) * np.exp(2j * np.pi * rng.random())).real
    return (pixels * np.clip(depth / SHADOW_EDGE, SHADOW_LIGHT, 1)).astype(np.uint8)


Damage = Callable[[np.ndarray, np.random.Generator], np.ndarray]
DAMAGE: dict[str, Damage] = {
    "blur": blur,
    "glare": glare,
    "shadow": shadow,
}
