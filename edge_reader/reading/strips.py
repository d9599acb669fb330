"""What the recogniser sees of a line: a strip of one channel, HEIGHT pixels high. Training cuts the same.

A *frame* is the four corners of a strip in the picture, clockwise from the strip's top-left.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import IntEnum

import cv2
import numpy as np

HEIGHT = 32
STRIDE = 4
"""Pixels of a strip for each column of the recogniser's output."""
GAP = 8
"""Pixels between two strips of a batch."""
NARROWEST, WIDEST = 16, 4096
MID_GREY, SPREAD = 112, 36
"""The mean and the standard deviation of a strip's bytes."""
LEAST_CONTRAST = 1.5
"""Grey levels added to a strip's standard deviation, so that a blank one stays blank."""
SIDE_MARGIN, END_MARGIN = 0.1, 0.2
"""Line heights of the surroundings above and below a line, and beyond its ends."""

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
# Ink fills the middle rows of a strip, and the board its first and last.
MIDDLE_LESS_BORDER = np.repeat(np.array([-1 / 6, 0, 1 / 16, 0, -1 / 6], np.float32), (3, 5, 16, 5, 3))


class Kind(IntEnum):
    """What a strip shows. The first four count the quarter turns, anticlockwise, of its characters."""

    ROW = 0
    COLUMN = 1
    """Upright characters in a column whose top is at the strip's left."""
    ROW_OVERTURNED = 2
    COLUMN_OVERTURNED = 3
    OTHER_SCRIPT = 4
    NOT_TEXT = 5


def size_of(frame: np.ndarray) -> tuple[float, float]:
    """The length and the height, in pixels of the picture."""
    a, b, c, d = frame.tolist()
    return max((math.dist(a, b) + math.dist(c, d)) / 2, 1), max((math.dist(b, c) + math.dist(d, a)) / 2, 1)


def within(frame: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Points given in shares of a frame's length and height, in the picture's pixels."""
    along, across = corners[:, :1], corners[:, 1:]
    top, bottom = frame[0] + along * (frame[1] - frame[0]), frame[3] + along * (frame[2] - frame[3])
    return top + across * (bottom - top)


def with_margins(quad: np.ndarray, side: float = SIDE_MARGIN, end: float = END_MARGIN) -> np.ndarray:
    length, height = size_of(quad)
    return within(quad, SQUARE + (2 * SQUARE - 1) * (end * height / length, side))


def width_of(frame: np.ndarray, stretch: float = 1) -> int:
    length, height = size_of(frame)
    return min(max(STRIDE * round(stretch * HEIGHT * length / height / STRIDE), NARROWEST), WIDEST)


def cut(pixels: np.ndarray, frame: np.ndarray, stretch: float = 1, rows: int = HEIGHT) -> np.ndarray:
    """The frame's part of a BGR or grey picture, straightened."""
    width, height = width_of(frame, stretch) * rows // HEIGHT, size_of(frame)[1]
    # A warp skips pixels when it shrinks, so large text is warped to a multiple of the size and then halved.
    halvings = (height > 1.3 * rows) + (height > 4 * rows)
    size = width << halvings, rows << halvings
    # A frame's corners lie on the edges of pixels, and OpenCV counts from their centres.
    to_picture = cv2.getPerspectiveTransform(
        *(np.asarray(q - 0.5, np.float32) for q in (SQUARE * size, frame))
    )
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if height < 0.7 * rows else cv2.INTER_LINEAR)
    strip = cv2.warpPerspective(pixels, to_picture, size, None, flags, cv2.BORDER_REPLICATE)
    if frame.min() < -1 or (frame.max(axis=0) - 1 > pixels.shape[1::-1]).any():
        # Repeating the picture's edge would draw out every stroke that touches it.
        rim = np.concatenate([strip[0], strip[-1], strip[:, 0], strip[:, -1]])
        board = np.median(rim, axis=0).reshape(-1).tolist()
        strip = cv2.warpPerspective(pixels, to_picture, size, None, flags, cv2.BORDER_CONSTANT, board)
    for _ in range(halvings):
        strip = cv2.resize(strip, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return strip


def normalise(strip: np.ndarray) -> np.ndarray:
    """One channel of bytes, along the colours' axis of most contrast, with a fixed spread and bright ink."""
    values = strip.astype(np.float32)
    if values.ndim == 3:
        colours = values[2::4, ::2].reshape(-1, 3)
        axis = cv2.PCACompute(colours, None, maxComponents=1)[1]
        values = cv2.transform(values, axis)
    mean, deviation = (float(figure[0, 0]) for figure in cv2.meanStdDev(values))
    gain = SPREAD / (deviation + LEAST_CONTRAST)
    if (MIDDLE_LESS_BORDER @ values).sum() < 0:
        gain = -gain
    return cv2.addWeighted(values, gain, values, 0, MID_GREY - gain * mean, dtype=cv2.CV_8U)


def unstack(strip: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Set the characters of a COLUMN strip upright and side by side. `centres` are their x, in pixels."""
    rows = len(strip)
    pitch = float(np.median(np.diff(centres))) if len(centres) > 1 else rows
    cell = round(min(max(1.15 * pitch, 0.7 * rows), 1.05 * rows))
    squares = [cv2.getRectSubPix(strip, (cell, rows), (float(x) - 0.5, (rows - 1) / 2)) for x in centres]
    row = np.hstack([cv2.rotate(square, cv2.ROTATE_90_CLOCKWISE) for square in squares])
    return cv2.resize(row, (row.shape[1], rows))


def join(strips: Sequence[np.ndarray]) -> tuple[np.ndarray, list[slice]]:
    """Strips end to end as one, which is how a batch of unequal widths is run, and the columns of each."""
    gap = np.full((HEIGHT, GAP), MID_GREY, np.uint8)
    parts, spans, x = [gap], [], GAP
    for strip in strips:
        parts += [strip, gap]
        spans.append(slice(x // STRIDE, (x + strip.shape[1]) // STRIDE))
        x += strip.shape[1] + GAP
    return np.concatenate(parts, axis=1), spans
