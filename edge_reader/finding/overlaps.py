"""How far quads cover each other."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import ArrayLike

RIVAL = 0.3  # Two lines are rivals if they share this much of the smaller one's area.


def overlaps(these: ArrayLike, those: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of quads, the shared area over their union, and over the smaller one."""
    a, b = (np.array(quads, np.float32).reshape(-1, 4, 2) for quads in (these, those))
    near = ((a.min(1)[:, None] < b.max(1)) & (b.min(1) < a.max(1)[:, None])).all(2)
    shared = np.zeros(near.shape)
    for i, j in zip(*near.nonzero(), strict=True):
        shared[i, j] = cv2.intersectConvexConvex(a[i], b[j])[0]
    area_a, area_b = (np.array([max(cv2.contourArea(quad), 1e-6) for quad in quads]) for quads in (a, b))
    smaller = np.minimum.outer(area_a, area_b)
    shared = shared.clip(0, smaller)
    return shared / (np.add.outer(area_a, area_b) - shared), shared / smaller
