"""The paper's evaluation (7.2, 7.3), and that of the character level, against labelled character boxes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from edge_reader.finding.trace import Trace

from ..labels import Label
from ..scoring import MOST_ROW_THICKNESS, MOSTLY, Outline
from .boxes import Characters, areas, boxes_around, ious, overlaps

NON_TEXT = "non-text"
SAME_BOX = 0.5  # intersection over union
CANVAS = 1024  # pixels along the longer side of the picture in which areas are counted


@dataclass(slots=True)
class Shares:
    """A precision for each thing found, and a recall for each thing labelled."""

    precisions: list[float] = field(default_factory=list)
    recalls: list[float] = field(default_factory=list)

    def add(self, precisions: np.ndarray, recalls: np.ndarray) -> None:
        self.precisions += precisions.tolist()
        self.recalls += recalls.tolist()


@dataclass(slots=True)
class PaperTrial:
    """Adds up over pictures. The detector must give characters."""

    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)
    """Blobs, by what they are and what the classifier took them for."""
    real: Shares = field(default_factory=Shares)
    artificial: Shares = field(default_factory=Shares)
    characters: Shares = field(default_factory=Shares)

    def add(self, labels: Sequence[Label], truth: Characters, trace: Trace) -> None:
        result = trace.result
        ignored = [Outline(label.quad) for label in labels if label.ignored]
        self.confusion += confuse(trace, truth, ignored)

        lines = [line for line in result.lines if not _is_ignored(line.quad, ignored)]
        found = [np.reshape(line.characters or (), (-1, 4, 2)) for line in lines]
        size = result.width, result.height
        has_blob = shown_by(boxes_around(trace.stages["blobs"].quads), truth.boxes).any(0)
        for shares, boxes in ((self.real, truth.boxes), (self.artificial, truth.boxes[has_blob])):
            shares.add(*area_shares(found, _by_line(boxes, labels), size))
        quads = [quad for line in found for quad in line if not _is_ignored(quad, ignored)]
        self.characters.add(*character_hits(boxes_around(np.reshape(quads, (-1, 4, 2))), truth))


def shown_by(blobs: np.ndarray, characters: np.ndarray) -> np.ndarray:
    """(blobs, characters): true where a blob is that character, or a row or column of them that includes it.

    A part of a character shows none, and nor does a blob that spans two lines (paper, 5.1).
    """
    shown = ious(blobs[:, None], characters) >= SAME_BOX
    held = overlaps(blobs[:, None], characters) >= MOSTLY * areas(characters)
    for blob in np.flatnonzero(held.sum(1) > 1):
        boxes = characters[held[blob]]
        run = np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])
        is_row = (run[2:] - run[:2] <= MOST_ROW_THICKNESS * (boxes[:, 2:] - boxes[:, :2]).max(0)).any()
        if is_row and ious(blobs[blob], run) >= SAME_BOX:
            shown[blob] |= held[blob]
    return shown


def confuse(trace: Trace, truth: Characters, ignored: Sequence[Outline]) -> Counter[tuple[str, str]]:
    """A blob is taken for text if that is likelier than not, and then for its likeliest script."""

    def classes_of(quads: np.ndarray) -> list[str | None]:
        classes = []
        for quad, shown in zip(quads, shown_by(boxes_around(quads), truth.boxes), strict=True):
            scripts = {truth.scripts[index] for index in np.flatnonzero(shown)} or {NON_TEXT}
            classes.append(scripts.pop() if len(scripts) == 1 and not _is_ignored(quad, ignored) else None)
        return classes

    likely = trace.stages["classified"]
    taken = np.flatnonzero(likely.scores > 0.5)
    assert likely.scripts is not None
    actual = classes_of(likely.quads[taken])
    rest = Counter(classes_of(trace.stages["blobs"].quads)) - Counter(actual)
    confusion = Counter({(name, NON_TEXT): count for name, count in rest.items() if name})
    confusion.update((name, str(likely.scripts[i])) for name, i in zip(actual, taken, strict=True) if name)
    return confusion


def area_shares(
    found: Sequence[np.ndarray], labelled: Sequence[np.ndarray], size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """Eq. 7.1 for each found line and Eq. 7.2 for each labelled one, with the partner that suits it best.

    A line is its blobs, as (n, 4, 2) quads.
    """
    pairs = _paint(found, size) * (len(labelled) + 1) + _paint(labelled, size)
    shape = len(found) + 1, len(labelled) + 1
    shared = np.bincount(pairs.ravel(), minlength=shape[0] * shape[1]).reshape(shape)
    return (
        shared[1:, 1:].max(1, initial=0) / np.maximum(shared[1:].sum(1), 1),
        shared[1:, 1:].max(0, initial=0) / np.maximum(shared[:, 1:].sum(0), 1),
    )


def character_hits(found: np.ndarray, truth: Characters) -> tuple[np.ndarray, np.ndarray]:
    """Whether each found box, and each labelled letter or digit, has a partner of its own."""
    overlap = ious(found[:, None], truth.boxes)
    is_hit, is_found = np.zeros(len(found), bool), np.zeros(len(truth.boxes), bool)
    counts = np.array([script is not None for script in truth.scripts], bool)
    is_counted = ~is_hit
    for box, label in np.argwhere(overlap >= SAME_BOX)[np.argsort(-overlap[overlap >= SAME_BOX])]:
        if not (is_hit[box] or is_found[label]):
            is_hit[box] = is_found[label] = True
            is_counted[box] = counts[label]
    return is_hit[is_counted], is_found[counts]


def _is_ignored(quad: object, ignored: Sequence[Outline]) -> bool:
    return bool(ignored) and any(map(Outline(np.asarray(quad)).lies_in, ignored))


def _by_line(boxes: np.ndarray, labels: Sequence[Label]) -> list[np.ndarray]:
    """The boxes as quads, each with the label that it lies deepest in. Labels without any are left out."""
    quads = boxes[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
    lines: dict[int, list[np.ndarray]] = {}
    for quad in quads:
        depths = [cv2.pointPolygonTest(label.quad, quad.mean(0).tolist(), True) for label in labels]
        if max(depths, default=-1) >= 0 and not labels[index := int(np.argmax(depths))].ignored:
            lines.setdefault(index, []).append(quad)
    return [np.array(line) for line in lines.values()]


def _paint(lines: Sequence[np.ndarray], size: tuple[int, int]) -> np.ndarray:
    """A picture of each pixel's line, from 1."""
    scale = CANVAS / max(size)
    canvas = np.zeros((int(size[1] * scale) + 1, int(size[0] * scale) + 1), np.int32)
    for number, quads in enumerate(lines, 1):
        for quad in np.rint(quads * scale).astype(np.int32):
            cv2.fillConvexPoly(canvas, quad, number)
    return canvas
