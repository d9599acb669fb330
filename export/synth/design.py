"""What is on a sign and where, in ems, before it has a size or a colour."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat, zip_longest
from typing import Literal

import cv2
import numpy as np

Stencil = tuple[np.ndarray, int, int]
"""A mask, and its left and top in pixels."""
START, MIDDLE, END = 0.0, 0.5, 1.0
DOT_STEPS = 8  # pixels of a leader's mask from one dot to the next


@dataclass(frozen=True)
class Mark:
    """One line of text, or one shape that is not text. Its mask is stretched over its box."""

    mask: np.ndarray
    x: float
    y: float
    width: float
    height: float
    script: str | None = None
    """Its name in `edge_reader.scripts`. None for a shape."""
    text: str = ""
    layer: Literal["ink", "plate", "on_plate"] = "ink"
    centres: tuple[float, ...] = ()
    """Where each character of the text stands, spaces too, in shares of the line's length."""
    sag: float = 0
    """How far a line on an arc has its ends below its middle, in shares of the mark's height."""

    def stencil(self, scale: float) -> Stencil:
        """The mask at `scale` pixels to the em."""
        size = max(1, round(self.width * scale)), max(1, round(self.height * scale))
        growth = size[1] / self.mask.shape[0]
        mask = cv2.resize(self.mask, size, interpolation=cv2.INTER_AREA if growth < 1 else cv2.INTER_CUBIC)
        if growth > 1.5:  # Enlarging blurs the edges: steepen them again.
            mask = cv2.addWeighted(mask, growth / 1.5, mask, 0, 128 * (1 - growth / 1.5))
        return mask, round(self.x * scale), round(self.y * scale)


@dataclass(frozen=True)
class Design:
    marks: tuple[Mark, ...]
    """In the order of painting, which for text is the order of reading."""
    width: float
    height: float
    baseline: float

    @property
    def lines(self) -> list[Mark]:
        return [mark for mark in self.marks if mark.script]

    def moved(self, x: float, y: float) -> tuple[Mark, ...]:
        return tuple(replace(mark, x=mark.x + x, y=mark.y + y) for mark in self.marks)

    def scaled(self, factor: float) -> Design:
        marks = tuple(
            replace(m, x=m.x * factor, y=m.y * factor, width=m.width * factor, height=m.height * factor)
            for m in self.marks
        )
        return Design(marks, self.width * factor, self.height * factor, self.baseline * factor)

    def padded(self, left: float, top: float, right: float, bottom: float) -> Design:
        width, height = left + self.width + right, top + self.height + bottom
        return Design(self.moved(left, top), width, height, self.baseline + top)


def trimmed(mask: np.ndarray) -> Stencil:
    """The least part of a mask that holds all its ink, which is empty if there is none."""
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width], x, y


def shape(mask: np.ndarray, width: float, height: float) -> Design:
    return Design((Mark(mask, 0, 0, width, height),), width, height, 0.9 * height)


def rule(width: float, height: float) -> Design:
    return shape(np.full((1, 1), 255, np.uint8), width, height)


def row(parts: Sequence[Design], gap: float, align: float | None = None, *, leftward: bool = False) -> Design:
    """Parts side by side: on one baseline, or aligned from START (tops) to END."""
    if align is None:
        tops = [max(other.baseline for other in parts) - part.baseline for part in parts]
    else:
        tops = [align * (max(other.height for other in parts) - part.height) for part in parts]
    width = sum(part.width for part in parts) + gap * (len(parts) - 1)
    marks: tuple[Mark, ...] = ()
    x = 0.0
    for part, top in zip(parts, tops, strict=True):
        marks += part.moved(width - x - part.width if leftward else x, top)
        x += part.width + gap
    height = max(top + part.height for part, top in zip(parts, tops, strict=True))
    return Design(marks, width, height, tops[0] + parts[0].baseline)


def stack(parts: Sequence[Design], gap: float, align: float = START) -> Design:
    """Parts from top to bottom, aligned from START (left) to END."""
    width = max(part.width for part in parts)
    marks: tuple[Mark, ...] = ()
    y = 0.0
    for part in parts:
        marks += part.moved(align * (width - part.width), y)
        y += part.height + gap
    return Design(marks, width, y - gap, parts[0].baseline)


def table(
    rows: Sequence[Sequence[Design]], column_gap: float, row_gap: float, aligns: Sequence[float] = ()
) -> Design:
    """Cells that line up in columns, and are read row by row. A row may end early.

    `aligns` places the cells of the first columns, from START (left) to END. The others start at the left.
    """
    widths = [max(cell.width for cell in column if cell) for column in zip_longest(*rows)]

    def filled(cell: Design, width: float, align: float) -> Design:
        return cell.padded(align * (width - cell.width), 0, (1 - align) * (width - cell.width), 0)

    lines = [row([*map(filled, cells, widths, chain(aligns, repeat(START)))], column_gap) for cells in rows]
    return stack(lines, row_gap)


def dots(width: float, pitch: float, size: float) -> Design:
    """A leader: square dots of side `size`, `pitch` apart, in the middle of a line and `width` long."""
    count = max(round(width / pitch), 2)
    mask = np.tile(np.arange(DOT_STEPS) < DOT_STEPS * size / pitch, (1, count)).astype(np.uint8) * 255
    return Design((Mark(mask, 0, 0, width, size),), width, size, 0.35)


def inside(outer: Design, inner: Design, *, solid: bool) -> Design:
    """`inner` in the middle of `outer`. A solid `outer` is a plate: what is on it takes another colour."""
    x, y = (outer.width - inner.width) / 2, (outer.height - inner.height) / 2
    below, above = outer.marks, inner.moved(x, y)
    if solid:
        below = tuple(replace(mark, layer="plate") for mark in below)
        above = tuple(replace(mark, layer="on_plate") for mark in above)
    return Design(below + above, outer.width, outer.height, inner.baseline + y)
