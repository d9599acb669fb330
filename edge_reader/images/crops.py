"""Cuts a line out of its picture, straight and upright."""

from __future__ import annotations

import cv2
import numpy as np

from ..result import Line
from ._frames import Frame
from .picture import Picture
from .sizes import halve

SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
MARGIN = 0.12  # line heights of the surroundings on every side, so that a tight quad clips no stroke
LONGEST = 16_000  # pixels
LEAST_WARP = 0.6  # the smallest scale at which a warp still sees every stroke


def straighten(picture: Picture, line: Line, height: int | None = None) -> np.ndarray:
    """The line as if seen from straight ahead, with MARGIN around it: BGR or grey, as the picture is.

    `height` is the crop's size across the line, in pixels; by default the picture's own resolution is kept.
    A vertical line stays a column, so there `height` is the crop's width.
    """
    frame = Frame.of_line(line)
    pixels, origin, fineness = picture.showing(frame.box, frame.height)
    frame = frame.moved(origin, fineness)
    framed = np.add(frame.size, 2 * MARGIN * frame.height)
    scale = min(height / framed[1] if height else 1.0, LONGEST / framed.max())
    width, rows = np.maximum(np.rint(framed * scale), 1).astype(int).tolist()
    halvings = 0
    while rows << halvings < LEAST_WARP * framed[1] and max(width, rows) << (halvings + 1) <= LONGEST:
        halvings += 1
    # The margin is equally wide on the sign, and so in perspective here.
    corners = (SQUARE - 0.5) * framed / frame.size
    outer = Frame.of(cv2.perspectiveTransform(corners[None], frame.homography(1, 1))[0] + 0.5)
    crop = warp(pixels, outer, (width, rows), halvings, is_cubic=scale > 1)
    return cv2.rotate(crop, cv2.ROTATE_90_CLOCKWISE) if line.vertical else crop


def warp(
    pixels: np.ndarray,
    frame: Frame,
    size: tuple[int, int],
    halvings: int = 0,
    board: np.ndarray | None = None,
    *,
    is_cubic: bool,
) -> np.ndarray:
    """The frame's part of a BGR or grey picture, straightened to a (width, height).

    A warp skips pixels when it shrinks, so large text is warped to a multiple of the size and then halved.
    Beyond the picture, its edge is repeated, unless there is a `board` of that larger size to draw on.
    """
    larger = size[0] << halvings, size[1] << halvings
    method = cv2.INTER_CUBIC if is_cubic else cv2.INTER_LINEAR
    border = cv2.BORDER_REPLICATE if board is None else cv2.BORDER_TRANSPARENT
    to_picture = frame.homography(*larger)
    crop = cv2.warpPerspective(pixels, to_picture, larger, board, cv2.WARP_INVERSE_MAP | method, border)
    for _ in range(halvings):
        crop = halve(crop)
    return crop
