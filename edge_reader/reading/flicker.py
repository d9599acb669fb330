"""Undoes the dark stripes that a rolling shutter makes of flickering lamps, as on an LED board."""

from __future__ import annotations

import cv2
import numpy as np

from .strips import HEIGHT, size_of

LEAST_DIP = 1.8
"""A row of the picture may be in a stripe if rows above and below it are both this many times as bright."""
MOST_GAIN = 4.0
"""A row is brightened at most this many times. More would chiefly brighten the noise."""
MOST_RISE = 4
"""Line heights from a frame's top to its bottom. A row of the picture crosses too little of a steeper one."""
MOST_HEIGHT = 3 * HEIGHT
"""Pixels. A higher line is shrunk first, so that the work follows its strip and not the picture."""


def without_stripes(pixels: np.ndarray, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The patch around a frame with its dark rows brightened, and the frame in that patch's coordinates.

    None if there is no stripe. A gap between bright strokes, as in 三, looks like one: the text must decide.
    """
    x, y, width, height = cv2.boundingRect(np.maximum(frame, 0).astype(np.float32))
    patch, line_height = pixels[y : y + height, x : x + width], size_of(frame)[1]
    scale = min(MOST_HEIGHT / line_height, 1)
    if min(patch.shape[:2]) * scale < 1 or height > MOST_RISE * line_height:
        return None
    peaks = _peaks(patch[:: int(1 / scale)])
    around = np.minimum(np.maximum.accumulate(peaks), np.maximum.accumulate(peaks[::-1])[::-1])
    if (around / peaks).max() < LEAST_DIP:
        return None
    peaks = _peaks(patch := cv2.resize(patch, None, fx=scale, fy=scale))
    return (patch.T * np.minimum(peaks.max() / peaks, MOST_GAIN)).T.astype(np.uint8), (frame - (x, y)) * scale


def _peaks(patch: np.ndarray) -> np.ndarray:
    return patch.reshape(len(patch), -1).max(axis=1) + np.float32(1)
