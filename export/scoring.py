"""The accuracy measure: which found lines answer which labels. docs/benchmarks.md gives its rules.

total = sum((match(sample.labels, lines) for sample, lines in ...), Tally())
total.f, total.script_recall
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike

from edge_reader.result import Line

from .labels import Label

SAME_LINE = 0.5  # intersection over union
BROKEN_LINE_WORTH = 0.8  # of a label that was found whole
MOSTLY = 0.5  # of a region's area
LEAST_PART_THICKNESS = 0.5  # of the whole's
LEAST_FILL = 0.4  # of the outline around the parts
MOST_ROW_THICKNESS = 1.6  # of the thickest part's


class Outline:
    """The convex region around some points."""

    __slots__ = ("area", "bounds", "corners", "thickness")

    def __init__(self, points: ArrayLike) -> None:
        self.corners = cv2.convexHull(np.asarray(points, np.float32).reshape(-1, 2))[:, 0]
        self.area: float = max(cv2.contourArea(self.corners), 1e-6)
        self.thickness: float = min(cv2.minAreaRect(self.corners)[1])
        xs, ys = zip(*self.corners.tolist(), strict=True)
        self.bounds = min(xs), min(ys), max(xs), max(ys)

    def overlap(self, other: Outline) -> float:
        """The area that both cover."""
        a, b = self.bounds, other.bounds
        apart = a[0] >= b[2] or b[0] >= a[2] or a[1] >= b[3] or b[1] >= a[3]
        if apart or len(self.corners) < 3 or len(other.corners) < 3:
            return 0.0
        return min(cv2.intersectConvexConvex(self.corners, other.corners)[0], self.area, other.area)

    def iou(self, other: Outline) -> float:
        both = self.overlap(other)
        return both / (self.area + other.area - both)

    def lies_in(self, other: Outline) -> bool:
        return other.overlap(self) >= MOSTLY * self.area


class Link(NamedTuple):
    """Labels and lines that show the same text, as indices. One of the two holds a single index."""

    labels: tuple[int, ...]
    lines: tuple[int, ...]

    @property
    def worth(self) -> float:
        return 1.0 if len(self.lines) == 1 else BROKEN_LINE_WORTH


@dataclass(frozen=True, slots=True)
class Tally:
    """The counts behind every figure. Add the tallies of pictures to get that of a folder."""

    pictures: int = 0
    labels: int = 0
    links: int = 0
    false_lines: int = 0
    label_credit: float = 0.0
    line_credit: float = 0.0
    pairs: int = 0
    """Labels with a line of their own."""
    unpaired_lines: int = 0
    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)
    """(labelled script, found script), over the labels that one line covers at SAME_LINE or better."""

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(getattr(self, each.name) + getattr(other, each.name) for each in fields(self)))

    def __radd__(self, zero: int) -> Tally:
        """Lets `sum` do without a start."""
        return self if zero == 0 else NotImplemented

    @property
    def precision(self) -> float:
        return _share(self.line_credit, self.links + self.false_lines)

    @property
    def recall(self) -> float:
        return _share(self.label_credit, self.labels)

    @property
    def f(self) -> float:
        return _share(2 * self.precision * self.recall, self.precision + self.recall)

    @property
    def strict_f(self) -> float:
        """F from one-to-one matches alone, as papers count."""
        return _share(2 * self.pairs, self.labels + self.pairs + self.unpaired_lines)

    @property
    def false_lines_per_picture(self) -> float:
        return _share(self.false_lines, self.pictures)

    @property
    def script_recalls(self) -> dict[str, float]:
        """For each script, the share of its found labels that were given that script."""
        found: Counter[str] = Counter()
        for (labelled, _), count in self.confusion.items():
            found[labelled] += count
        return {script: self.confusion[script, script] / found[script] for script in sorted(found)}

    @property
    def script_recall(self) -> float:
        """The mean over the scripts, so that a rare script weighs as much as a common one."""
        return fmean(self.script_recalls.values() or [0.0])


@dataclass(frozen=True, slots=True)
class Comparison:
    """One picture's labels against its lines. Indices are those of the sequences that were compared."""

    tally: Tally
    links: list[Link]
    missed: list[int]
    """Labels that count and were not found."""
    false: list[int]
    """Lines that answer no label, outside the ignored regions."""
    iou: np.ndarray
    """(labels, lines); zero for an ignored label."""


