"""Decides from a picture's labels what each of its blobs is."""

from __future__ import annotations

import cv2
import numpy as np

from edge_reader.finding.bands import ANGLE, HEIGHT, LENGTH, quads_of
from edge_reader.finding.blobs.layers import DARK, LIGHT
from edge_reader.finding.blobs.table import PLANE, POLARITY, REACH, SIZE, Blobs
from edge_reader.finding.scaling import Pyramid

from .truth import UNKNOWN, Truth, inside

# As shares of the label's height.
SMALLEST_PART, SMALLEST_CHARACTER, TALLEST = 0.25, 0.5, 1.3
PATCH_CORNERS = np.array([[0, 2], [48, 2], [48, 14]], np.float32)


def blob_targets(
    blobs: Blobs, pyramid: Pyramid, truth: Truth, non_text: int, parts_are_text: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each blob's script, `non_text`, or UNKNOWN for one that teaches nothing; and its weight.

    Text of no one script gets `non_text + 1`. The paper (5.1) counts parts of characters as non-text.
    """
    points = blobs.centres @ np.array([1, 1j])
    targets = np.where(inside(points, truth.ignored).any(1), UNKNOWN, non_text)
    # A picture with many blobs must not drown the others, nor a line with many a word that is one blob.
    weights = np.full(len(blobs), 1 / np.sqrt(10 + len(blobs)))
    for band, script, held in zip(truth.bands, truth.scripts, inside(points, truth.bands).T, strict=True):
        mine = np.flatnonzero(held)
        across = round(band[ANGLE] / (np.pi / 8) + 4) % 8
        thickness = blobs.looks[mine, REACH + across] + blobs.looks[mine, REACH + across + 8]
        size = blobs.looks[mine, SIZE]
        fits = (thickness < TALLEST * band[HEIGHT]) & (size < band[LENGTH] + band[HEIGHT])
        mine, thickness, size = mine[fits], thickness[fits], size[fits]
        is_ink = blobs.facts[mine, POLARITY] == _polarities(pyramid, band)[blobs.facts[mine, PLANE]]
        if parts_are_text:
            targets[mine[targets[mine] == non_text]] = UNKNOWN
            is_ink &= size > SMALLEST_PART * band[HEIGHT]
        else:
            is_ink &= thickness > SMALLEST_CHARACTER * band[HEIGHT]
        targets[mine[is_ink]] = non_text + 1 if script == UNKNOWN else script
        weights[mine[is_ink]] = size[is_ink] / (size[is_ink].sum() + 1)
    return targets, weights


def _polarities(pyramid: Pyramid, band: np.ndarray) -> np.ndarray:
    """For each plane, whether the inside of the band is darker or lighter than its rim."""
    level = min(1, len(pyramid.levels) - 1)
    warp = cv2.getAffineTransform(np.float32(quads_of(band[None])[0, :3] / 2**level - 0.5), PATCH_CORNERS)
    polarities = np.full(3, DARK)
    for index, plane in enumerate(pyramid.levels[level]):
        patch = cv2.warpAffine(plane, warp, (48, 16), borderMode=cv2.BORDER_REPLICATE)
        polarities[index] = DARK if patch[4:12].mean() < np.median(patch[[1, 2, 14, 15]]) else LIGHT
    return polarities
