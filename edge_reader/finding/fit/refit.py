"""Refits each line's top and base line to its blobs by least squares (paper, 6.1.1)."""

from __future__ import annotations

import numpy as np

from ..bands import ANGLE, HEIGHT, LENGTH, TAPER, X, Y
from .members import Members

# Over a line, a tilt of b moves an edge by a mean square of b * b / 3. It counts for less, since the
# verifier is surer of where an edge lies than of how it tilts.
TILT_STRAIN = 0.15


def refit(
    bands: np.ndarray, members: Members, masses: np.ndarray, inset: float, stiffness: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the new bands, and each one's strain: the mean squared move of its edges, in heights.

    Each edge moves inwards by a + b * along, to minimise the sum of `masses` (one a row of `members`)
    times the squared gaps of whole characters, plus `stiffness` times the line's mass times the strain.
    """
    weights, along = masses * members.is_tall, members.along
    ridge = stiffness * members.sum(masses) + 1e-6
    total, first = members.sum(weights) + ridge, members.sum(weights * along)
    second = members.sum(weights * along * along) + ridge * TILT_STRAIN
    misses = weights * (members.gaps.T - inset)
    plain, tilted = (np.array([members.sum(edge) for edge in values]) for values in (misses, misses * along))
    determinant = total * second - first * first
    a, b = (second * plain - first * tilted) / determinant, (total * tilted - first * plain) / determinant

    height, length = bands[:, HEIGHT], bands[:, LENGTH]
    down = height * (a[0] - a[1]) / 2
    moved = bands.copy()
    moved[:, X] -= down * np.sin(bands[:, ANGLE])
    moved[:, Y] += down * np.cos(bands[:, ANGLE])
    moved[:, ANGLE] += np.arctan(height * (b[0] - b[1]) / length)
    moved[:, HEIGHT] *= np.maximum(1 - a[0] - a[1], 0.5)
    steepest = moved[:, HEIGHT] / length
    moved[:, TAPER] = np.clip(bands[:, TAPER] - 2 * height * (b[0] + b[1]) / length, -steepest, steepest)
    return moved, (a * a + b * b * TILT_STRAIN).sum(0)
