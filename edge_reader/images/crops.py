"""Cuts a line out of its picture, straight and upright."""

from __future__ import annotations

import cv2
import numpy as np

from ..result import Line
from .picture import Picture
from .sizes import shrink

MARGIN = 0.12  # line heights of the surroundings on every side, so that a tight quad clips no stroke
LONGEST = 16_000  # pixels
LEAST_WARP = 0.6  # the smallest scale at which a warp still sees every stroke


def _size_of(quad: np.ndarray) -> np.ndarray:
    top, right, bottom, left = np.linalg.norm(np.roll(quad, -1, axis=0) - quad, axis=1)
    return np.maximum([(top + bottom) / 2, (left + right) / 2], 1.0)


def straighten(picture: Picture, line: Line, height: int | None = None) -> np.ndarray:
    """The line as if seen from straight ahead, with MARGIN around it: BGR or grey, as the picture is.

    `height` is the crop's size across the line, in pixels; by default the picture's own resolution is kept.
    A vertical line stays a column, so there `height` is the crop's width.
    """
    across = 0 if line.vertical else 1
    quad = np.array(line.quad)
    pixels, origin, fineness = picture.showing([*quad.min(0), *quad.max(0)], _size_of(quad)[across])
    quad = (quad - origin) * fineness
    size = _size_of(quad)
    margin = MARGIN * size[across]
    framed = size + 2 * margin
    scale = min(height / framed[across] if height else 1.0, LONGEST / framed.max())
    # Warping skips pixels when it shrinks, so warp at a multiple of the size wanted and shrink afterwards.
    wanted = np.maximum(np.rint(framed * scale), 1).astype(int)
    warped = wanted
    while warped[across] < LEAST_WARP * framed[across] and 2 * warped.max() <= LONGEST:
        warped = 2 * warped
    corners = (margin + np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * size) * warped / framed
    # A quad's corners lie on the edges of pixels, and OpenCV counts from their centres.
    to_picture = cv2.getPerspectiveTransform(*(np.asarray(q - 0.5, np.float32) for q in (corners, quad)))
    flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if scale > 1 else cv2.INTER_LINEAR)
    crop = cv2.warpPerspective(pixels, to_picture, warped.tolist(), None, flags, cv2.BORDER_REPLICATE)
    return shrink(crop, (int(wanted[0]), int(wanted[1])))
