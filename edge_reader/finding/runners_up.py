"""Lets the text decide what finding left in doubt: a faint line, rows or columns, one line or two.

A line that has been read gets a new quality from its text, and the same energy chooses again.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from ..result import Line
from ..text import letters
from .bands import quads_of
from .fit.fusion import Chooser
from .fit.members import Members
from .fit.terms import Candidates, Weights, price
from .overlaps import RIVAL, Pairs, thickness_of
from .trace import Scan

TEXT_WEIGHT = 0.5
"""The share of a line's quality that its legibility decides. The rest is the finder's score."""
LEAST_QUALITY = 0.2
"""A candidate that scores less is seldom right, and is not read."""
HOPED_LEGIBILITY = 0.6
"""A candidate is worth reading if the energy would choose it, were it this legible."""
TOUCHING = 0.04
"""The share of the smaller one from which two lines may claim the same blobs, as a row and a column do."""
SAME_LINE = 0.7
"""The intersection over union from which a candidate would only be read to the same text."""
FURTHER, LEAST_FURTHER_QUALITY, LIKE_HEIGHT = 0.7, 0.3, 1.35
"""A candidate is read however good its rivals are, if it goes on for this many heights beyond them, has this
quality, and is within this ratio of their height. A text that is cut short can read very well."""


def legibility(line: Line) -> float:
    """From 0 to 1: the text's score, eased for a long text, in which one doubtful character says less."""
    return (line.text_score or 0) ** (1 / max(len(letters(line.text)), 1) ** 0.5)


def quality_of(lines: Sequence[Line]) -> np.ndarray:
    """A line without a text, for want of time or of its script, keeps the finder's score."""
    scores = [(line.score, legibility(line) if line.text else line.score) for line in lines]
    return _blend(*np.reshape(scores, (-1, 2)).T).astype(np.float32)


def worth_reading(scan: Scan, lines: Sequence[Line]) -> Candidates:
    """The scan's candidates that could, with a fair text, beat their rivals in `lines`, or add to them."""
    candidates = scan.candidates[scan.candidates.quality > LEAST_QUALITY]
    quads = scan.place.quads(quads_of(candidates.bands))
    pairs = Pairs.of(quads, [line.quad for line in lines])
    (met,) = np.bincount(pairs.second).nonzero()  # In a window, these are few of the picture's lines.
    lines, pairs = [lines[k] for k in met.tolist()], pairs._replace(second=met.searchsorted(pairs.second))
    hoped = _blend(candidates.quality, HOPED_LEGIBILITY)
    is_better = quality_of(lines)[pairs.second] >= hoped[pairs.first]
    # A column shares little with any one row, and much with all of them.
    beaten = np.bincount(pairs.first, is_better * pairs.share, len(candidates))
    is_open = beaten <= RIVAL
    is_open[pairs.first[pairs.iou > SAME_LINE]] = False
    is_open |= _goes_further(candidates, pairs, thickness_of(quads), lines)
    return candidates[is_open & ~scan.place.cuts(quads)]


def _goes_further(
    candidates: Candidates, pairs: Pairs, heights: np.ndarray, lines: Sequence[Line]
) -> np.ndarray:
    """Whether each candidate lies on a line of its own height, and shows characters that no line has.

    A lone character does not count as such a line, or a table's column of digits would go on from one.
    """
    ratio = heights[pairs.first] / thickness_of([line.quad for line in lines])[pairs.second]
    is_long, bands = np.array([len(line.text or "") > 1 for line in lines], bool), candidates.bands
    is_alike = (ratio < LIKE_HEIGHT) & (ratio > 1 / LIKE_HEIGHT) & is_long[pairs.second]
    covered = np.bincount(pairs.first, pairs.shared / pairs.first_area * np.maximum(ratio, 1), len(bands))
    return (
        (np.bincount(pairs.first, is_alike * pairs.share, len(bands)) > RIVAL)
        & ((1 - covered) * bands["length"] > FURTHER * bands["height"])
        & (candidates.quality > LEAST_FURTHER_QUALITY)
    )


def hopeful(weights: Weights) -> Weights:
    """The weights with which the energy chooses as if each candidate had HOPED_LEGIBILITY."""
    return replace(weights, share=(weights.share - TEXT_WEIGHT * HOPED_LEGIBILITY) / (1 - TEXT_WEIGHT))


def contest(
    scan: Scan, lines: Sequence[Line], further: Sequence[Line], weights: Weights, choose: Chooser
) -> list[Line]:
    """`lines` and `further`, less those that the energy does not choose. A line that touches none stays."""
    pairs = Pairs.of([line.quad for line in lines], [line.quad for line in further])
    contested = sorted(set(pairs.first[pairs.share > TOUCHING].tolist()))
    entered = [*(lines[index] for index in contested), *further]
    scripts = np.eye(len(scan.place.scripts), dtype=np.float32)[[0] * len(entered)]
    vertical = np.array([line.vertical for line in entered])
    candidates = Candidates(scan.place.bands(entered), quality_of(entered), scripts, vertical)
    members = Members.of(candidates.bands, scan.likely.blobs.properties)
    # The text has named each line's script, so the blobs have no say in that.
    energy, line_of = price(candidates, members, scan.likely.probabilities, replace(weights, classifier=0))
    labeling = choose(energy, energy.labeling(), energy.worthwhile(), lambda: False)
    chosen = line_of[labeling.used]
    # A line from another scan may have no blob in this one. It cannot be chosen, so only a rival removes it.
    has_blobs = np.bincount(members.line, minlength=len(entered)) > 0
    is_beaten = (pairs.share > RIVAL) & np.isin(len(contested) + pairs.second, chosen, kind="table")
    gone = {*compress(contested, has_blobs), *pairs.first[is_beaten].tolist()}
    return [*(line for k, line in enumerate(lines) if k not in gone), *(entered[k] for k in chosen)]


def _blend(score: np.ndarray, legible: np.ndarray | float) -> np.ndarray:
    return (1 - TEXT_WEIGHT) * score + TEXT_WEIGHT * legible
