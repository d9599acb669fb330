"""Which labels are still within reach after each stage, and so where the missed ones were lost."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from edge_reader.finding.trace import Trace

from ..labels import Label
from ..scoring import SAME_LINE, Outline, parts_of

BLOB_STAGES = ("blobs", "classified")
SMALLEST_BLOB = 0.3  # of the label's thickness; a smaller blob is a dot or a speck
LEAST_COVER = 0.5  # of the label's length


def survivors(labels: Sequence[Label], trace: Trace) -> dict[str, set[int]]:
    """For each stage, the indices of the labels that its regions could still give."""
    wanted = {index: Outline(label.quad) for index, label in enumerate(labels) if not label.ignored}
    alive = {}
    for name, stage in trace.stages.items():
        regions = dict(enumerate(map(Outline, stage.quads)))
        alive[name] = (_with_blobs if name in BLOB_STAGES else _with_lines)(wanted, regions)
    return alive


def _with_blobs(labels: dict[int, Outline], blobs: dict[int, Outline]) -> set[int]:
    return {index for index, label in labels.items() if _cover(label, blobs) >= LEAST_COVER}


def _cover(label: Outline, blobs: dict[int, Outline]) -> float:
    """The share of a label's length that lies between its first blob and its last."""
    own = [
        blob.corners
        for blob in blobs.values()
        if blob.lies_in(label) and np.ptp(blob.corners, axis=0).max() >= SMALLEST_BLOB * label.thickness
    ]
    if not own:
        return 0.0
    a, b, c, _ = cv2.boxPoints(cv2.minAreaRect(label.corners))
    along = max(b - a, c - b, key=lambda side: float(side @ side))
    return float(np.ptp(np.vstack(own) @ along) / (along @ along))


def _with_lines(labels: dict[int, Outline], lines: dict[int, Outline]) -> set[int]:
    """The measure's own rules, except that a candidate may serve any number of labels."""
    alive = {index for line in lines.values() for index in parts_of(line, labels)}
    return alive | {
        index
        for index, label in labels.items()
        if any(label.iou(line) >= SAME_LINE for line in lines.values()) or parts_of(label, lines)
    }
