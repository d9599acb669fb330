"""Further bands to verify, which the lines found so far suggest where no proposal does."""

from __future__ import annotations

from statistics import median

import numpy as np

from ..fit.members import Members
from ..tables import take
from ._neighbours import follow
from ._trace_lines import STEEP
from .verifier import Findings

SLICES = 3
"""A strip shows a row of half to twice its height, so these show the rows of a block of two to four."""
BLOCK_HEIGHT, BLOCK_ASPECT, BLOCK_LOGIT = 1.8, 1.5, 3.0
"""A line may be a block if it is this many times as high as the median guide, this many heights long, and the
verifier's logit for it is below this."""


def bands_beside(guides: np.ndarray, blobs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bands for the unexplained `blobs`, a table of PROPERTIES, that lie in a guide's row or column.

    Also returns the unexplained blobs that those bands do not hold.
    """
    members = Members.of(guides, blobs)
    is_steep = abs(np.sin(guides["angle"]))[members.line] > STEEP
    is_open, is_in_column = np.ones(len(blobs), bool), np.zeros(len(blobs), bool)
    is_open[members.blob[~is_steep]], is_in_column[members.blob[is_steep]] = False, True
    blobs = take(blobs, is_open)
    bands, is_taken = follow(guides, blobs, is_in_column[is_open])
    return bands, take(blobs, ~is_taken)


def slices_of(lines: Findings, guides: np.ndarray) -> np.ndarray:
    """Slices along each line that may be a block of rows. Rows that touch, as on LEDs, give no proposals."""
    height = lines.bands["height"]
    is_large = (height > BLOCK_HEIGHT * median(guides["height"].tolist())) & (
        lines.bands["length"] > BLOCK_ASPECT * height
    )
    is_block = is_large & (lines.measures["logit"] < BLOCK_LOGIT) & ~lines.vertical
    slices = take(lines.bands, is_block).repeat(SLICES)
    slices["height"] /= SLICES
    slices["taper"] /= SLICES
    downwards = (np.arange(len(slices)) % SLICES - (SLICES - 1) / 2) * slices["height"]
    slices["x"] -= downwards * np.sin(slices["angle"])
    slices["y"] += downwards * np.cos(slices["angle"])
    return slices
