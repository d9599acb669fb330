"""Proposes lines from blobs that are Delaunay neighbours (paper, 6.1.1)."""

from __future__ import annotations

import cv2
import numpy as np

from ..blobs.table import LEVEL, PLANE, POLARITY, SIZE, Blobs
from ._grow import STATISTICS, grow

__all__ = ["STATISTICS", "delaunay_edges", "propose"]


def delaunay_edges(points: np.ndarray, layers: np.ndarray) -> np.ndarray:
    """(m, 2) indices: both directions of each edge between points of one layer, sorted by the first.

    `points` is (n, 2), not negative, in multiples of a half. The layers are laid side by side, so that one
    triangulation serves them all. Of equal points, one gets the edges.
    """
    if len(points) < 2:
        return np.empty((0, 2), np.int32)
    spread = 2 * points
    size = spread.max(0) + 1
    narrow = size.argmin()
    spread[:, narrow] += layers * (3 * size[narrow])
    width, height = (int(side) + 2 for side in spread.max(0))
    triangulation = cv2.Subdiv2D((-1, -1, width + 1, height + 1))
    triangulation.insert(spread)
    # Points along a line of text make no triangles, so ask for the edges. They come as coordinates.
    keys = spread.view(np.int64).ravel()
    ends = np.ascontiguousarray(triangulation.getEdgeList(), np.float32).view(np.int64).reshape(-1, 2)
    order = keys.argsort(kind="stable")
    edges = order[np.minimum(keys[order].searchsorted(ends), len(keys) - 1)]
    real = keys[edges] == ends
    edges = edges[real[:, 0] & real[:, 1] & (layers[edges[:, 0]] == layers[edges[:, 1]])]
    edges = np.concatenate([edges, edges[:, ::-1]], dtype=np.int32)
    return edges[edges[:, 0].argsort(kind="stable")]


def propose(
    blobs: Blobs, text: np.ndarray, evidence: np.ndarray, least_seed: float, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `most` bands, and for each its STATISTICS and its blobs' mean `evidence`.

    `text` is each blob's probability of being text. Those of `least_seed` or more are seeds.
    """
    facts = blobs.facts
    layers = facts[:, POLARITY] + 2 * (facts[:, PLANE] + 3 * facts[:, LEVEL])
    edges = delaunay_edges(blobs.centres, layers)
    first = edges[:, 0].searchsorted(np.arange(len(blobs) + 1)).astype(np.int32)
    seeds = np.lexsort((-blobs.looks[:, SIZE], -text))[: np.count_nonzero(text >= least_seed)].astype(
        np.int32
    )
    return grow(blobs.looks, text, evidence, first, np.ascontiguousarray(edges[:, 1]), seeds, most)
