"""A board's colour: a plane and a deviation for each of L, a and b (Milevskiy, 4.2.1).

Colours are in OpenCV's 8-bit Lab units, and the centre of pixel (x, y) lies at (x + 0.5, y + 0.5).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from . import _planes

LEAST_DEVIATION = np.array([8.0, 3.0, 3.0])  # Lab units; with less, one board's stains get models too
STEPS_PER_NAT = 20  # so the highest cost, 255, is about that of a colour drawn at random
PIXEL_VARIANCE = np.diag([1 / 12, 1 / 12, 0])  # of x and y over one pixel; keeps a single row's fit regular


@dataclass(frozen=True, slots=True)
class Models:
    planes: np.ndarray
    """(n, 3, 3) float32: `(x, y, 1) @ planes[i]` is the colour that model i expects."""
    deviations: np.ndarray
    """(n, 3) float32."""


def fit_models(lab: np.ndarray, labels: np.ndarray, count: int) -> Models:
    """The least-squares model of each label below `count`. Each must have a pixel.

    Residuals are taken along the colour axis. At right angles to the plane, as in Eq. 4.6, they would mix
    pixels with colour units, and a steep plane would seem to fit anything.
    """
    sums = _planes.moments(lab, labels, count)
    means = sums / sums[:, 2:3, 2:3]
    places, mixed = means[:, :3, :3] + PIXEL_VARIANCE, means[:, :3, 3:]
    planes = np.linalg.solve(places, mixed)
    variances = np.diagonal(means[:, 3:, 3:], axis1=1, axis2=2) - (planes * mixed).sum(axis=1)
    deviations = np.sqrt(np.maximum(variances, LEAST_DEVIATION**2))
    return Models(planes.astype(np.float32), deviations.astype(np.float32))


def data_costs(lab: np.ndarray, models: Models) -> np.ndarray:
    """Eq. 4.5 for each model and pixel: (n, height, width) uint8, in steps of 1 / STEPS_PER_NAT."""
    weights = STEPS_PER_NAT / (2 * models.deviations**2)
    base = STEPS_PER_NAT * np.log(models.deviations).sum(axis=1)
    return _planes.data_costs(lab, models.planes, weights, base)
