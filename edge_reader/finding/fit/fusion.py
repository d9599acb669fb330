"""Fusion moves (paper, 6.2): each blob keeps its label or takes another labeling's, by a minimum cut."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import combinations

import maxflow
import numpy as np

from ._moves import Move, assign_layers
from .energy import Energy, Labeling

MOST_SHARED = 3  # Each label that both sides use doubles the cuts. Any more count as paid.
MOST_LAYERS = 12

Chooser = Callable[[Energy, Labeling, list[slice], Callable[[], bool]], Labeling]
"""Improves a labeling with some labels' offers, and asks between moves whether the time is up."""


def fuse(energy: Energy, current: Labeling, other: Labeling) -> Labeling:
    """The best mixture of two labelings (Eq. 6.5). Its energy is never above that of `current`.

    The cost of a line or script that one side alone uses takes one auxiliary node. One that both sides use is
    not submodular, though the paper treats it so. It is a constant if some blob has it on both sides. If not,
    the cut is made with its cost paid, and again with it forbidden.
    """
    move = Move(energy, current, other)
    if not len(move.free):
        return current
    doubtful = move.shared[:MOST_SHARED]
    best, lowest = current, energy(current)
    for count in range(len(doubtful) + 1):
        for forbidden in combinations(doubtful, count):
            if not len(moved := move.free[_cut(move, forbidden)]):
                continue
            mixture = Labeling(current.labels.copy(), current.costs.copy())
            mixture.labels[moved], mixture.costs[moved] = other.labels[moved], other.costs[moved]
            if (value := energy(mixture)) < lowest:
                best, lowest = mixture, value
    return best


def _cut(move: Move, forbidden: tuple[int, ...]) -> np.ndarray:
    """Mark the free blobs that do best on side 1. They go to the sink, and pay the edge from the source."""
    terminals, ends, capacities = move.graph(forbidden)
    graph = maxflow.GraphFloat(terminals.shape[1], ends.shape[1])
    nodes = graph.add_nodes(terminals.shape[1])
    graph.add_grid_tedges(nodes, terminals[1], terminals[0])
    if ends.size:
        graph.add_edges(ends[0], ends[1], capacities[0], capacities[1])
    graph.maxflow()
    return graph.get_grid_segments(nodes[: len(move.free)])


def fuse_each(
    energy: Energy, current: Labeling, others: Iterable[Labeling], expired: Callable[[], bool]
) -> Labeling:
    for other in others:
        current = fuse(energy, current, other)
        if expired():
            break
    return current


def fuse_in_layers(
    energy: Energy, start: Labeling, labels: list[slice], expired: Callable[[], bool]
) -> Labeling:
    """A cut for each layer of lines that share no blob. The best lines are in the first."""
    layer_of_offer = assign_layers(energy.offer_blobs, energy.blobs, labels, MOST_LAYERS)
    layers = range(layer_of_offer.max(initial=-1) + 1)
    return fuse_each(energy, start, (energy.labeling(layer_of_offer == layer) for layer in layers), expired)
