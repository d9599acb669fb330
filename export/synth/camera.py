"""What light, a lens and a sensor do to a picture, be it a whole scene or one line."""

from __future__ import annotations

import math
from functools import cache
from random import Random

import cv2
import numpy as np

from edge_reader.images import Frame

from . import paint
from .chance import log_uniform

JPEG_QUALITIES = 35, 55, 70, 80, 85, 90, 92, 95
NOISE_SIDE = 1024
NOISE_SIGMA = 32
GLARE_SIDE = 32  # pixels of the spot that is enlarged onto the picture


def photograph(
    rng: Random, pixels: np.ndarray, quads: list[np.ndarray], *, walking: bool = False, harshness: float = 1
) -> np.ndarray:
    """Glare and shadows aim at the lines in `quads`, and blur is in proportion to their height.

    `harshness` scales the blur and the odds of each fault, for fine type or for what is a photo already.
    """
    height, width = pixels.shape[:2]
    targets = quads or [np.array([(0, 0), (width, 0), (width, height), (0, height)]) / 2]
    text_height = sorted(Frame.of(quad).thickness for quad in targets)[len(targets) // 4]
    if rng.random() < 0.4:
        clouds = paint.clouds(rng, width, height, rng.randint(3, 6), 3)
        pixels = shaded(pixels, clouds, rng.uniform(0.1, 0.5))
    for fault, share in ((_shadow, 0.12), (_glare, 0.12), (_wire, 0.04), (_banded, 0.035), (_moire, 0.03)):
        if rng.random() < share * harshness:
            pixels = fault(rng, pixels, rng.choice(targets))
    detail = text_height * harshness
    if walking:  # A small sensor is soft, and the shake is as long whatever the text's height.
        pixels = cv2.GaussianBlur(shaken(rng, pixels, rng.uniform(2, 5.5)), (0, 0), rng.uniform(0.4, 0.9))
    elif (blur := rng.random()) < 0.12:
        pixels = shaken(rng, pixels, min(15, detail * rng.uniform(0.12, 0.3)))
    elif blur < 0.27:
        pixels = cv2.GaussianBlur(pixels, (0, 0), min(3, max(0.5, detail * rng.uniform(0.03, 0.07))))
    elif blur < 0.65:
        pixels = cv2.GaussianBlur(pixels, (3, 3), rng.uniform(0.35, 0.4 + 0.4 * harshness))
    if rng.random() < 0.2:  # A phone sharpens.
        pixels = cv2.addWeighted(pixels, 1.8, cv2.blur(pixels, (3, 3)), -0.8, 0)
    dark = rng.random() < 0.09 * harshness
    gain = log_uniform(rng, 0.16, 0.45) if dark else rng.uniform(0.78, 1.25)
    haze = rng.uniform(0, 8) if dark or rng.random() < 0.75 else rng.uniform(10, 70)
    balance = np.full((3, 4), haze)
    balance[:, :3] = np.diag([gain * (1 - haze / 255) * rng.uniform(0.9, 1.1) for _ in range(3)])
    sigma = rng.uniform(2, 7) if dark else log_uniform(rng, 0.7, 9 * harshness)
    return noisy(rng, cv2.transform(pixels, balance), sigma)


def as_jpeg(pixels: np.ndarray, quality: int) -> np.ndarray:
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]


def banded(rng: Random, pixels: np.ndarray, em: float) -> np.ndarray:
    """Lamps flicker, so a rolling shutter sees some rows of them dimmed. `em` is in pixels."""
    rows, columns = np.indices((len(pixels), pixels.shape[1]), np.float32, sparse=True)
    slope = rng.gauss(0, 0.15) * (rng.random() < 0.5)
    phases = ((rows + slope * columns) / (em * log_uniform(rng, 0.25, 1.6)) + rng.random()) % 1
    return shaded(pixels, (phases < rng.uniform(0.2, 0.5)) * np.uint8(255), rng.uniform(0.25, 0.8))


def _banded(rng: Random, pixels: np.ndarray, quad: np.ndarray) -> np.ndarray:
    return banded(rng, pixels, Frame.of(quad).thickness)


def _point_on(rng: Random, quad: np.ndarray) -> np.ndarray:
    return quad[0] + rng.uniform(0.15, 0.85) * (quad[2] - quad[0])


