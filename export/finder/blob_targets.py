"""Decides from a picture's labels what each of its blobs is."""

from __future__ import annotations

import cv2
import numpy as np

from edge_reader.finding.bands import quads_of
from edge_reader.finding.blobs.ink import DARK, LIGHT
from edge_reader.finding.blobs.table import Blobs
from edge_reader.finding.scaling import Pyramid

from .truth import UNKNOWN, Truth, inside

# As shares of the label's height.
SMALLEST_PART, SMALLEST_CHARACTER, TALLEST = 0.25, 0.5, 1.3
FEW_BLOBS = 10  # are added to each picture's count, so that a nearly empty one does not weigh too much

# A label is straightened into a patch, whose middle rows are compared with those at the label's edges.
PATCH_SIZE = 48, 16
PATCH_CORNERS = np.array([[0, 2], [48, 2], [48, 14]], np.float32)
INNER_ROWS, RIM_ROWS = slice(4, 12), [1, 2, 14, 15]


def blob_targets(
    blobs: Blobs, pyramid: Pyramid, truth: Truth, non_text: int, parts_are_text: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each blob's script, `non_text`, or UNKNOWN for one that teaches nothing; and its weight.

    Text of no one script gets `non_text + 1`. The paper (5.1) counts parts of characters as non-text.
    """
    points = blobs.centres @ np.array([1, 1j])
    targets = np.where(inside(points, truth.ignored).any(1), UNKNOWN, non_text)
    # A picture with many blobs must not drown the others, nor a line with many a word that is one blob.
    weights = np.full(len(blobs), 1 / np.sqrt(FEW_BLOBS + len(blobs)))
    for band, script, held in zip(truth.bands, truth.scripts, inside(points, truth.bands).T, strict=True):
        mine = np.flatnonzero(held)
        reach = blobs.properties["reach"][mine]
        half_turn = reach.shape[1] // 2
        across = round(band["angle"] / (np.pi / half_turn) + half_turn // 2) % half_turn
        thickness = reach[:, across] + reach[:, across + half_turn]
        size = blobs.properties["size"][mine]
        fits = (thickness < TALLEST * band["height"]) & (size < band["length"] + band["height"])
        mine, thickness, size = mine[fits], thickness[fits], size[fits]
        is_ink = (
            blobs.components["polarity"][mine] == _polarities(pyramid, band)[blobs.components["plane"][mine]]
        )
        if parts_are_text:
            targets[mine[targets[mine] == non_text]] = UNKNOWN
            is_ink &= size > SMALLEST_PART * band["height"]
        else:
            is_ink &= thickness > SMALLEST_CHARACTER * band["height"]
        targets[mine[is_ink]] = non_text + 1 if script == UNKNOWN else script
        weights[mine[is_ink]] = size[is_ink] / (size[is_ink].sum() + 1)
    return targets, weights


def _polarities(pyramid: Pyramid, band: np.void) -> np.ndarray:
    """For each plane, whether the inside of the band is darker or lighter than its rim."""
    level = min(1, len(pyramid.levels) - 1)
    warp = cv2.getAffineTransform(
        np.float32(quads_of(np.array([band]))[0, :3] / 2**level - 0.5), PATCH_CORNERS
    )
    polarities = np.full(3, DARK)
    for index, plane in enumerate(pyramid.levels[level]):
        patch = cv2.warpAffine(plane, warp, PATCH_SIZE, borderMode=cv2.BORDER_REPLICATE)
        polarities[index] = DARK if patch[INNER_ROWS].mean() < np.median(patch[RIM_ROWS]) else LIGHT
    return polarities
