"""Segments a picture by Felzenszwalb and Huttenlocher (2004), on its 4-connected grid of pixels."""

from __future__ import annotations

import numpy as np

from ._superpixels import merge

WEIGHT_STEPS = 16  # to a Lab unit. Whole numbers sort in linear time.


def neighbours(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values at the two ends of every edge of the grid."""
    return (
        np.concatenate([values[:-1], values[:, :-1]], axis=None),
        np.concatenate([values[1:], values[:, 1:]], axis=None),
    )


def colour_steps(lab: np.ndarray) -> np.ndarray:
    """The distance in colour along every edge of the grid."""
    return np.sqrt(sum(np.subtract(*neighbours(channel)) ** 2 for channel in lab))


def segment(
    shape: tuple[int, ...], edges: np.ndarray, weights: np.ndarray, scale: float, smallest: int
) -> np.ndarray:
    """Merge along `edges`, given by rising weight. Segments are numbered from 0, the largest first."""
    pixels = np.arange(shape[0] * shape[1], dtype=np.intc).reshape(shape)
    first, second = neighbours(pixels)
    roots = merge(first[edges], second[edges], weights, pixels.size, scale, smallest)
    sizes = np.bincount(roots)
    used = np.flatnonzero(sizes)
    rank = np.zeros(len(sizes), np.intc)
    rank[used[np.argsort(-sizes[used], kind="stable")]] = np.arange(len(used))
    return rank[roots].reshape(shape)


def superpixels(lab: np.ndarray, scale: float, smallest: int) -> np.ndarray:
    """`lab` is (3, height, width) float32."""
    steps = (colour_steps(lab) * WEIGHT_STEPS).astype(np.uint16)
    order = np.argsort(steps, kind="stable")
    return segment(lab.shape[1:], order, steps[order].astype(np.float32) / WEIGHT_STEPS, scale, smallest)


def connected(shape: tuple[int, ...], is_joined: np.ndarray) -> np.ndarray:
    """The components that the joined edges make, numbered as by `segment`."""
    edges = np.flatnonzero(is_joined)
    return segment(shape, edges, np.zeros(len(edges), np.float32), 0, 0)
