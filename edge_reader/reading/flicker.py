"""Undoes the dark stripes that a rolling shutter makes of flickering lamps, as on an LED board."""

from __future__ import annotations

import cv2
import numpy as np

LEAST_DIP = 1.8
"""A row of the picture is in a stripe if rows above and below it are both this many times as bright."""
MOST_GAIN = 4.0
"""More would chiefly brighten the noise."""


def without_stripes(pixels: np.ndarray, frame: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The pixels round a frame, with every row's brightest made alike, and the frame among them.

    None if there is no stripe. Stripes follow the sensor's rows, however the line is tilted.
    """
    x, y, width, height = cv2.boundingRect(np.maximum(frame, 0).astype(np.float32))
    patch = pixels[y : y + height, x : x + width]
    if not patch.size:
        return None
    rows = patch.reshape(len(patch), -1)
    peaks = rows.max(axis=1) + np.float32(1)
    around = np.minimum(np.maximum.accumulate(peaks), np.maximum.accumulate(peaks[::-1])[::-1])
    if (around < LEAST_DIP * peaks).all():
        return None
    gains = np.minimum(peaks.max() / peaks, MOST_GAIN)
    return (rows * gains[:, None]).astype(np.uint8).reshape(patch.shape), frame - (x, y)
