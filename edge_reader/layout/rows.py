"""Finds the rows of tables, and puts a sign's rows in reading order."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from ..finding.fit.order import order_quads
from ..images import Picture
from ..result import Line, Quad, Script
from ._cells import find_columns, find_following, passes_column, share_board
from ._outlines import Outlines

Row = list[int]
"""Indices of lines, in the direction of reading."""

PRICE = re.compile(
    r"[¥￥$₩€£]\s?\d|\d\W?(?:[元円원块圓]|RMB)|(?:^\W*|[〇一二三四五六七八九十百千])[元円원]\b"
)
"""Digits with a currency. Without digits it must end a word, since 三元桥 and 원주 are places."""
TIME = re.compile(r"\d[:：]\d\d")
NUMBER = re.compile(r"\W*\w?\W*\d[\W\d]*(?:(?:\w|\B\w\w)\W*)?")
"""Digits with at most a prefix and a unit, as in B2, 1.5 and 300m."""
NAME = re.compile(r"[^(（]*?[^\W\d元円원]")
"""A letter that is not in brackets."""
MOST_BETWEEN_TIMES = 2
"""Cells between the two times of one train, as in 08:10, Seoul, Busan, 10:45."""


class Cell(Enum):
    """What a line holds, as far as tables care."""

    WORDS = auto()
    NUMBER = auto()
    TIME = auto()
    PRICE = auto()

    @classmethod
    def of(cls, line: Line) -> Cell:
        if not line.text:
            return cls.NUMBER if line.script == Script.DIGIT else cls.WORDS
        if PRICE.search(line.text):
            return cls.PRICE
        if TIME.search(line.text):
            return cls.TIME
        return cls.NUMBER if NUMBER.fullmatch(line.text) else cls.WORDS


class Tables:
    """The tables among some lines. A table is a run of aligned lines that has a price or a column of numbers.

    Args:
        groups: The indices of each sign's lines.
        picture: With it, a table may join lines of several groups. Without it, rows stay within a group.
    """

    def __init__(
        self, lines: Sequence[Line], groups: Sequence[Sequence[int]], picture: Picture | None = None
    ) -> None:
        self._lines, self.outlines = lines, Outlines(lines)
        self._following = self._find_following(groups, picture)
        """For a line, the next one along its row, unless a table's row ends between them."""
        self._rows: dict[int, Row] = {}
        """For each line of a table, its row."""
        self.links: list[tuple[int, int]] = []
        """Pairs of lines that are in one table."""
        self._cells = cells = [Cell.of(line) for line in lines]
        if not self._following:
            return
        columns = find_columns(self.outlines, [k for k, cell in enumerate(cells) if cell is not Cell.WORDS])
        figures = {k for pair in columns for k in pair[:2]}
        prices = {k for k, cell in enumerate(cells) if cell is Cell.PRICE and not _has_name(lines[k], cell)}
        for row in (part for chain in self._chains() for part in self._split_items(chain, prices)):
            if len(row) > 1 and any(k in figures or cells[k] is Cell.PRICE for k in row):
                self._rows |= dict.fromkeys(row, row)
                self.links += pairwise(row)
        self.links += [
            (a, b) for a, b, is_close in columns if is_close and a in self._rows and b in self._rows
        ]

    def rows_of(self, group: Sequence[int]) -> list[Row]:
        """The rows of one sign, in reading order.

        Blocks of words side by side go one after the other, so aligned lines outside a table share a row only
        where one is read straight after the other.
        """
        rows: list[Row] = []
        for row in self.in_order(group):
            if rows and self._following.get(rows[-1][-1]) == row[0]:
                rows[-1] = rows[-1] + row
            else:
                rows.append(row)
        return rows

    def in_order(self, group: Sequence[int]) -> list[Row]:
        """The rows of the group's tables and each other line alone, in reading order."""
        rows = [row for k in group if (row := self._rows.get(k, [k]))[0] == k]
        if len(rows) < 2:
            return rows
        is_vertical = [self._lines[row[0]].vertical for row in rows]
        return [rows[k] for k in order_quads([*map(self._quad_of, rows)], is_vertical, [False] * len(rows))]

    def _quad_of(self, row: Row) -> Quad:
        first, last = self._lines[row[0]], self._lines[row[-1]]
        (a, b, _, d), (_, end_b, end_c, end_d) = first.quad, last.quad
        return (a, b, end_c, end_d) if first.vertical else (a, end_b, end_c, d)

    def _find_following(self, groups: Sequence[Sequence[int]], picture: Picture | None) -> dict[int, int]:
        if len(self._lines) < 2:
            return {}
        following = {own: other for own, other in enumerate(find_following(self.outlines)) if other >= 0}
        sign_of = {index: number for number, group in enumerate(groups) for index in group}
        apart = [(own, other) for own, other in following.items() if sign_of.get(own) != sign_of.get(other)]
        for (own, _), is_shared in zip(apart, share_board(self.outlines, picture, apart), strict=True):
            if not (picture and is_shared):
                del following[own]
        return following

    def _chains(self) -> list[Row]:
        chains = [[start] for start in sorted(self._following.keys() - self._following.values())]
        for chain in chains:
            while chain[-1] in self._following:
                chain.append(self._following[chain[-1]])
        return chains

    def _split_items(self, chain: Row, prices: set[int]) -> list[Row]:
        """A menu often has lists side by side, so a row ends at a price that another name follows.

        It also ends at the column of `prices` if its own price was missed, or its dish would get the next
        one's. A row in which the prices come first is never split.
        """
        cells = [self._cells[k] for k in chain]
        if Cell.TIME in cells:
            return self._split_trains(chain)
        if chain[0] in prices and cells[-1] is Cell.WORDS:
            return [chain]
        starts, end = [0], 0
        for place, (before, own) in enumerate(pairwise(chain), 1):
            lacks_price = end == starts[-1] and own not in prices
            if self._cells[before] is Cell.PRICE or (
                prices and lacks_price and passes_column(self.outlines, before, own, prices)
            ):
                end = place
            if end > starts[-1] and _has_name(self._lines[own], self._cells[own]):
                del self._following[chain[end - 1]]
                starts.append(end)
        return [chain[start:end] for start, end in pairwise([*starts, len(chain)])]

    def _split_trains(self, chain: Row) -> list[Row]:
        """Boards hang side by side, and each has its time in the same column.

        So about as many cells lie between two trains' times as before the first time and after the last.
        Few lie there in the row of one flight, which goes from its planned time to its expected one.
        """
        times = [place for place, k in enumerate(chain) if self._cells[k] is Cell.TIME]
        outside = times[0] + len(chain) - 1 - times[-1]
        quads = [self._lines[k].quad for k in chain]
        starts = [
            max(range(time + 1, later + 1), key=lambda place: math.dist(quads[place - 1][1], quads[place][0]))
            for time, later in pairwise(times)
            if MOST_BETWEEN_TIMES < later - time - 1 < 2 * outside
        ]
        for start in starts:
            del self._following[chain[start - 1]]
        return [chain[start:end] for start, end in pairwise([0, *starts, len(chain)])]


def _has_name(line: Line, cell: Cell) -> bool:
    """Whether a line starts with the name of a thing, rather than with a figure or a note in brackets."""
    before_price = PRICE.split(line.text or "", 1)[0]
    return cell is not Cell.NUMBER and bool(NAME.match(before_price))
