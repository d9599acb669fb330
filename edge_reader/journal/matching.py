"""Finds the sign that a view shows: one with the same text, in the same place.

A sign stays where it was first seen, so that a street of like signs does not chain into one.
"""

from __future__ import annotations

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from .places import Place
from .wording import Wording, Words, contradict, say_the_same, spelt

RECENT_VIEWS = 100
"""In each cell, a misread sign is compared with this many of the newest views, and two more for each sign
in its own photo. The very same wording is found however old it is."""
LEAST_COMMON = 0.5  # of the shorter wording's characters, for a closer look to be worth its time

# One step through the index for each sign, however often each was seen.
SIGNS_SPELT_SO = """
    WITH RECURSIVE found (id) AS (
        VALUES (0) UNION ALL
        SELECT (SELECT min(sign) FROM views WHERE place = ?1 AND wording = ?2 AND sign > found.id)
        FROM found WHERE id IS NOT NULL)
    SELECT id AS sign, point FROM found CROSS JOIN signs USING (id)"""
NEWEST_VIEWS = """
    SELECT sign, point, wording, scores FROM views INDEXED BY views_by_place JOIN signs ON signs.id = sign
    WHERE place = ? AND photo IS NOT NULL ORDER BY views.id DESC LIMIT ?"""


class Match(NamedTuple):
    sign: int
    place: Place


def find_signs(
    database: sqlite3.Connection,
    wordings: Sequence[Wording],
    place: Place,
    *,
    forgives_slips: bool,
    excluded: Iterable[int] = (),
) -> list[Match | None]:
    """Return the nearest known sign for each wording of one picture. Two like signs in it are two signs."""
    near = _Neighbourhood(database, place, RECENT_VIEWS + 2 * len(wordings), set(excluded))
    matches: list[Match | None] = [None] * len(wordings)
    # Exact wordings choose first, so that a slip takes no sign from the view that spells it rightly.
    for search in (near.spelt_as, near.resembling) if forgives_slips else (near.spelt_as,):
        for index, wording in enumerate(wordings):
            if wording and place.kind and not matches[index] and (match := next(search(wording), None)):
                matches[index] = match
                near.taken.add(match.sign)
    return matches


def wording_in(view: sqlite3.Row) -> list[Words]:
    return list(map(Words, view["wording"].split(), map(float, view["scores"].split())))


class _Neighbourhood:
    """The signs near one place. Each search gives those that are not `taken`, the nearest first."""

    def __init__(
        self, database: sqlite3.Connection, place: Place, recent_views: int, taken: set[int]
    ) -> None:
        self._database, self._place, self._recent_views = database, place, recent_views
        self._cells, self.taken = place.cells_near(), taken
        self._by_spelling: dict[str, list[Match]] = {}

    def spelt_as(self, wording: Wording) -> Iterator[Match]:
        if (spelling := spelt(wording)) not in self._by_spelling:
            self._by_spelling[spelling] = self._nearest_first(self._rows(SIGNS_SPELT_SO, spelling))
        return (match for match in self._by_spelling[spelling] if match.sign not in self.taken)

    def resembling(self, wording: Wording) -> Iterator[Match]:
        """No view of the sign may contradict, or one that shows only a shared line would join two signs."""
        characters = set(spelt(wording))
        for match, theirs, views in self._recent:
            if (
                match.sign not in self.taken
                and len(characters & theirs) >= LEAST_COMMON * min(len(characters), len(theirs))
                and any(say_the_same(wording, view) for view in views)
                and not any(contradict(wording, view) for view in views)
            ):
                yield match

    @cached_property
    def _recent(self) -> list[tuple[Match, set[str], list[Wording]]]:
        """Each sign that was lately photographed, with the characters and the wordings of those views."""
        rows = self._rows(NEWEST_VIEWS, self._recent_views)
        views = defaultdict[int, list[Wording]](list)
        for row in rows:
            views[row["sign"]].append(wording_in(row))
        return [
            (match, set("".join(map(spelt, views[match.sign]))), views[match.sign])
            for match in self._nearest_first(rows)
        ]

    def _rows(self, query: str, parameter: object) -> list[sqlite3.Row]:
        return [row for cell in self._cells for row in self._database.execute(query, (cell, parameter))]

    def _nearest_first(self, rows: list[sqlite3.Row]) -> list[Match]:
        points = {row["sign"]: json.loads(row["point"]) for row in rows}
        ranked = sorted((math.dist(point, self._place.point), sign) for sign, point in points.items())
        return [
            Match(sign, Place(self._place.kind, points[sign])) for distance, sign in ranked if distance <= 1
        ]
