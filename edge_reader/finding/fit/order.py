"""Puts lines in reading order, by cutting the picture into columns and rows again and again."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...result import Line
from ...scripts import Script
from ..bands import turn_over
from ..tables import as_matrix, take
from ._order import order_quads

SIDEWAYS = 0.9  # the sine of the angle
NEIGHBOUR = 2.0  # the summed heights of two lines


def agree_on_direction(bands: np.ndarray, vertical: np.ndarray) -> np.ndarray:
    """Turn over a sideways line that runs against its neighbours, trusting the longer lines more."""
    if len(bands) < 2:
        return bands
    (sideways,) = ((abs(np.sin(bands["angle"])) > SIDEWAYS) & ~vertical).nonzero()
    if len(sideways) < 2:
        return bands
    x, y, angle, length, height, _ = as_matrix(take(bands, sideways)).T
    is_near = (abs(x[:, None] - x) < NEIGHBOUR * (height[:, None] + height)) & (
        2 * abs(y[:, None] - y) < length[:, None] + length
    )
    against = sideways[(is_near @ (np.sin(angle) * length / height)) * np.sin(angle) < 0]
    bands = bands.copy()
    turn_over(bands, against)
    return bands


def reading_order(lines: Sequence[Line]) -> list[int]:
    """Indices. Rows run from the top and columns from the left, but vertical lines from the right."""
    quads, is_vertical = [line.quad for line in lines], [line.vertical for line in lines]
    return order_quads(quads, is_vertical, [line.script == Script.DIGIT for line in lines])
