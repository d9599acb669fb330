"""Proposes lines from blobs that are Delaunay neighbours (paper, 6.1.1)."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from ..blobs.table import Blobs, most_promising
from ..budget import Meter
from ..classify.cascade import Likely
from ..effort import Effort
from ..network import Network
from ..tables import take
from ._grow import grow

GOOD_TEXT = 0.5  # See most_promising.


@dataclass(frozen=True, slots=True)
class Proposals:
    """The best first."""

    bands: np.ndarray
    ranks: np.ndarray
    summaries: np.ndarray
    """What the ranker takes: each band's STATISTICS, then its blobs' mean features and probabilities."""


def propose(likely: Likely, ranker: Network | None, effort: Effort, meter: Meter) -> Proposals:
    """Grow bands and rank them. Without a ranker, a band ranks by its blobs' probability of being text."""
    blobs, text = likely.blobs, likely.text
    evidence = np.concatenate([likely.features, likely.probabilities], 1)
    most = meter.afford("propose", min(len(blobs), effort.most_likely))
    if len(blobs) > most:
        kept = most_promising(text, most, GOOD_TEXT)
        blobs, text, evidence = blobs.take(kept), text[kept], evidence[kept]
    bands, summaries = grow_bands(blobs, text, evidence, effort.least_seed, effort.most_proposals)
    ranks = ranker(summaries)[:, 0] if ranker else 1 - summaries[:, -1]
    order = np.argsort(-ranks, kind="stable")
    proposals = Proposals(take(bands, order), ranks[order], summaries[order])
    meter.lap("propose", most)
    return proposals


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


def grow_bands(
    blobs: Blobs, text: np.ndarray, evidence: np.ndarray, least_seed: float, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `most` bands, and for each its STATISTICS and its blobs' mean `evidence`.

    `text` is each blob's probability of being text. Those of `least_seed` or more are seeds.
    """
    edges = delaunay_edges(blobs.centres, blobs.layers)
    first = edges[:, 0].searchsorted(np.arange(len(blobs) + 1)).astype(np.int32)
    best_first = np.lexsort((-blobs.properties["size"], -text)).astype(np.int32)
    seeds = best_first[: np.count_nonzero(text >= least_seed)]
    return grow(blobs.properties, text, evidence, first, np.ascontiguousarray(edges[:, 1]), seeds, most)
