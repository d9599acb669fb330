"""Describes blobs as rows of numbers. Training and detection both come through here."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from ...workers import ALONE, Workers
from ..blobs.table import Blobs
from ..scaling import Pyramid
from ..tables import as_matrix, names_of
from . import _describe

PATCH = 16  # pixels a side
HISTOGRAM_BINS = 8
GABOR_ANGLES = (0, 45, 90, 135)
GABOR_WAVELENGTHS = (4, 8)  # pixels of the patch


@dataclass(frozen=True, slots=True)
class Group:
    names: Sequence[str]
    compute: Callable[[Blobs, Pyramid], np.ndarray]


def stretched_patches(blobs: Blobs, pyramid: Pyramid) -> np.ndarray:
    """(n, PATCH * PATCH), each stretched to run from 0 to just under 1."""
    patches = _describe.patches(blobs.components, pyramid.planes, PATCH).reshape(-1, PATCH * PATCH)
    low, high = patches.min(1, keepdims=True), patches.max(1, keepdims=True)
    return (patches - low) / (high - low + np.float32(1))


def intensity_histogram(blobs: Blobs, pyramid: Pyramid) -> np.ndarray:
    """Text has two peaks, ink and ground (paper, 5.2)."""
    bins = (stretched_patches(blobs, pyramid) * HISTOGRAM_BINS).astype(np.intp)
    bins += HISTOGRAM_BINS * np.arange(len(blobs))[:, None]
    counts = np.bincount(bins.ravel(), minlength=HISTOGRAM_BINS * len(blobs))
    return counts.reshape(-1, HISTOGRAM_BINS) / np.float32(PATCH * PATCH)


@cache
def gabor_bank() -> np.ndarray:
    """(PATCH * PATCH, filters * 9 * 2): each filter (Eq. A.9) at nine places, in two phases."""
    columns = []
    for wavelength in GABOR_WAVELENGTHS:
        for angle in np.radians(GABOR_ANGLES):
            for y, x in 4 + 4 * np.indices((3, 3)).reshape(2, -1).T:
                for phase in (0, np.pi / 2):
                    kernel = cv2.getGaborKernel(
                        (2 * PATCH + 1,) * 2, wavelength / 2, angle, wavelength, 1, phase
                    )
                    window = kernel[PATCH - y : 2 * PATCH - y, PATCH - x : 2 * PATCH - x]
                    columns.append((window - window.mean()).ravel())
    return np.array(columns, np.float32).T


def gabor(blobs: Blobs, pyramid: Pyramid) -> np.ndarray:
    """The density of strokes in each direction (paper, 5.2)."""
    # OpenCV's product stays on one thread, where NumPy's takes every core.
    responses = cv2.gemm(stretched_patches(blobs, pyramid), gabor_bank(), 1, None, 0)
    return np.sqrt(np.square(responses).reshape(len(blobs), -1, 9 * 2).sum(2))


GROUPS = {
    "geometry": Group(
        names_of(_describe.GEOMETRY),
        lambda blobs, _: as_matrix(_describe.geometry(blobs.components, blobs.runs, blobs.properties)),
    ),
    "colour": Group(
        names_of(_describe.COLOUR),
        lambda blobs, _: as_matrix(_describe.colour(blobs.components, blobs.properties)),
    ),
    "hog": Group(
        [*map(str, range(0, 360, 45)), *names_of(_describe.HOG)[1:]],
        lambda blobs, pyramid: as_matrix(
            _describe.hog(blobs.components, blobs.runs, blobs.properties, pyramid.planes)
        ),
    ),
    "layout": Group([*map(str, range(9))], lambda blobs, _: _describe.layout(blobs.components, blobs.runs)),
    "context": Group(
        names_of(_describe.CONTEXT),
        lambda blobs, _: as_matrix(_describe.context(blobs.components, blobs.properties)),
    ),
    "histogram": Group([*map(str, range(HISTOGRAM_BINS))], intensity_histogram),
    "gabor": Group([f"{size}px_{angle}" for size in GABOR_WAVELENGTHS for angle in GABOR_ANGLES], gabor),
}


def cheap(groups: Sequence[str]) -> list[str]:
    """The groups that need no look at a blob's pixels or neighbours."""
    return [group for group in groups if group in ("geometry", "colour")]


def feature_names(groups: Sequence[str]) -> list[str]:
    return [f"{group}.{name}" for group in groups for name in GROUPS[group].names]


def describe(blobs: Blobs, pyramid: Pyramid, groups: Sequence[str], workers: Workers = ALONE) -> np.ndarray:
    """(blobs, features) float32, with the columns of `feature_names(groups)`."""
    if not len(blobs):
        return np.empty((0, len(feature_names(groups))), np.float32)
    parts = workers.map(lambda group: GROUPS[group].compute(blobs, pyramid), groups)
    return np.concatenate(parts, 1, dtype=np.float32)
