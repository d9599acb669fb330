"""Undoes the dark stripes that a rolling shutter makes of flickering lamps, as on an LED board."""

from __future__ import annotations

import cv2
import numpy as np

from ..images import Frame
from .strips import HEIGHT

LEAST_DIP = 1.8
"""A row of the picture may be in a stripe if rows above and below it are both this many times as bright."""
MOST_GAIN = 4.0
"""A row is brightened at most this many times. More would chiefly brighten the noise."""
MOST_RISE = 4
"""Line heights from a frame's top to its bottom. A row of the picture crosses too little of a steeper one."""
MOST_HEIGHT = 3 * HEIGHT
"""Pixels. A higher line is shrunk first, so that the work follows its strip and not the picture."""


def without_stripes(pixels: np.ndarray, frame: Frame) -> tuple[np.ndarray, Frame] | None:
    """The patch around a frame with its dark rows brightened, and the frame in that patch's coordinates.

    None if there is no stripe. A gap between bright strokes, as in 三, looks like one: the text must decide.
    """
    left, top, right, bottom = (int(max(side, 0)) for side in frame.box)
    patch, scale = pixels[top : bottom + 1, left : right + 1], min(MOST_HEIGHT / frame.height, 1)
    if min(patch.shape[:2]) * scale < 1 or bottom + 1 - top > MOST_RISE * frame.height:
        return None
    peaks = _peaks(patch[:: int(1 / scale)])
    around = np.minimum(np.maximum.accumulate(peaks), np.maximum.accumulate(peaks[::-1])[::-1])
    if (around / peaks).max() < LEAST_DIP:
        return None
    peaks = _peaks(patch := cv2.resize(patch, None, fx=scale, fy=scale))
    even = (patch.T * np.minimum(peaks.max() / peaks, MOST_GAIN)).T.astype(np.uint8)
    return even, frame.moved((left, top), (scale, scale))


def _peaks(patch: np.ndarray) -> np.ndarray:
    return patch.reshape(len(patch), -1).max(axis=1) + np.float32(1)
