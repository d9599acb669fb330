"""Puts lines in reading order, by cutting the picture into columns and rows again and again."""

from __future__ import annotations

import cmath
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...result import Line
from ...scripts import Script
from ..bands import turn_over
from ..tables import as_matrix, take

CORE = 0.3  # heights from a line's centre. Neighbouring rows may overlap outside it.
DEEPEST = 16
SIDEWAYS = 0.9  # the sine of the angle
NEIGHBOUR = 2.0  # the summed heights of two lines


class Box(NamedTuple):
    """A line's place once the picture is turned so that most text is upright."""

    line: int
    left: float
    right: float
    top: float
    bottom: float
    is_vertical: bool
    is_number: bool


def agree_on_direction(bands: np.ndarray, vertical: np.ndarray) -> np.ndarray:
    """Turn over a sideways line that runs against its neighbours, trusting the longer lines more."""
    if len(bands) < 2:
        return bands
    (sideways,) = ((abs(np.sin(bands["angle"])) > SIDEWAYS) & ~vertical).nonzero()
    if len(sideways) < 2:
        return bands
    x, y, angle, length, height, _ = as_matrix(take(bands, sideways)).T
    is_near = (abs(x[:, None] - x) < NEIGHBOUR * (height[:, None] + height)) & (
        2 * abs(y[:, None] - y) < length[:, None] + length
    )
    against = sideways[(is_near @ (np.sin(angle) * length / height)) * np.sin(angle) < 0]
    bands = bands.copy()
    turn_over(bands, against)
    return bands


def reading_order(lines: Sequence[Line]) -> list[int]:
    """Indices. Rows run from the top and columns from the left, but vertical lines from the right."""
    if len(lines) < 2:
        return list(range(len(lines)))
    quads = [[complex(*corner) for corner in line.quad] for line in lines]
    # A column's length runs downwards, a quarter turn from its top side.
    rightwards = sum(
        (c - b + d - a) * -1j if line.vertical else b - a + c - d
        for line, (a, b, c, d) in zip(lines, quads, strict=True)
    )
    upright = cmath.rect(1, -cmath.phase(rightwards))
    boxes = [_box_of(k, line, [corner * upright for corner in quads[k]]) for k, line in enumerate(lines)]
    return [box.line for box in _arrange(boxes, DEEPEST)]


def _box_of(index: int, line: Line, quad: list[complex]) -> Box:
    a, b, c, d = quad
    centre, along, across = (a + b + c + d) / 4, (b - a + c - d) / 2, (c - b + d - a) / 2
    if line.vertical:
        along, across = across, along
    core = CORE * abs((across * cmath.rect(1, -cmath.phase(along))).imag)
    if abs(along.real) > abs(along.imag):
        wide, high = max(abs(along.real) - core, 0) / 2, core
    else:
        wide, high = core, abs(along.imag) / 2
    x, y = centre.real, centre.imag
    return Box(index, x - wide, x + wide, y - high, y + high, line.vertical, line.script == Script.DIGIT)


def _arrange(boxes: list[Box], depth: int) -> list[Box]:
    if len(boxes) > 1 and depth:
        columns, rows = _split(boxes, "left", "right"), _split(boxes, "top", "bottom")
        if len(columns) > 1 and not _reads_by_rows(columns, rows):
            parts = columns[::-1] if all(box.is_vertical for box in boxes) else columns
        else:
            parts = rows if len(columns) > 1 else _sections(rows)
        if len(parts) > 1:
            return [box for part in parts for box in _arrange(part, depth - 1)]
    return sorted(boxes, key=lambda box: (box.top + box.bottom, box.left))


def _split(boxes: list[Box], start: str, end: str) -> list[list[Box]]:
    """Cut wherever a gap runs through all of the boxes."""
    parts: list[list[Box]] = []
    reached = -np.inf
    for box in sorted(boxes, key=lambda box: getattr(box, start)):
        if getattr(box, start) > reached:
            parts.append([])
        parts[-1].append(box)
        reached = max(reached, getattr(box, end))
    return parts


def _reads_by_rows(columns: list[list[Box]], rows: list[list[Box]]) -> bool:
    """True for a table, which has a column of numbers, and for blocks that are not side by side."""
    if len(rows) < 2:
        return False
    if any(len(column) > 1 and 2 * sum(box.is_number for box in column) > len(column) for column in columns):
        return True
    spans = sorted((min(box.top for box in column), max(box.bottom for box in column)) for column in columns)
    return spans[0][1] < spans[1][0]


def _sections(rows: list[list[Box]]) -> list[list[Box]]:
    """Keep together the rows that share a gap between columns, such as those under a heading."""
    sections = [rows[0]]
    for row in rows[1:]:
        if len(sections[-1]) > 1 and len(_split(sections[-1] + row, "left", "right")) > 1:
            sections[-1] = sections[-1] + row
        else:
            sections.append(row)
    return sections
