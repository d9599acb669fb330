"""Proposes lines from blobs that are Delaunay neighbours (paper, 6.1.1)."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from ...network import Network
from ..blobs.table import Blobs, most_promising
from ..budget import Meter
from ..classify.cascade import Likely
from ..effort import Effort
from ..tables import take
from ._edges import list_neighbours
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
    most = meter.afford("propose", len(blobs), effort.most_likely)
    if len(blobs) > most:
        kept = most_promising(text, most, GOOD_TEXT)
        blobs, text, evidence = blobs.take(kept), text[kept], evidence[kept]
    bands, summaries = grow_bands(blobs, text, evidence, effort.least_seed, effort.most_proposals)
    meter.cut_short |= len(bands) == effort.most_proposals
    ranks = ranker(summaries)[:, 0] if ranker else 1 - summaries[:, -1]
    order = np.argsort(-ranks, kind="stable")
    proposals = Proposals(take(bands, order), ranks[order], summaries[order])
    meter.lap("propose", most)
    return proposals


def delaunay_neighbours(points: np.ndarray, layers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's neighbours in its own layer, as `list_neighbours` gives them.

    `points` is (n, 2), not negative, in multiples of a half. The layers are laid side by side, so that one
    triangulation serves them all. Of equal points, one gets the edges.
    """
    if len(points) < 2:
        return np.zeros(len(points) + 1, np.int32), np.empty(0, np.int32)
    spread = 2 * points
    size = cv2.boundingRect(spread)[2:]
    narrow = int(size[1] < size[0])
    spread[:, narrow] += layers * (3 * size[narrow])
    left, top, width, height = cv2.boundingRect(spread)
    triangulation = cv2.Subdiv2D((left - 1, top - 1, width + 2, height + 2))
    triangulation.insert(spread)
    # Points along a line of text make no triangles, so ask for the edges.
    return list_neighbours(spread, layers, np.asarray(triangulation.getEdgeList(), np.float32).reshape(-1, 4))


def grow_bands(
    blobs: Blobs, text: np.ndarray, evidence: np.ndarray, least_seed: float, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `most` bands, and for each its STATISTICS and its blobs' mean `evidence`.

    `text` is each blob's probability of being text. Those of `least_seed` or more are seeds.
    """
    first, neighbours = delaunay_neighbours(blobs.centres, blobs.layers)
    best_first = np.lexsort((-blobs.properties["size"], -text)).astype(np.int32)
    seeds = best_first[: np.count_nonzero(text >= least_seed)]
    return grow(blobs.properties, text, evidence, first, neighbours, seeds, most)
