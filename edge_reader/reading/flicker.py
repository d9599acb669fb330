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


def has_stripes(pixels: np.ndarray, frame: np.ndarray) -> bool:
    """A gap between bright strokes, as in 三, looks like a stripe too: the text must decide."""
    patch, _, scale = _patch_of(pixels, frame)
    if min(patch.shape[:2]) * scale < 1 or len(patch) > MOST_RISE * size_of(frame)[1]:
        return False
    peaks = _peaks(patch[:: int(1 / scale)])
    if peaks.max() < LEAST_DIP * peaks.min():
        return False
    around = np.minimum(np.maximum.accumulate(peaks), np.maximum.accumulate(peaks[::-1])[::-1])
    return (around >= LEAST_DIP * peaks).any()


def without_stripes(pixels: np.ndarray, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The patch round a frame with its dark rows brightened, and the frame in it. None if it has no stripe."""
    if not has_stripes(pixels, frame):
        return None
    patch, corner, scale = _patch_of(pixels, frame)
    peaks = _peaks(patch := cv2.resize(patch, None, fx=scale, fy=scale))
    return (patch.T * np.minimum(peaks.max() / peaks, MOST_GAIN)).T.astype(np.uint8), (frame - corner) * scale


def _patch_of(pixels: np.ndarray, frame: np.ndarray) -> tuple[np.ndarray, tuple[int, int], float]:
    """The pixels round a frame, their top-left corner, and the scale at which they are needed."""
    (left, *_, right), (top, *_, bottom) = (sorted(max(int(k), 0) for k in axis) for axis in frame.T.tolist())
    return pixels[top : bottom + 1, left : right + 1], (left, top), min(MOST_HEIGHT / size_of(frame)[1], 1)


def _peaks(patch: np.ndarray) -> np.ndarray:
    return patch.reshape(len(patch), -1).max(axis=1) + np.float32(1)
