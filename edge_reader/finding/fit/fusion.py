"""Fusion moves (paper, 6.2): each blob keeps its label or takes another labeling's, by a minimum cut."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import combinations

import maxflow
import numpy as np

from .energy import OUTLIER, Energy, Labeling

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
    free = np.flatnonzero(current.labels != other.labels)
    if not len(free):
        return current
    # What each blob makes us pay for on each side: a line, and a script numbered after the lines.
    prices = np.concatenate([energy.line_costs, energy.script_costs, [0]])
    script_of = np.append(energy.line_scripts + len(energy.line_costs), OUTLIER)
    sides = np.array([[side.labels, script_of[side.labels]] for side in (current, other)])
    prices[sides[0][sides[0] == sides[1]]] = 0
    sides = sides[:, :, free]
    in_use = np.zeros((2, len(prices)), bool)
    in_use[0, sides[0]] = in_use[1, sides[1]] = True
    shared = np.flatnonzero(in_use[0] & in_use[1] & (prices > 0))
    doubtful = shared[np.argsort(-prices[shared])][:MOST_SHARED].tolist()
    prices[shared] = 0

    costs = np.array([current.costs[free], other.costs[free]])
    ceiling = np.abs(costs).sum() + prices.sum() + 1
    best, lowest = current, energy(current)
    for count in range(len(doubtful) + 1):
        for forbidden in combinations(doubtful, count):
            barred = costs + ceiling * np.isin(sides, forbidden).any(1) if forbidden else costs
            moved = free[_cut(barred, sides, prices, in_use, ceiling)]
            mixture = Labeling(current.labels.copy(), current.costs.copy())
            mixture.labels[moved], mixture.costs[moved] = other.labels[moved], other.costs[moved]
            if (value := energy(mixture)) < lowest:
                best, lowest = mixture, value
    return best


def _cut(
    costs: np.ndarray, sides: np.ndarray, prices: np.ndarray, in_use: np.ndarray, ceiling: float
) -> np.ndarray:
    """Mark the blobs that do best on side 1. They go to the sink, and pay the edge from the source."""
    blobs = costs.shape[1]
    graph = maxflow.GraphFloat(blobs + len(prices), 4 * blobs)
    nodes = graph.add_nodes(blobs + len(prices))
    terminals = np.concatenate([costs - costs.min(0), in_use * prices], 1)
    graph.add_grid_tedges(nodes, terminals[1], terminals[0])
    # A blob that stays on a side drags its line's node there, and that drags its script's, to be paid for.
    # Joining blobs to scripts directly is as right, but a node with so many edges makes the cut quadratic.
    lines, scripts = sides[:, 0], sides[:, 1]
    side, blob = (prices[lines] + prices[scripts] > 0).nonzero()
    if len(blob):
        line, first = np.unique(lines[side, blob], return_index=True)
        tails = np.concatenate([blob, blobs + line])
        heads = blobs + np.concatenate([lines[side, blob], scripts[side[first], blob[first]]])
        paid = np.concatenate([np.ones(len(blob), bool), prices[heads[len(blob) :] - blobs] > 0])
        side = np.concatenate([side, side[first]])
        graph.add_edges(tails, heads, ceiling * paid * (1 - side), ceiling * paid * side)
    graph.maxflow()
    return graph.get_grid_segments(nodes[:blobs])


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
    layers_of_blob = np.zeros(energy.blobs, np.int32)  # One bit a layer.
    layer_of_offer = np.full(len(energy.offer_blobs), -1)
    for offers in labels:
        blobs = energy.offer_blobs[offers]
        taken = int(np.bitwise_or.reduce(layers_of_blob[blobs]))
        if (layer := (~taken & (taken + 1)).bit_length() - 1) < MOST_LAYERS:
            layers_of_blob[blobs] |= 1 << layer
            layer_of_offer[offers] = layer
    layers = range(layer_of_offer.max(initial=-1) + 1)
    return fuse_each(energy, start, (energy.labeling(layer_of_offer == layer) for layer in layers), expired)