def shaded(pixels: np.ndarray, shade: np.ndarray, depth: float) -> np.ndarray:
    return paint.dimmed(pixels, cv2.convertScaleAbs(shade, alpha=-depth, beta=255))


def _through(rng: Random, quad: np.ndarray, reach: float) -> tuple[np.ndarray, np.ndarray]:
    """The ends of a straight line through the quad, at any angle."""
    angle, point = rng.uniform(0, 2 * math.pi), _point_on(rng, quad)
    along = reach * np.array([math.cos(angle), math.sin(angle)])
    return point - along, point + along


def _shadow(rng: Random, pixels: np.ndarray, quad: np.ndarray) -> np.ndarray:
    """A half plane or a band, with an edge through the line."""
    far = sum(pixels.shape)
    start, end = _through(rng, quad, far)
    across = (end - start)[::-1] * (1, -1) * rng.choice((1, 1, rng.uniform(8, 75) / far))
    shade = np.zeros(pixels.shape[:2], np.uint8)
    cv2.fillConvexPoly(shade, np.array([start, end, end + across, start + across], np.int32), 255)
    return shaded(pixels, cv2.blur(shade, (rng.choice((2, 3, 5, 13)),) * 2), rng.uniform(0.3, 0.7))


def _wire(rng: Random, pixels: np.ndarray, quad: np.ndarray) -> np.ndarray:
    """A wire, a twig or a scratch."""
    ends = np.array(_through(rng, quad, sum(pixels.shape)), int).tolist()
    width = max(round(Frame.of(quad).thickness * rng.uniform(0.02, 0.08)), 1)
    return cv2.line(pixels.copy(), *ends, paint.hsv(0, 0, rng.random()), width, cv2.LINE_AA)


def _glare(rng: Random, pixels: np.ndarray, quad: np.ndarray) -> np.ndarray:
    bell = np.exp(-(np.linspace(-2.4, 2.4, GLARE_SIDE, dtype=np.float32) ** 2))
    spot = cv2.convertScaleAbs(np.outer(bell ** rng.uniform(1, 3), bell), alpha=255 * rng.uniform(0.45, 0.82))
    middle, diameter = GLARE_SIDE / 2, min(520, Frame.of(quad).thickness * rng.uniform(4, 16))
    place = cv2.getRotationMatrix2D((middle, middle), rng.uniform(0, 180), diameter / GLARE_SIDE)
    place[:, 2] += _point_on(rng, quad) - middle
    pixels, light = pixels.copy(), (rng.uniform(235, 255), 252, 255)
    paint.brush(pixels, cv2.warpAffine(spot, place, pixels.shape[1::-1]), 0, 0, light)
    return pixels


def _moire(rng: Random, pixels: np.ndarray, quad: np.ndarray) -> np.ndarray:
    """The coloured waves that a screen's grid makes with the sensor's."""
    rows, columns = np.indices((len(pixels), pixels.shape[1]), np.float32, sparse=True)
    angle, period = rng.uniform(0, math.pi), max(Frame.of(quad).thickness * log_uniform(rng, 0.12, 1.2), 2.5)
    phases = (columns * math.cos(angle) + rows * math.sin(angle)) * (2 * math.pi / period)
    shifts = np.arange(3, dtype=np.float32) * rng.uniform(0, 2.1)
    depth = rng.uniform(0.08, 0.3)
    return cv2.multiply(pixels, 1 - depth + depth * np.sin(phases[..., None] + shifts), dtype=cv2.CV_8U)


def shaken(rng: Random, pixels: np.ndarray, length: float) -> np.ndarray:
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
    grey, colour = (rng.standard_normal((NOISE_SIDE, 2 * NOISE_SIDE, depth), np.float32) for depth in (1, 3))
    return np.clip(128 + NOISE_SIGMA * (0.6 * grey + 0.8 * colour), 0, 255).round().astype(np.uint8)


def noisy(rng: Random, pixels: np.ndarray, sigma: float) -> np.ndarray:
    height, width = pixels.shape[:2]
    x, y = rng.randint(0, 2 * NOISE_SIDE - width), rng.randint(0, NOISE_SIDE - height)
    weight = sigma / NOISE_SIGMA
    return cv2.addWeighted(pixels, 1, _noise()[y : y + height, x : x + width], weight, -128 * weight)
