"""A band is the shape of a line: a top line and a base line that need not be parallel, and an extent."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from .tables import BAND, as_matrix

NO_BANDS = np.empty(0, BAND)
ALONG, ACROSS = np.array([-0.5, 0.5, 0.5, -0.5]), np.array([-0.5, -0.5, 0.5, 0.5])


def make_bands(rows: ArrayLike) -> np.ndarray:
    """A table of bands from rows of x, y, angle, length, height and taper."""
    return np.array(rows, np.float32, order="C").reshape(-1).view(BAND)


def quads_of(bands: np.ndarray) -> np.ndarray:
    """(n, 4, 2), clockwise from the start of the top line."""
    x, y, angle, length, height, taper = as_matrix(bands).T[..., None]
    along = ALONG * length
    corners = x + 1j * y + np.exp(1j * angle) * (along + 1j * ACROSS * (height + taper * along))
    return corners.view(np.float64).reshape(-1, 4, 2)


def bands_of(quads: np.ndarray) -> np.ndarray:
    """The inverse of `quads_of`. A quad with slanted ends gets square ones."""
    a, b, c, d = (quads[..., 0] + 1j * quads[..., 1]).T
    centre, axis = (a + b + c + d) / 4, (b + c - a - d) / 2
    length, angle = np.maximum(abs(axis), 1e-3), np.angle(axis)
    first, last = abs((np.array([d - a, c - b]) * np.exp(-1j * angle)).imag)
    height, taper = np.maximum((first + last) / 2, 1e-3), (last - first) / length
    return make_bands(np.stack([centre.real, centre.imag, angle, length, height, taper], 1))


def turn_over(bands: np.ndarray, rows: np.ndarray) -> None:
    """Make some bands read the other way, in place. Each keeps its outline."""
    bands["angle"][rows] += np.pi
    bands["taper"][rows] *= -1
