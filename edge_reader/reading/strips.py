"""What the recogniser sees of a line: a straight strip of fixed height. Training cuts the same."""

from __future__ import annotations

from bisect import bisect_left
from enum import IntEnum
from functools import partial
from statistics import median

import cv2
import numpy as np

from ..images import Frame
from ..images.crops import warp
from ._colours import project

HEIGHT, STRIDE = 32, 4
"""The pixels of a strip's height, and of its width for each column of output, with which a new recogniser is
trained. A loaded one has its own."""
NARROWEST, WIDEST = 16, 4096
"""Pixels of the width of a strip that is HEIGHT high."""
MID_GREY, SPREAD = 112, 36
"""The mean and the standard deviation of a strip's bytes."""
MOST_GRAIN = 14
"""Grey levels. A rim that varies more than this shows ink or shade, and not noise."""
SIDE_MARGIN, END_MARGIN = 0.1, 0.2
"""Line heights of the surroundings above and below a line, and beyond its ends."""
HALVED_FROM = 2.4, 7
"""Heights of a frame, in those of its strip, from which it is warped larger and halved, once and twice."""
CUBIC_BELOW = 0.5
"""A frame that is lower, in the same unit, is enlarged with the cubic filter, which takes longer."""

TURNS = 4


class Kind(IntEnum):
    """What a strip shows. The first TURNS count the quarter turns, anticlockwise, of its characters."""

    ROW = 0
    COLUMN = 1
    """Upright characters in a column whose top is at the strip's left."""
    ROW_OVERTURNED = 2
    COLUMN_OVERTURNED = 3
    OTHER_SCRIPT = 4
    NOT_TEXT = 5


def width_of(frame: Frame, stretch: float = 1, rows: int = HEIGHT, stride: int = STRIDE) -> int:
    """The width in pixels, a multiple of `stride`, of the frame's strip."""
    width = min(max(stretch * HEIGHT * frame.length / frame.height, NARROWEST), WIDEST)
    return stride * round(width * rows / HEIGHT / stride)


def cut(
    pixels: np.ndarray, frame: Frame, stretch: float = 1, rows: int = HEIGHT, stride: int = STRIDE
) -> np.ndarray:
    """The frame's part of a BGR or grey picture, straightened."""
    width, height = width_of(frame, stretch, rows, stride), frame.height
    halvings, (left, top, right, bottom) = bisect_left(HALVED_FROM, height / rows), frame.box
    warped, board = partial(warp, pixels, frame, (width, rows), is_cubic=height < CUBIC_BELOW * rows), None
    # Repeating the picture's edge would draw out every stroke that touches it.
    if min(left, top, pixels.shape[1] - right, len(pixels) - bottom) < -1:
        board = _board_like(warped(), (width << halvings, rows << halvings), height)
    return warped(halvings, board)


def _board_like(strip: np.ndarray, size: tuple[int, int], height: float) -> np.ndarray:
    """Bare board of this size, in the colour of the rim of a strip that is `height` high in its picture.

    Beside a flat fill, grain looks like a blurred character. So a board that will not be smoothed by
    shrinking gets the rim's grain too.
    """
    rows, width = strip.shape[:2]
    rim = np.concatenate([strip[0], strip[-1], strip[:, 0], strip[:, -1]])
    colour = np.sort(rim, axis=0, kind="stable")[len(rim) // 2]
    if size != (width, rows):
        return cv2.repeat(np.repeat(colour[None, None], size[0], axis=1), size[1], 1)
    errors = np.sort(np.abs(rim - colour.astype(int)), axis=None)
    deviation = min(1.48 * errors[len(errors) // 2], MOST_GRAIN)  # As for normal noise.
    coarse = min(round(height), rows)
    grain = np.random.default_rng(0).normal(0, deviation, (coarse, coarse * width // rows + 1))
    grain = cv2.resize(grain.astype(np.float32), size, interpolation=cv2.INTER_CUBIC)
    return np.clip(colour + (grain[..., None] if strip.ndim == 3 else grain), 0, 255).astype(strip.dtype)


def normalise(strip: np.ndarray, channels: int) -> np.ndarray:
    """(height, width, channels) bytes from a BGR or grey strip: the principal axes of its colours.

    The first has bright ink and a fixed spread. The second stays near MID_GREY unless a third colour shows.
    """
    coloured = strip if strip.ndim == 3 else np.dstack([strip, *[np.zeros_like(strip)] * 2])
    return np.ascontiguousarray(
        project(np.ascontiguousarray(coloured, "B"), MID_GREY, SPREAD)[..., :channels]
    )


def unstack(strip: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Set the characters of a COLUMN strip upright and side by side. `centres` are their x, in pixels."""
    rows = len(strip)
    pitch = median(np.diff(centres).tolist()) if len(centres) > 1 else rows
    cell = round(min(max(1.15 * pitch, 0.7 * rows), 1.05 * rows))
    squares = [cv2.getRectSubPix(strip, (cell, rows), (float(x) - 0.5, (rows - 1) / 2)) for x in centres]
    row = cv2.rotate(np.vstack(squares[::-1]), cv2.ROTATE_90_CLOCKWISE)
    return cv2.resize(row, (row.shape[1], rows))
