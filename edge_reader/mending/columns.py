"""Columns of square characters stand in a grid, so the finder may see rows, and never propose the columns.

Such rows read surely, as nonsense. The character model then says which way the grid is written.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from statistics import fmean
from typing import NamedTuple

import numpy as np

from ..images import Frame
from ..reading import Evidence
from ..result import Line, Quad
from ..scripts import is_square
from .arcs import chains, lies_in

SENSE = 1.0
"""Nats for each character, by which the character model must prefer the columns to the rows.
A short list of names often gains 0.6 by chance."""
FEWEST, LEAST_DEPTH = 6, 1.7
"""Characters of a grid, and of its mean column. Fewer too often make words both ways."""
NEAREST, FURTHEST, ASIDE = 0.6, 2.0, 0.55
"""Heights from one character of a column down to the next, and to the side."""


class Character(NamedTuple):
    row: Line
    text: str
    middle: complex
    unit: complex
    """One height along its row."""


Run = list[Character]


def read_down(
    lines: Sequence[Line],
    seen: Mapping[Quad, Evidence],
    prior: Callable[[str], float],
    read: Callable[[Sequence[Line]], Sequence[Line]],
) -> Sequence[Line]:
    """The lines, with columns in place of each block of rows that makes more sense downwards."""

    def sense(runs: Iterable[Run]) -> float:
        return sum(prior("".join(each.text for each in run)) for run in runs)

    rows = [line for line in lines if _is_square_row(line) and prior(line.text or "") < 0]
    known = [line for line in lines if line.vertical]
    grids: list[tuple[list[Run], list[Line]]] = []
    for block in _blocks(rows, seen):
        # Seen from the side, a board's rows slope while its columns stay upright. On a turned one both turn.
        columns = max((_columns(block, across) for across in (1, block[0][0].unit)), key=sense)
        count = sum(map(len, block))
        if count >= max(FEWEST, LEAST_DEPTH * len(columns)) and sense(columns) > sense(block) + SENSE * count:
            unknown = [c for c in map(_line_of, columns) if not any(lies_in(c.quad, k) for k in known)]
            grids.append((block, unknown))
    if not grids:
        return lines
    # A line that is read in another turn comes back with its corners in another order.
    said = {
        frozenset(line.quad): line for line in read([column for _, unknown in grids for column in unknown])
    }
    old: set[Line] = set()
    new: list[Line] = []
    for block, unknown in grids:
        legible = [line for column in unknown if (line := said.get(frozenset(column.quad)))]
        if 2 * sum(len(line.text or "") for line in legible) > sum(map(len, block)):
            old.update(row[0].row for row in block)
            new += legible
    return [*(line for line in lines if line not in old), *new]


def _is_square_row(line: Line) -> bool:
    text = (line.text or "").replace(" ", "")
    return not line.vertical and len(text) > 1 and all(map(is_square, text))


def _characters(row: Line, seen: Evidence) -> Run:
    text, frame = row.text or "", Frame.of(row.quad)
    unit = frame.along / abs(frame.along) * frame.height
    parts = zip(text, seen.parts(text, [(k, k + 1) for k in range(len(text))]), strict=True)
    return [Character(row, c, Frame.of(quad).middle, unit) for c, (quad, _) in parts if c != " "]


def _blocks(rows: Sequence[Line], seen: Mapping[Quad, Evidence]) -> list[list[Run]]:
    """The runs of two or more rows that lie one under another, each from the top."""
    if len(rows) < 2:
        return []
    frames = [Frame.of(row.quad) for row in rows]
    middles, halves = np.array([(frame.middle, frame.along / 2) for frame in frames]).T
    reaches = abs(halves) + [FURTHEST * frame.height for frame in frames]
    characters = cache(lambda k: _characters(rows[k], seen[rows[k].quad]))
    following: dict[int, int] = {}
    taken: set[int] = set()
    for upper, (middle, half) in enumerate(zip(middles, halves, strict=True)):
        # Along the row and down from it. Only the few rows within reach are compared character by character.
        steps = (middles - middle) * (abs(half) / half)
        is_near = (abs(steps.real) < abs(half) + abs(halves)) & (steps.imag > 0)
        near = np.flatnonzero(is_near & (steps.imag < reaches[upper])).tolist()
        for lower in sorted(near, key=lambda k: steps[k].imag):
            if lower not in taken and _is_under(characters(lower), characters(upper)):
                following[upper] = lower
                taken.add(lower)
                break
    return [[*map(characters, run)] for run in chains(following)]


def _is_under(lower: Run, upper: Run) -> bool:
    """Whether half of the shorter row's characters have a neighbour in the other."""
    steps = ((own.middle - other.middle) / other.unit for own in lower for other in upper)
    count = sum(abs(step.real) < ASIDE and NEAREST < step.imag < FURTHEST for step in steps)
    return 2 * count >= min(len(lower), len(upper))


def _columns(block: Sequence[Run], across: complex) -> list[Run]:
    """Each character joins the nearest of the longest row, going by how far they are along `across`."""
    heads, scale = max(block, key=len), across / abs(across) * abs(block[0][0].unit)
    columns: dict[Character, Run] = defaultdict(list)
    for each in chain(*block):
        apart, head = min(
            (abs(((each.middle - head.middle) / scale).real), k) for k, head in enumerate(heads)
        )
        columns[heads[head] if apart < ASIDE else each].append(each)
    return list(columns.values())


def _line_of(column: Run) -> Line:
    first, last = column[0], column[-1]
    down = last.middle - first.middle or 1j * first.unit
    down *= fmean(abs(each.unit) for each in column) / 2 / abs(down)
    frame = Frame.between(first.middle - down, last.middle + down, 2j * down)
    quad = Frame.of(frame.quad, -1).quad
    return Line(quad, first.row.script, round(fmean(each.row.score for each in column), 3), len(column) > 1)
