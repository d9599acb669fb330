"""The one table of blobs that every source fills and every later stage reads."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..scaling import Pyramid
from ..workers import ALONE, Workers
from ._components import label
from ._measure import measure
from .layers import Layer

# The columns, as in rows.pxd.
LEFT, TOP, RIGHT, BOTTOM, AREA, LINKS, SHARED, FIRST_RUN, RUNS, LEVEL, PLANE, POLARITY = range(12)
X, Y, SIZE, STROKE, CONTRAST = range(5)
REACH = 13

# What can be a character, a part of one or a short word, in pixels at the blob's own level.
LEAST_AREA, SHORTEST, LONGEST, THICKEST = 8, 5, 130, 56


@dataclass(frozen=True, slots=True)
class Blobs:
    facts: np.ndarray
    """(n, 12) int32, at each blob's own level: its box, counts of its pixels, its runs and its layer."""
    runs: np.ndarray
    """(m, 3) int32: row, first column and end column. A blob's runs lie together."""
    looks: np.ndarray
    """(n, 29) float32, in the pixels of level 0: centre, size, stroke, colours, and reach in 16 directions.

    The reach makes a blob's width along any line one look-up, so tilted text needs no special case.
    """

    @classmethod
    def of(cls, facts: np.ndarray, runs: np.ndarray, pyramid: Pyramid) -> Blobs:
        return cls(facts, runs, measure(facts, runs, pyramid.planes))

    def __len__(self) -> int:
        return len(self.facts)

    def take(self, chosen: np.ndarray) -> Blobs:
        return Blobs(self.facts[chosen], self.runs, self.looks[chosen])

    @property
    def centres(self) -> np.ndarray:
        return np.ascontiguousarray(self.looks[:, X : Y + 1])

    @property
    def quads(self) -> np.ndarray:
        """(n, 4, 2): the upright boxes, in the pixels of level 0."""
        corners = (
            self.facts[:, [LEFT, TOP, RIGHT, TOP, RIGHT, BOTTOM, LEFT, BOTTOM]] << self.facts[:, [LEVEL]]
        )
        return corners.reshape(-1, 4, 2).astype(np.float32)


def find_components(layers: list[Layer], workers: Workers = ALONE) -> tuple[np.ndarray, np.ndarray]:
    """The `facts` and `runs` of every component of a fitting size."""
    facts, runs, offset = [np.empty((0, 12), np.int32)], [np.empty((0, 3), np.int32)], 0
    for layer_facts, layer_runs in workers.map(_label_layer, layers):
        layer_facts[:, FIRST_RUN] += offset
        facts.append(layer_facts)
        runs.append(layer_runs)
        offset += len(layer_runs)
    return np.concatenate(facts), np.concatenate(runs)


def _label_layer(layer: Layer) -> tuple[np.ndarray, np.ndarray]:
    ink = np.ascontiguousarray(layer.ink, np.uint8)
    return label(ink, layer.level, layer.plane, LEAST_AREA, SHORTEST, LONGEST, THICKEST)


def most_promising(promise: np.ndarray, most: int, good: float = np.inf) -> np.ndarray:
    """The indices of at most `most` blobs, in their own order.

    If even the `good` ones are too many, this is a page of text, and blobs are taken from the top down.
    Then some lines stay whole, where a choice by promise would leave holes in all of them.
    """
    if len(promise) <= most or np.count_nonzero(promise >= good) > most:
        return np.arange(min(most, len(promise)))
    return np.sort(np.argsort(-promise, kind="stable")[:most])
