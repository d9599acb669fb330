"""Proposes lines from blobs that are Delaunay neighbours (paper, 6.1.1)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from ...network import Network
from ...workers import ALONE, Workers
from ..blobs.table import Blobs, most_promising
from ..budget import Meter
from ..classify.cascade import Likely
from ..effort import Effort
from ..tables import join, take
from ._edges import list_neighbours
from ._grow import grow

GOOD_TEXT = 0.5  # See most_promising.
LEAST_SHARED = 400  # seeds or bands. Fewer are done in less time than another thread takes to wake.


@dataclass(frozen=True, slots=True)
class Proposals:
    """The best first."""

    bands: np.ndarray
    ranks: np.ndarray
    summaries: np.ndarray
    """What the ranker takes: each band's STATISTICS, then its blobs' mean features and probabilities."""


def propose(
    likely: Likely, ranker: Network | None, effort: Effort, meter: Meter, workers: Workers = ALONE
) -> Proposals:
    """Grow bands and rank them. Without a ranker, a band ranks by its blobs' probability of being text."""
    blobs, text = likely.blobs, likely.text
    evidence = np.concatenate([likely.features, likely.probabilities], 1)
    most = meter.afford("propose", len(blobs), effort.most_likely)
    if len(blobs) > most:
        kept = most_promising(text, most, GOOD_TEXT)
        blobs, text, evidence = blobs.take(kept), text[kept], evidence[kept]
    bands, summaries = grow_bands(blobs, text, evidence, effort.least_seed, effort.most_proposals, workers)
    meter.cut_short |= len(bands) == effort.most_proposals
    ranks = workers.by_rows(ranker, summaries, LEAST_SHARED)[:, 0] if ranker else 1 - summaries[:, -1]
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
    blobs: Blobs,
    text: np.ndarray,
    evidence: np.ndarray,
    least_seed: float,
    most: int,
    workers: Workers = ALONE,
) -> tuple[np.ndarray, np.ndarray]:
    """Return at most `most` bands, and for each its STATISTICS and its blobs' mean `evidence`.

    `text` is each blob's probability of being text. Those of `least_seed` or more are seeds.
    """
    layers = blobs.layers
    first, neighbours = delaunay_neighbours(blobs.centres, layers)
    best_first = np.lexsort((-blobs.properties["size"], -text)).astype(np.int32)
    seeds = best_first[: np.count_nonzero(text >= least_seed)]
    grow_from = partial(grow, blobs.properties, text, evidence, first, neighbours, most)
    if workers.count == 1 or len(seeds) < LEAST_SHARED:
        return grow_from(seeds)[:2]
    # A band never leaves its layer, so each thread grows some layers. The bands keep their seeds' order.
    shares = _share_out(layers[seeds], workers.count)
    bands, summaries, origins = zip(*workers.map(grow_from, [seeds[share] for share in shares]), strict=True)
    turns = np.concatenate([share[own] for share, own in zip(shares, origins, strict=True)])
    order = turns.argsort(kind="stable")[:most]
    return take(join(*bands), order), np.concatenate(summaries)[order]


def _share_out(layers: np.ndarray, count: int) -> list[np.ndarray]:
    """`count` lists of indices of about one length. Those of a layer are all in the same one."""
    sizes, loads = np.bincount(layers), [0] * count
    owners = np.zeros(len(sizes), int)
    for layer in np.argsort(-sizes):
        owners[layer] = owner = loads.index(min(loads))
        loads[owner] += sizes[layer]
    return [np.flatnonzero(owners[layers] == owner) for owner in range(count)]
