"""The shape of a line: a top line and a base line that need not be parallel, and an extent.

A table of bands is (n, 6) float32, in the pixels of level 0. A band's own frame has `along` in the reading
direction and `across` from its top to its base, both from its centre.
"""

from __future__ import annotations

import numpy as np

# The columns, as in band.pxd. TAPER is the height gained for each pixel along.
X, Y, ANGLE, LENGTH, HEIGHT, TAPER = range(6)

NO_BANDS = np.empty((0, 6), np.float32)
ALONG, ACROSS = np.array([-0.5, 0.5, 0.5, -0.5]), np.array([-0.5, -0.5, 0.5, 0.5])


def quads_of(bands: np.ndarray) -> np.ndarray:
    """(n, 4, 2), clockwise from the start of the top line."""
    x, y, angle, length, height, taper = bands.T[..., None]
    along = ALONG * length
    corners = x + 1j * y + np.exp(1j * angle) * (along + 1j * ACROSS * (height + taper * along))
    return corners.view(np.float64).reshape(-1, 4, 2)


def bands_of(quads: np.ndarray) -> np.ndarray:
    """The inverse of `quads_of`. A quad with slanted ends gets square ones."""
    a, b, c, d = (quads[..., 0] + 1j * quads[..., 1]).T
    centre, axis = (a + b + c + d) / 4, (b + c - a - d) / 2
    length, angle = np.maximum(abs(axis), 1e-3), np.angle(axis)
    first, last = abs((np.array([d - a, c - b]) * np.exp(-1j * angle)).imag)
    columns = (
        centre.real,
        centre.imag,
        angle,
        length,
        np.maximum((first + last) / 2, 1e-3),
        (last - first) / length,
    )
    return np.stack(columns, 1).astype(np.float32)