def match(labels: Sequence[Label], lines: Sequence[Line]) -> Tally:
    """Score one picture."""
    return compare(labels, [line.quad for line in lines], [line.script for line in lines]).tally


def compare(
    labels: Sequence[Label], quads: Iterable[ArrayLike], scripts: Sequence[str] | None = None
) -> Comparison:
    """Score one picture and say what matched what. A finder that names no scripts passes none."""
    wanted = {i: Outline(label.quad) for i, label in enumerate(labels) if not label.ignored}
    ignored = [Outline(label.quad) for label in labels if label.ignored]
    found = dict(enumerate(map(Outline, quads)))
    iou = np.zeros((len(labels), len(found)))
    for i, outline in wanted.items():
        iou[i] = [outline.iou(line) for line in found.values()]

    line_of = _pair_off(iou)
    links = _link(wanted, found, line_of)
    counted = {j for j, line in found.items() if sum(map(line.overlap, ignored)) < MOSTLY * line.area}
    false = sorted(counted.difference(*(link.lines for link in links)))
    confusion = Counter(
        (script, str(scripts[int(iou[i].argmax())]))
        for i in wanted
        if scripts and (script := labels[i].script) and iou[i].max() >= SAME_LINE
    )
    tally = Tally(
        pictures=1,
        labels=len(wanted),
        links=len(links),
        false_lines=len(false),
        label_credit=sum(link.worth * len(link.labels) for link in links),
        line_credit=sum(link.worth for link in links),
        pairs=len(line_of),
        unpaired_lines=len(counted.difference(line_of.values())),
        confusion=confusion,
    )
    missed = sorted(set(wanted).difference(*(link.labels for link in links)))
    return Comparison(tally, links, missed, false, iou)


def mean_f(folders: Iterable[Tally]) -> float | None:
    """Each folder weighs the same. One without text has no F: it shows only in the false lines."""
    scores = [tally.f for tally in folders if tally.labels]
    return fmean(scores) if scores else None


def parts_of(whole: Outline, candidates: dict[int, Outline]) -> tuple[int, ...]:
    """The two or more candidates that stand in a row and make up `whole`, or nothing."""
    parts: dict[int, Outline] = {}
    for index in sorted(candidates, key=lambda index: candidates[index].area, reverse=True):
        part = candidates[index]
        belongs = part.thickness > LEAST_PART_THICKNESS * whole.thickness and part.lies_in(whole)
        if belongs and not any(map(part.lies_in, parts.values())):
            parts[index] = part
    if len(parts) < 2:
        return ()
    row = Outline(np.vstack([part.corners for part in parts.values()]))
    is_sparse = sum(part.area for part in parts.values()) < LEAST_FILL * row.area
    is_stack = row.thickness > MOST_ROW_THICKNESS * max(part.thickness for part in parts.values())
    return () if is_sparse or is_stack or row.iou(whole) < SAME_LINE else tuple(parts)


def _pair_off(iou: np.ndarray) -> dict[int, int]:
    """Give labels a line each, the best overlap first."""
    close = np.argwhere(iou >= SAME_LINE)
    line_of: dict[int, int] = {}
    taken: set[int] = set()
    for i, j in close[iou[iou >= SAME_LINE].argsort(kind="stable")[::-1]].tolist():
        if i not in line_of and j not in taken:
            line_of[i] = j
            taken.add(j)
    return line_of


def _link(labels: dict[int, Outline], lines: dict[int, Outline], line_of: dict[int, int]) -> list[Link]:
    """Link lines that span several labels, then labels found in pieces, then the pairs that are left."""
    labels, lines = dict(labels), dict(lines)
    label_of = {j: i for i, j in line_of.items()}
    spans = [Link(run, (j,)) for j, run in _take_runs(lines, labels, line_of)]
    pieces = [Link((i,), run) for i, run in _take_runs(labels, lines, label_of)]
    pairs = [Link((i,), (j,)) for i, j in line_of.items() if i in labels and j in lines]
    return spans + pieces + pairs


def _take_runs(
    wholes: dict[int, Outline], parts: dict[int, Outline], partner: dict[int, int]
) -> list[tuple[int, tuple[int, ...]]]:
    """Remove each whole that several parts make up, and those parts. A part serves its partner or none."""
    runs = []
    for index, whole in list(wholes.items()):
        if run := parts_of(whole, {k: part for k, part in parts.items() if partner.get(k, index) == index}):
            runs.append((index, run))
            del wholes[index]
            for k in run:
                del parts[k]
    return runs


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
