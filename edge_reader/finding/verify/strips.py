"""The verifier's view of a band: a straightened strip, with room around it in which the line may go on.

A strip is ROWS high, and its band fills the middle ROWS_PER_HEIGHT. The first channel is brightness. The
second is colour in even rows, and in odd rows how steep the band is. Strips lie side by side in one picture,
and the verifier gives a verdict for each column of STRIDE pixels.
"""

from __future__ import annotations

import numpy as np

from ._sample import LAYOUT, sample
from ._trace_lines import CHANNELS, POSE_ORDER

__all__ = ["count_columns", "sample"]

ROWS, ROWS_PER_HEIGHT, PIXELS_PER_HEIGHT, STRIDE, UPRIGHT_LEVEL = LAYOUT
COLUMNS_PER_HEIGHT = PIXELS_PER_HEIGHT // STRIDE
LONGEST = 120  # heights

# The channels of a verdict: the logit of text; the top and base line, in heights from the middle; and the
# logits of each pose and each script.
TEXT, TOP, BASE, FIRST_POSE, FIRST_SCRIPT = CHANNELS
UPRIGHT, UPSIDE_DOWN, STACKED = POSE_ORDER


def count_columns(bands: np.ndarray, margin: float | np.ndarray) -> np.ndarray:
    """Each strip's columns, with `margin` heights at both ends and a blank one to part it from the next."""
    heights = np.minimum(bands["length"] / bands["height"], LONGEST) + 2 * margin
    return (heights * COLUMNS_PER_HEIGHT).astype(np.int32) + 2
