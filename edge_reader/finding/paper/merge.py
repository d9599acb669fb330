"""Blob proposals (paper, 4.2.3): two or three close blobs that fill a near-square make a new one."""

from __future__ import annotations

import numpy as np

from ..blobs.table import AREA, BOTTOM, FIRST_RUN, LEFT, RIGHT, RUNS, SHARED, TOP
from ._merge import find_groups


def add_merged(facts: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same `facts` and `runs`, and after them at most as many new blobs."""
    groups = find_groups(facts)
    present = groups >= 0
    parts = facts[np.where(present, groups, groups[:, :1])]
    merged = parts[:, 0].copy()
    merged[:, [LEFT, TOP]], merged[:, [RIGHT, BOTTOM]] = (
        parts[..., [LEFT, TOP]].min(1),
        parts[..., [RIGHT, BOTTOM]].max(1),
    )
    totals = (parts * present[..., None]).sum(1)
    merged[:, AREA : SHARED + 1], merged[:, RUNS] = totals[:, AREA : SHARED + 1], totals[:, RUNS]
    merged[:, FIRST_RUN] = len(runs) + merged[:, RUNS].cumsum() - merged[:, RUNS]
    firsts, counts = parts[present][:, FIRST_RUN], parts[present][:, RUNS]
    copied = np.arange(counts.sum()) + np.repeat(firsts - counts.cumsum() + counts, counts)
    return np.concatenate([facts, merged]), np.concatenate([runs, runs[copied]])
