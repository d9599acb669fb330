"""Groups lines into signs, and puts them in reading order, sign by sign and row by row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..images import Picture
from ..result import Line, Result, Script, Sign, as_quad
from ._links import join_groups, link_lines
from ._outlines import Outlines
from .rows import Row, Tables


def group_lines(picture: Picture | None, lines: Sequence[Line]) -> list[list[int]]:
    """The indices of each sign's lines, in the order of `lines`. Every line is in exactly one group.

    It needs no text, and gives the same groups whichever way up each quad is. With no picture, nearness
    and angle alone decide.
    """
    if len(lines) < 2:
        return [[0]] if lines else []
    return link_lines(Outlines(lines), [line.script == Script.DIGIT for line in lines], picture)


def arrange(result: Result, groups: Sequence[Sequence[int]], picture: Picture | None = None) -> Result:
    """The result with its signs, and its lines in reading order.

    Given the picture, it also joins the groups that are the columns or rows of one table.
    """
    result = replace(result, lines=_with_lone_characters_level(result.lines, groups))
    tables = Tables(result.lines, groups, picture)
    if picture and tables.links:
        groups = join_groups(groups, tables.links)
    signs = [tables.rows_of(group) for group in groups]
    if len(signs) > 1:
        ranks = {k: rank for rank, row in enumerate(tables.in_order(range(len(result.lines)))) for k in row}
        signs.sort(key=lambda rows: min(ranks[row[0]] for row in rows))
    moved = {old: new for new, old in enumerate(k for rows in signs for row in rows for k in row)}
    boards = tuple(
        replace(board, lines=tuple(sorted(moved[k] for k in board.lines))) for board in result.boards
    )
    return replace(
        result,
        lines=tuple(result.lines[old] for old in moved),
        signs=tuple(_sign_of(result.lines, tables.outlines, rows, moved) for rows in signs),
        boards=boards,
    )


def _with_lone_characters_level(lines: Sequence[Line], groups: Sequence[Sequence[int]]) -> tuple[Line, ...]:
    """One character may be found as a row or as a column. It is a column only among longer columns."""
    level = list(lines)
    for group in groups:
        lone = {k for k in group if lines[k].vertical and len(lines[k].text or "") == 1}
        if lone and 2 * sum(lines[k].vertical for k in group if k not in lone) <= len(group) - len(lone):
            for k in lone:
                level[k] = replace(lines[k], vertical=False)
    return tuple(level)


def make_signs(lines: Sequence[Line], groups: Sequence[Sequence[int]]) -> tuple[Sign, ...]:
    """A sign for each group of indices into `lines`, which keep their places."""
    tables, unmoved = Tables(lines, groups), {k: k for group in groups for k in group}
    return tuple(_sign_of(lines, tables.outlines, tables.rows_of(group), unmoved) for group in groups)


def _sign_of(lines: Sequence[Line], outlines: Outlines, rows: Sequence[Row], moved: dict[int, int]) -> Sign:
    """`moved` gives each line's index in the result."""
    indices = [k for row in rows for k in row]
    texts = ("\t".join(filter(None, (lines[k].text for k in row))) for row in rows)
    return Sign(
        quad=as_quad(outlines.enclose(indices)),
        lines=tuple(sorted(moved[k] for k in indices)),
        scripts=tuple(dict.fromkeys(lines[k].script for k in indices)),
        rows=tuple(tuple(moved[k] for k in row) for row in rows),
        text="\n".join(filter(None, texts)) if any(lines[k].text is not None for k in indices) else None,
    )
