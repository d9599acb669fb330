"""Which candidates deserve a second chance, once the chosen lines have been read."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..result import Line
from .bands import quads_of
from .fit.terms import Candidates
from .overlaps import RIVAL, Pairs, thickness_of
from .trace import Look

RUNNER_UP_SHARE = 0.2
"""The energy's `share` for the runners-up, which is about the least quality that one has."""
SAME_LINE = 0.7
"""The intersection over union from which a candidate would only be read to the same text."""
CAPTION_HEIGHT = 0.5
"""A candidate under this share of a line's height may be small print that the line's loose quad takes in."""


def open_candidates(look: Look, settled: Sequence[Line], doubted: Sequence[Line]) -> Candidates:
    """Those that are no rivals of a `settled` line, and that repeat no `doubted` one."""
    lines = look.candidates[look.candidates.quality > RUNNER_UP_SHARE]
    quads, known = look.place.quads(quads_of(lines.bands)), [line.quad for line in (*settled, *doubted)]
    pairs = Pairs.of(quads, known)
    is_caption = thickness_of(quads)[pairs.first] < CAPTION_HEIGHT * thickness_of(known)[pairs.second]
    is_barred = np.where(
        pairs.second < len(settled), (pairs.share > RIVAL) & ~is_caption, pairs.iou > SAME_LINE
    )
    return lines[np.bincount(pairs.first[is_barred], minlength=len(lines)) == 0]
