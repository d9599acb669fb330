"""The one table of blobs that every source fills and every later stage reads."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...workers import ALONE, Workers
from ..budget import Meter
from ..effort import Effort
from ..scaling import Pyramid
from ..tables import COMPONENT, RUN, join, take
from ._components import label
from ._measure import measure
from .ink import Ink, Layer

# What can be a character, a part of one or a short word, in pixels at the blob's own level.
LEAST_AREA, SHORTEST, LONGEST, THICKEST = 11, 5, 130, 56

Regrouping = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From tables of components and runs to new ones."""


@dataclass(frozen=True, slots=True)
class Blobs:
    components: np.ndarray
    """A COMPONENT for each blob: its box, counts of its pixels, its runs and its layer."""
    runs: np.ndarray
    """A table of RUN. A blob's runs lie together."""
    properties: np.ndarray
    """The PROPERTIES of each blob: centre, size, stroke, colours, and reach in 16 directions.

    The reach makes a blob's width along any line one look-up, so tilted text needs no special case.
    """

    @classmethod
    def of(cls, components: np.ndarray, runs: np.ndarray, pyramid: Pyramid) -> Blobs:
        return cls(components, runs, measure(components, runs, pyramid.planes))

    def __len__(self) -> int:
        return len(self.components)

    def take(self, rows: np.ndarray) -> Blobs:
        return Blobs(take(self.components, rows), self.runs, take(self.properties, rows))

    @property
    def centres(self) -> np.ndarray:
        return np.array([self.properties["x"], self.properties["y"]]).T.copy()

    @property
    def layers(self) -> np.ndarray:
        """A number for each blob, which those of one level, plane and polarity share."""
        return self.components["polarity"] + 2 * (self.components["plane"] + 3 * self.components["level"])

    @property
    def quads(self) -> np.ndarray:
        """(n, 4, 2): the upright boxes, in the pixels of level 0."""
        sides = ("left", "top", "right", "top", "right", "bottom", "left", "bottom")
        corners = [self.components[side] << self.components["level"] for side in sides]
        return np.stack(corners, 1).reshape(-1, 4, 2).astype(np.float32)


def find_blobs(
    ink: Ink,
    pyramid: Pyramid,
    effort: Effort,
    meter: Meter,
    regroup: Regrouping | None = None,
    workers: Workers = ALONE,
) -> Blobs:
    """Label the ink, and measure as many of its components as the effort and the budget allow."""
    components, runs = find_components(ink.layers, workers)
    meter.lap("blobs", pyramid.size[0] * pyramid.size[1])
    most = meter.afford("gate", len(components), effort.most_blobs)
    if len(components) > most:  # Specks of noise and foliage at the finest level go first.
        components = take(components, most_promising(components["area"] << components["level"], most))
    if regroup:
        components, runs = regroup(components, runs)
    return Blobs.of(components, runs, pyramid)


def find_components(layers: list[Layer], workers: Workers = ALONE) -> tuple[np.ndarray, np.ndarray]:
    """Tables of every component of a fitting size, and of their runs."""
    components, runs, offset = [np.empty(0, COMPONENT)], [np.empty(0, RUN)], 0
    for layer_components, layer_runs in workers.map(_label_layer, layers):
        layer_components["first_run"] += offset
        components.append(layer_components)
        runs.append(layer_runs)
        offset += len(layer_runs)
    return join(*components), join(*runs)


def _label_layer(layer: Layer) -> tuple[np.ndarray, np.ndarray]:
    ink = np.ascontiguousarray(layer.ink, np.uint8)
    return label(ink, layer.level, layer.plane, LEAST_AREA, SHORTEST, LONGEST, THICKEST)


def most_promising(promise: np.ndarray, most: int, good: float = np.inf) -> np.ndarray:
    """The indices of at most `most` blobs, in their own order.

    If even the `good` ones are too many, this is a page of text, and they are taken from the top down.
    Then some lines stay whole, where a choice by promise would leave holes in all of them.
    """
    if len(promise) <= most:
        return np.arange(len(promise))
    if len(good_ones := np.flatnonzero(promise >= good)) > most:
        return good_ones[:most]
    return np.sort(np.argsort(-promise, kind="stable")[:most])
