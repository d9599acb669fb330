"""Finds the arrows that stand beside lines, among the blobs that finding has already measured."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..finding.trace import Scan
from ..network import Network
from ..result import Arrow, Direction, Line, Quad, as_quad
from ._arrows import beside_lines, cut_patches, plain_blobs
from ._outlines import Outlines

BUNDLED = Path(__file__).parents[1] / "models" / "arrows" / "arrows.onnx"
DIRECTIONS = tuple(Direction)
"""The network gives a probability for each of these, and then one for no arrow."""
BY_SYMBOL = {direction.symbol: direction for direction in Direction}

LEAST_SCORE, LEAST_SCORE_IN_A_LINE = 0.95, 0.98
LOOK_ALIKES = frozenset("个人入小大木不下上介千丫卜トイくへヘヤㄱㄴㅅㅈ시147AKLTVXYkrtvxy<>〈〉《》＜＞«»+*")
"""If a line's text ends in one of these, a blob at that end is that character."""
SAME_SPOT = 0.5  # of the larger one's size, between the centres of two blobs of one arrow


class ArrowFinder:
    """Safe to share between threads."""

    def __init__(self, model: Path = BUNDLED) -> None:
        self._network = Network.load(model)

    def find(self, lines: Sequence[Line], scans: Sequence[Scan]) -> tuple[Arrow, ...]:
        """The arrows beside `lines`, and those at the start or end of their texts. The largest come first."""
        if not lines:
            return ()
        outlines = Outlines(lines)
        seen = [arrow for scan in scans for arrow in self._among_blobs(lines, outlines, scan)]
        kept: list[Arrow] = []
        for arrow in [*sorted(seen, key=lambda arrow: -_size_of(arrow.quad)), *_in_texts(lines)]:
            if all(abs(offset_of(arrow.quad, other.quad)) > SAME_SPOT for other in kept):
                kept.append(arrow)
        return tuple(kept)

    def _among_blobs(self, lines: Sequence[Line], outlines: Outlines, scan: Scan) -> Iterator[Arrow]:
        plain = scan.blobs.take(plain_blobs(scan.blobs.components, scan.blobs.properties))
        rows, axes, holders = beside_lines(outlines, scan.place.quads(plain.quads))
        if not rows:
            return
        blobs = plain.take(np.array(rows))
        patches, quads = cut_patches(scan.pyramid.planes, blobs.components, blobs.properties, axes)
        chances = self._network(patches)[:, : len(DIRECTIONS)]
        for row, column in np.argwhere(chances >= LEAST_SCORE).tolist():
            score, quad = float(chances[row, column]), as_quad(scan.place.quads(quads[row]))
            if holders[row] < 0 or _may_end(lines[holders[row]], quad, score):
                yield Arrow(quad, DIRECTIONS[column], round(score, 3))


def _size_of(quad: Quad) -> float:
    """The longer side, in pixels."""
    return max(math.dist(quad[0], quad[1]), math.dist(quad[1], quad[2]), 1)


def offset_of(other: Quad, quad: Quad) -> complex:
    """From the centre of `quad` to that of `other`: along it and down it, in the size of `quad`."""
    a, b, c, _ = (complex(*corner) for corner in quad)
    step = (complex(*other[0]) + complex(*other[2]) - a - c) / 2
    return step * cmath.rect(1 / _size_of(quad), -cmath.phase(b - a))


def _may_end(line: Line, quad: Quad, score: float) -> bool:
    """Whether a blob at one end of a line may be an arrow that the line's text leaves out."""
    if line.text is None or score < LEAST_SCORE_IN_A_LINE:
        return False
    is_first = math.dist(quad[0], line.quad[0]) < math.dist(quad[2], line.quad[2])
    return (line.text[:1] if is_first else line.text[-1:]) not in LOOK_ALIKES


def _in_texts(lines: Sequence[Line]) -> Iterator[Arrow]:
    """An arrow that was read at a line's end fills the square there. Between words it is a character."""
    for line in lines:
        text = line.text or " "
        for is_last, symbol in enumerate((text[0], text[-1])):
            if symbol in BY_SYMBOL and not line.is_doubtful:
                yield Arrow(_end_of(line, bool(is_last)), BY_SYMBOL[symbol], round(line.text_score or 1, 3))


def _end_of(line: Line, is_last: bool) -> Quad:
    """The line's quad, with the corners of its other end moved along it until it is a square."""
    corners = np.array(line.quad)
    partners = corners[[3, 2, 1, 0] if line.vertical else [1, 0, 3, 2]]
    length = math.dist(corners[0], partners[0])
    height = math.dist(corners[0], corners[1 if line.vertical else 3])
    is_at_start = np.array([True, line.vertical, False, not line.vertical])
    moved = partners + (corners - partners) * min(height / max(length, 1), 1)
    return as_quad(np.where((is_at_start == is_last)[:, None], moved, corners))
