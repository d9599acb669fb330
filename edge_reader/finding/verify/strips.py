"""The verifier's view of a band: a straightened strip, with room around it in which the line may go on.

A strip is ROWS high, and its band fills the middle ROWS_PER_HEIGHT. The first channel is brightness. The
second is colour in even rows, and in odd rows how steep the band is. Strips lie side by side in one picture,
and the verifier gives a verdict for each column of STRIDE pixels.
"""

from __future__ import annotations

from ._sample import LAYOUT, count_columns, sample
from ._trace_lines import CHANNELS, POSE_ORDER

__all__ = ["count_columns", "sample"]

ROWS, ROWS_PER_HEIGHT, PIXELS_PER_HEIGHT, STRIDE, UPRIGHT_LEVEL = LAYOUT
COLUMNS_PER_HEIGHT = PIXELS_PER_HEIGHT // STRIDE

# The channels of a verdict: the logit of text; the top and base line, in heights from the middle; and the
# logits of each pose and each script.
TEXT, TOP, BASE, FIRST_POSE, FIRST_SCRIPT = CHANNELS
UPRIGHT, UPSIDE_DOWN, STACKED = POSE_ORDER
