"""The paper's unit: one of the three horizontal bands of a grey 256x256 picture."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from edge_reader.images.sizes import shrink

from ...labels import Label

SIDE = 256  # pixels
BANDS = 3
BAND_HEIGHT = SIDE // BANDS
SHARE_OF_LABEL = 0.3  # under 1 / BANDS, so that every label makes some band text
SHARE_OF_BAND = 0.1
NO_TEXT, TEXT, UNKNOWN = 0, 1, -1


def cut_bands(pixels: np.ndarray) -> np.ndarray:
    """(BANDS, BAND_HEIGHT, SIDE) uint8, from a BGR or grey picture."""
    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    return shrink(grey, (SIDE, SIDE))[: BANDS * BAND_HEIGHT].reshape(BANDS, BAND_HEIGHT, SIDE)


def label_bands(labels: Sequence[Label], width: int, height: int) -> np.ndarray:
    """TEXT where a band holds a fair share of a label, or a label a fair share of the band.

    A band whose only text is in ignored regions is UNKNOWN, and counts neither way.
    """
    truth = np.full(BANDS, NO_TEXT)
    rows = np.linspace(0, height, BANDS + 1)
    bands = [np.array([[0, a], [width, a], [width, b], [0, b]], np.float32) for a, b in pairwise(rows)]
    for label in sorted(labels, key=lambda label: not label.ignored):
        hull = cv2.convexHull(label.quad)
        if cv2.contourArea(hull) > 0:
            shared = np.array([cv2.intersectConvexConvex(hull, band)[0] for band in bands])
            enough = min(SHARE_OF_LABEL * shared.sum(), SHARE_OF_BAND * width * height / BANDS)
            truth[shared > max(enough, 0)] = UNKNOWN if label.ignored else TEXT
    return truth
