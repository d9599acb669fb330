"""Ink by signboard fitting (Milevskiy, 4.2): fit the boards' colours, then threshold each board."""

from __future__ import annotations

import math

import cv2
import numpy as np

from ....images.pixels import as_bgr
from ....images.sizes import halve, shrink
from ...blobs.ink import Ink, Layer
from ...scaling import Pyramid
from .boards import find_boards
from .fitting import fit_picture
from .threshold import mark_ink

FITTED_AREA = 10_000  # pixels
MEDIAN_WINDOW = 5  # pixels, at twice the fitted size
THINNEST_BOARD = 20  # pixels at each level. A letter is a region too: at the coarser levels it becomes ink.


def find_ink(pyramid: Pyramid) -> Ink:
    colour = as_bgr(pyramid.colour)
    lab = cv2.cvtColor(colour, cv2.COLOR_BGR2Lab)
    height, width = lab.shape[:2]
    reduction = max(math.sqrt(height * width / FITTED_AREA), 1)
    size = math.ceil(width / reduction), math.ceil(height / reduction)
    # The median wipes out thin strokes, which would blend with their board into a colour of its own.
    wiped = cv2.medianBlur(shrink(lab, (2 * size[0], 2 * size[1])), MEDIAN_WINDOW)
    fitted = np.ascontiguousarray(halve(wiped).transpose(2, 0, 1), np.float32)
    boards = find_boards(fitted, fit_picture(fitted))
    quads = tuple(
        board.quad * (width / size[0], height / size[1])
        for board in boards
        if board.thickness * reduction >= THINNEST_BOARD
    )
    layers = []
    for level in range(len(pyramid.levels)):
        lab = halve(lab) if level else lab
        if thick := [board for board in boards if board.thickness * reduction >= THINNEST_BOARD << level]:
            layers.append(Layer(mark_ink(lab, thick, fitted.shape[1:]), level))
    return Ink(layers, quads)
