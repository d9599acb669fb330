"""What light, a lens and a sensor do to a scene."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from random import Random

import cv2
import numpy as np

from . import paint
from .chance import log_uniform

JPEG_QUALITIES = 35, 55, 70, 80, 85, 90, 92, 95
NOISE_SIDE = 1024
NOISE_SIGMA = 32


def photograph(
    rng: Random, pixels: np.ndarray, quads: Sequence[np.ndarray], *, walking: bool = False
) -> np.ndarray:
    """Glare and shadows aim at the lines in `quads`, and blur is in proportion to their height."""
    height, width = pixels.shape[:2]
    targets = list(quads) or [np.array([(0, 0), (width, 0), (width, height), (0, height)]) / 2]
    text_height = float(np.quantile([thickness(quad) for quad in targets], 0.25))
    if rng.random() < 0.5:
        pixels = _dimmed(pixels, paint.clouds(rng, width, height, 3, 3), rng.uniform(0.1, 0.4))
    if rng.random() < 0.16:
        pixels = _shadow(rng, pixels, rng.choice(targets))
    if rng.random() < 0.16:
        _glare(rng, pixels, rng.choice(targets))
    if walking:  # A small sensor is soft, and the shake is as long whatever the text's height.
        pixels = cv2.GaussianBlur(_shaken(rng, pixels, rng.uniform(2, 5.5)), (0, 0), rng.uniform(0.4, 0.9))
    elif (blur := rng.random()) < 0.13:
        pixels = _shaken(rng, pixels, min(15, max(3, text_height * rng.uniform(0.12, 0.38))))
    elif blur < 0.25:
        pixels = cv2.GaussianBlur(pixels, (0, 0), min(3, max(0.7, text_height * rng.uniform(0.03, 0.08))))
    elif blur < 0.7:
        pixels = cv2.GaussianBlur(pixels, (3, 3), rng.uniform(0.35, 0.8))
    dark = rng.random() < 0.09
    gain = log_uniform(rng, 0.14, 0.45) if dark else rng.uniform(0.78, 1.18)
    haze = rng.uniform(0, 8) if dark or rng.random() < 0.75 else rng.uniform(10, 60)
    balance = np.diag([gain * (1 - haze / 255) * rng.uniform(0.92, 1.08) for _ in range(3)])
    pixels = cv2.transform(pixels, np.column_stack([balance, [haze] * 3]))
    return _noisy(rng, pixels, rng.uniform(2, 9) if dark else log_uniform(rng, 0.7, 6))


def as_jpeg(pixels: np.ndarray, quality: int) -> np.ndarray:
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]


def thickness(quad: np.ndarray) -> float:
    """A line's height, or a column's width, in pixels."""
    sides = np.linalg.norm(quad - np.roll(quad, 1, axis=0), axis=1)
    return float(min(sides[0] + sides[2], sides[1] + sides[3]) / 2)


def _point_on(rng: Random, quad: np.ndarray) -> np.ndarray:
    return quad[0] + rng.uniform(0.15, 0.85) * (quad[2] - quad[0])


def _dimmed(pixels: np.ndarray, shade: np.ndarray, depth: float) -> np.ndarray:
    light = cv2.convertScaleAbs(shade, alpha=-depth, beta=255)
    return cv2.multiply(pixels, cv2.cvtColor(light, cv2.COLOR_GRAY2BGR), scale=1 / 255)


def _shadow(rng: Random, pixels: np.ndarray, quad: np.ndarray) -> np.ndarray:
    """A half plane or a band, with an edge through the line."""
    angle, far = rng.uniform(0, 2 * math.pi), sum(pixels.shape)
    along = np.array([math.cos(angle), math.sin(angle)])
    across = along[::-1] * (1, -1) * rng.choice((far, far, rng.uniform(15, 150)))
    start, end = _point_on(rng, quad) + np.outer((-far, far), along)
    shade = np.zeros(pixels.shape[:2], np.uint8)
    cv2.fillConvexPoly(shade, np.array([start, end, end + across, start + across], np.int32), 255)
    return _dimmed(pixels, cv2.blur(shade, (rng.choice((2, 3, 5, 13)),) * 2), rng.uniform(0.35, 0.75))


def _glare(rng: Random, pixels: np.ndarray, quad: np.ndarray) -> None:
    radius = round(min(260, max(30, thickness(quad) * rng.uniform(2.5, 8))))
    bell = np.exp(-(np.linspace(-2.4, 2.4, 2 * radius, dtype=np.float32) ** 2))
    spot = cv2.convertScaleAbs(np.outer(bell ** rng.uniform(1, 3), bell), alpha=255 * rng.uniform(0.55, 0.92))
    turn = cv2.getRotationMatrix2D((radius, radius), rng.uniform(0, 180), 1)
    x, y = (_point_on(rng, quad) - radius).astype(int).tolist()
    paint.brush(pixels, cv2.warpAffine(spot, turn, spot.shape), x, y, (rng.uniform(235, 255), 252, 255))


def _shaken(rng: Random, pixels: np.ndarray, length: float) -> np.ndarray:
    side = round(length) | 1
    kernel = np.zeros((side, side), np.float32)
    kernel[side // 2] = 1
    angle = rng.choice((rng.gauss(0, 15), rng.uniform(0, 180)))
    kernel = cv2.warpAffine(kernel, cv2.getRotationMatrix2D((side // 2, side // 2), angle, 1), (side, side))
    return cv2.filter2D(pixels, -1, kernel / kernel.sum())


@cache
def _noise() -> np.ndarray:
    """One sheet for all pictures, which each take a random part: fresh noise would cost most of the time."""
    rng = np.random.default_rng(0)
    grey, colour = (rng.standard_normal((NOISE_SIDE, NOISE_SIDE, depth), np.float32) for depth in (1, 3))
    return np.clip(128 + NOISE_SIGMA * (0.6 * grey + 0.8 * colour), 0, 255).round().astype(np.uint8)


def _noisy(rng: Random, pixels: np.ndarray, sigma: float) -> np.ndarray:
    height, width = pixels.shape[:2]
    x, y = rng.randint(0, NOISE_SIDE - width), rng.randint(0, NOISE_SIDE - height)
    weight = sigma / NOISE_SIGMA
    return cv2.addWeighted(pixels, 1, _noise()[y : y + height, x : x + width], weight, -128 * weight)
