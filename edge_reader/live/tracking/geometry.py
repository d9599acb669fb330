"""Quads as (4, 2) arrays, and motions as (3, 3) affine matrices."""

from __future__ import annotations

import cmath
import math

import cv2
import numpy as np

from ...images import Frame

NO_MOTION = np.eye(3)
TURNS = np.array([np.roll(np.arange(4), -turn) for turn in range(4)])
"""Row n is the order of a quad's corners that starts at its corner n."""


def moved(points: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """`points` is (..., 2)."""
    return points @ motion[:2, :2].T + motion[:2, 2]


def shift(x: float = 0, y: float = 0, scale: float = 1, angle: float = 0) -> np.ndarray:
    """Return the motion that scales, turns clockwise on the screen by so many radians, and then shifts."""
    cos, sin = scale * math.cos(angle), scale * math.sin(angle)
    return np.array([(cos, -sin, x), (sin, cos, y), (0, 0, 1)])


def inverse(motion: np.ndarray) -> np.ndarray:
    """Its first two rows, which is all that `moved` needs."""
    return cv2.invertAffineTransform(motion[:2])


def sides(quad: np.ndarray) -> tuple[float, float]:
    """The mean width and height."""
    return Frame.of(quad.tolist()).size


def thickness(quad: np.ndarray) -> float:
    return Frame.of(quad.tolist()).thickness


def nearest_turn(quad: np.ndarray, like: np.ndarray) -> int:
    """The corner from which the sides of `quad` run most nearly as those of `like` do."""
    return round(2 * (heading(like) - heading(quad)) / math.pi) % 4


def heading(quad: np.ndarray) -> float:
    """The angle of the first side, as all four sides tell it. Long ones tell it best."""
    a, b, c, d = (complex(x, y) for x, y in quad.tolist())
    return cmath.phase((b - a + c - d) - 1j * (d - a + c - b))
