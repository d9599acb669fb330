"""Ink from Sobel edges above a fixed level (Milevskiy, 4.1.1)."""

from __future__ import annotations

import cv2
import numpy as np

from ..blobs.layers import Ink, Layer
from ..scaling import LUMA, Pyramid
from .window import as_ink

WEAKEST_EDGE = 80  # Sobel's units: a sharp step of one grey level gives 4
SIDE_WINDOW = 7  # pixels


def threshold(grey: np.ndarray) -> np.ndarray:
    """Each edge is split into its dark and its light side, because later stages ask for a polarity."""
    dx, dy = (cv2.Sobel(grey, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    is_edge = cv2.magnitude(dx, dy) > WEAKEST_EDGE
    middle = cv2.blur(grey, (SIDE_WINDOW, SIDE_WINDOW))
    return as_ink(is_edge & (grey < middle), is_edge & (grey > middle))


def find_ink(pyramid: Pyramid) -> Ink:
    return Ink([Layer(threshold(planes[LUMA]), level) for level, planes in enumerate(pyramid.levels)])
