"""Generated pictures that are hard on a blob detector, with any amount of clutter in them."""

from __future__ import annotations

from collections.abc import Callable

import cv2
import numpy as np

ROW_PITCH, LETTER_PITCH = 22, 9  # pixels
GRAIN = 4  # pixels
LEAF_AREA = 90  # pixels of picture for each leaf


def small_print(width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    page = np.full((height, width, 3), 235, np.uint8)
    for base in range(ROW_PITCH - 4, height, ROW_PITCH):
        words = "".join(rng.choice(list("abcdehikmnoprstu   "), width // LETTER_PITCH + 20))
        cv2.putText(page, words, (2, base), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (30, 30, 30), 1, cv2.LINE_AA)
    return page


def noise(width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    grains = rng.integers(0, 256, (height // GRAIN + 1, width // GRAIN + 1, 3), np.uint8)
    return np.asarray(cv2.resize(grains, (width, height)))


def foliage(width: int, height: int, rng: np.random.Generator) -> np.ndarray:
    bush = np.full((height, width, 3), (15, 30, 15), np.uint8)
    leaves = rng.integers(0, (width, height, 8, 180, 200), (width * height // LEAF_AREA, 5))
    for x, y, size, angle, light in leaves.tolist():
        colour = (20 + light // 3, 50 + light, 20 + 2 * light // 3)
        cv2.ellipse(bush, (x, y), (4 + size, 2 + size // 3), angle, 0, 360, colour, -1)
    return bush


KINDS: dict[str, Callable[[int, int, np.random.Generator], np.ndarray]] = {
    "small print": small_print,
    "noise": noise,
    "foliage": foliage,
}


def cluttered(kind: str, width: int, height: int, share: float, seed: int = 0) -> np.ndarray:
    """A plain BGR picture, `share` of whose area is clutter."""
    rows, columns = round(height * share**0.5), round(width * share**0.5)
    patch = KINDS[kind](columns, rows, np.random.default_rng(seed))
    picture = np.full((height, width, 3), patch.mean(axis=(0, 1)).astype(np.uint8))
    picture[:rows, :columns] = patch
    return picture
