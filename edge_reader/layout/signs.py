"""Groups lines into signs, and puts them in reading order, sign by sign."""

from __future__ import annotations

import cmath
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from ..finding.fit.order import reading_order
from ..images import Picture
from ..result import Line, Quad, Result, Script, Sign, as_quad
from ._links import find_links

MARGIN = 0.25  # line heights around the lines, in a sign's quad


def group_lines(picture: Picture | None, lines: Sequence[Line]) -> list[list[int]]:
    """The indices of each sign's lines, in the order of `lines`. Every line is in exactly one group.

    It needs no text, and gives the same groups whichever way up each quad is. With no picture, nearness
    and angle alone decide.
    """
    if len(lines) < 2:
        return [[0]] if lines else []
    quads, is_vertical = [line.quad for line in lines], [line.vertical for line in lines]
    is_number = [line.script == Script.DIGIT for line in lines]
    surface = (np.atleast_3d(picture.pixels), picture.width, picture.height) if picture else (None, 0, 0)
    return _components(len(lines), find_links(quads, is_vertical, is_number, *surface))


def arrange(result: Result, groups: Sequence[Sequence[int]]) -> Result:
    """The result with its signs, and its lines in reading order, sign by sign."""
    if len(groups) > 1:
        ranks = {index: rank for rank, index in enumerate(reading_order(result.lines))}
        groups = sorted(groups, key=lambda group: min(ranks[index] for index in group))
    order: list[int] = []
    spans = []
    for group in groups:
        spans.append(range(len(order), len(order) + len(group)))
        order += [group[index] for index in reading_order([result.lines[member] for member in group])]
    lines, moved = tuple(result.lines[index] for index in order), {old: new for new, old in enumerate(order)}
    boards = tuple(
        replace(board, lines=tuple(sorted(moved[i] for i in board.lines))) for board in result.boards
    )
    return replace(result, lines=lines, signs=make_signs(lines, spans), boards=boards)


def make_signs(lines: Sequence[Line], groups: Sequence[Sequence[int]]) -> tuple[Sign, ...]:
    """A sign for each group of indices into `lines`."""
    return tuple(_sign_of(lines, [(index,) for index in group]) for group in groups)


def _sign_of(lines: Sequence[Line], rows: Sequence[tuple[int, ...]]) -> Sign:
    indices = tuple(index for row in rows for index in row)
    members = [lines[index] for index in indices]
    texts = ("\t".join(filter(None, (lines[index].text for index in row))) for row in rows)
    text = "\n".join(filter(None, texts)) if any(line.text is not None for line in members) else None
    return Sign(
        _outline(members), indices, tuple(dict.fromkeys(line.script for line in members)), tuple(rows), text
    )


def _outline(lines: Sequence[Line]) -> Quad:
    """The rectangle around the lines, turned as they are."""
    quads = [[complex(*corner) for corner in line.quad] for line in lines]
    sides = [(b - a + c - d, c - b + d - a) for a, b, c, d in quads]
    # Long sides show the angle best, and a column's long sides point down.
    turn = cmath.rect(1, cmath.phase(sum(rightwards - 1j * downwards for rightwards, downwards in sides)))
    margin = MARGIN * median(min(map(abs, pair)) for pair in sides) / 2
    upright = [corner / turn for quad in quads for corner in quad]
    xs, ys = [corner.real for corner in upright], [corner.imag for corner in upright]
    left, right, top, bottom = min(xs) - margin, max(xs) + margin, min(ys) - margin, max(ys) + margin
    corners = (complex(x, y) * turn for x, y in ((left, top), (right, top), (right, bottom), (left, bottom)))
    return as_quad([(corner.real, corner.imag) for corner in corners])


def _components(count: int, links: Iterable[tuple[int, int]]) -> list[list[int]]:
    parents = list(range(count))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for a, b in links:
        parents[root(a)] = root(b)
    groups: dict[int, list[int]] = {}
    for index in range(count):
        groups.setdefault(root(index), []).append(index)
    return list(groups.values())
