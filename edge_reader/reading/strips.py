"""What the recogniser sees of a line: a straight strip of fixed height. Training cuts the same.

A *frame* is the four corners of a strip in the picture, clockwise from the strip's top-left.
"""

from __future__ import annotations

import math
from enum import IntEnum
from functools import cache

import cv2
import numpy as np

HEIGHT, STRIDE = 32, 4
"""The pixels of a strip's height, and of its width for each column of output, with which a new recogniser is
trained. A loaded one has its own."""
NARROWEST, WIDEST = 16, 4096
"""Pixels of the width of a strip that is HEIGHT high."""
MID_GREY, SPREAD = 112, 36
"""The mean and the standard deviation of a strip's bytes."""
LEAST_CONTRAST = 1.5
"""Grey levels added to a strip's standard deviation, so that a blank one stays blank."""
MOST_GRAIN = 14
"""Grey levels. A rim that varies more than this shows ink or shade, and not noise."""
SIDE_MARGIN, END_MARGIN = 0.1, 0.2
"""Line heights of the surroundings above and below a line, and beyond its ends."""

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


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


def width_of(frame: np.ndarray, stretch: float = 1, rows: int = HEIGHT, stride: int = STRIDE) -> int:
    """The width in pixels, a multiple of `stride`, of the frame's strip."""
    length, height = size_of(frame)
    width = min(max(stretch * HEIGHT * length / height, NARROWEST), WIDEST)
    return stride * round(width * rows / HEIGHT / stride)


def cut(
    pixels: np.ndarray, frame: np.ndarray, stretch: float = 1, rows: int = HEIGHT, stride: int = STRIDE
) -> np.ndarray:
    """The frame's part of a BGR or grey picture, straightened."""
    width, height = width_of(frame, stretch, rows, stride), size_of(frame)[1]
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
        board = _board_of(strip, height, is_grainy=not halvings)
        strip = cv2.warpPerspective(pixels, to_picture, size, board, flags, cv2.BORDER_TRANSPARENT)
    for _ in range(halvings):
        strip = cv2.resize(strip, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return strip


def _board_of(strip: np.ndarray, height: float, *, is_grainy: bool) -> np.ndarray:
    """Bare board for all of a strip that is `height` pixels high in its picture, in the colour of its rim.

    Beside a flat fill, grain looks like a blurred character. So the board of a strip that `is_grainy`, since
    no shrinking smooths it, gets the rim's grain too.
    """
    rows, width = strip.shape[:2]
    rim = np.concatenate([strip[0], strip[-1], strip[:, 0], strip[:, -1]])[:: max(width // 64, 1)]
    colour = np.median(rim, axis=0)
    board = cv2.rectangle(
        np.empty_like(strip), (0, 0), (width, rows), colour.reshape(-1).tolist(), cv2.FILLED
    )
    if not is_grainy:
        return board
    deviation = min(1.48 * np.median(np.abs(rim - colour)), MOST_GRAIN)  # As for normal noise.
    coarse = min(round(height), rows)
    grain = np.random.default_rng(0).normal(0, deviation, (coarse, coarse * width // rows + 1))
    grain = cv2.resize(grain.astype(np.float32), (width, rows), interpolation=cv2.INTER_CUBIC)
    return np.clip(board + (grain[..., None] if strip.ndim == 3 else grain), 0, 255).astype(strip.dtype)


def normalise(strip: np.ndarray, channels: int) -> np.ndarray:
    """(height, width, channels) bytes from a BGR or grey strip of bytes or floats, with bright ink.

    The channels are the principal axes of the strip's colours. The first is given a fixed spread, and the
    second the same gain, so it stays near MID_GREY unless the line has a third colour.
    """
    values = strip.astype(np.float32, copy=False)
    planes = [values]
    if values.ndim == 3:
        axes = cv2.PCACompute(values[2::4, ::2].reshape(-1, 3), None, maxComponents=channels)[1]
        planes = [cv2.transform(values, axis[None]) for axis in axes]
    result = np.full((*values.shape[:2], channels), MID_GREY, np.uint8)
    for channel, plane in enumerate(planes):
        mean, deviation = (float(figure[0, 0]) for figure in cv2.meanStdDev(plane))
        if channel == 0:
            size = SPREAD / (deviation + LEAST_CONTRAST)
        gain = -size if (_middle_less_border(len(plane)) @ plane).sum() < 0 else size
        result[..., channel] = cv2.addWeighted(plane, gain, plane, 0, MID_GREY - gain * mean, dtype=cv2.CV_8U)
    return result


@cache
def _middle_less_border(rows: int) -> np.ndarray:
    """Weights for the mean of a strip's middle half, where ink is, less that of its outermost rows."""
    from_middle = np.abs((np.arange(rows) + 0.5) / rows - 0.5)
    middle, border = from_middle < 0.25, from_middle > 0.41
    return (middle / middle.sum() - border / border.sum()).astype(np.float32)


def unstack(strip: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Set the characters of a COLUMN strip upright and side by side. `centres` are their x, in pixels."""
    rows = len(strip)
    pitch = float(np.median(np.diff(centres))) if len(centres) > 1 else rows
    cell = round(min(max(1.15 * pitch, 0.7 * rows), 1.05 * rows))
    squares = [cv2.getRectSubPix(strip, (cell, rows), (float(x) - 0.5, (rows - 1) / 2)) for x in centres]
    row = np.hstack([cv2.rotate(square, cv2.ROTATE_90_CLOCKWISE) for square in squares])
    return cv2.resize(row, (row.shape[1], rows))
