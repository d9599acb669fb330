"""Gives each line the direction of the arrow on its own panel or row. Where that is in doubt, it gives none.

Distances are in the arrow's size, which is its longer side.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..images import Picture
from ..result import Arrow, Direction, Result
from ._outlines import Outlines
from ._panels import lines_on_panel
from .arrows import offset_of

NEAR_ACROSS = 1.2
"""An arrow belongs to the text above or below it only if that is this near."""
LEAST_OVERLAP = 0.3
"""The share of its height by which a line in the arrow's row overlaps the arrow."""
ALONG_WEIGHT = 1 / 6
"""A gap along a line counts this much of a gap across it."""
CLEAR_LEAD, LEAST_LEAD = 2.0, 0.1
"""One of two rivals wins if the other is so many times further, and then this much more."""
CAPTION_GAP = 0.5
"""On a panel with several directions, a line outside an arrow's row must be this near it."""
WORD_GAP = 0.25
"""An arrow that touches a line, or is a part of it, counts as this far from it."""
PAIRS = {("up", "down"), ("down", "up"), ("right", "left")}
"""From left to right, the arrows of one pictogram: a lift's, or two that point at a button."""
PAIR_DISTANCE, PAIR_OFFSET = 2.5, 0.5
"""The most between their centres, along and across."""


class Place(NamedTuple):
    """Where a line on an arrow's panel lies. Gaps are negative where the two overlap."""

    line: int
    along: float
    across: float
    height: float
    is_after: bool

    @property
    def is_in_row(self) -> bool:
        return -self.across >= LEAST_OVERLAP * min(self.height, 1)

    @property
    def distance(self) -> float:
        return ALONG_WEIGHT * max(self.along, 0) + max(self.across, 0)


class Claim(NamedTuple):
    """An arrow's claim to a line. One in doubt has no direction, and still keeps further arrows away."""

    place: Place
    direction: Direction | None


def give_directions(result: Result, arrows: Sequence[Arrow], picture: Picture) -> Result:
    """The result with those of the arrows that belong to text, and with its lines' directions."""
    if not arrows:
        return result
    outlines, kept = Outlines(result.lines), []
    sign_of = {line: number for number, sign in enumerate(result.signs) for line in sign.lines}
    claims: dict[int, list[Claim]] = defaultdict(list)
    for arrow in arrows:
        if any(_are_a_pair(arrow, other) for other in arrows):
            continue
        on_panel = [Place(*each) for each in lines_on_panel(outlines, picture, arrow.quad)]
        own = _claims_of(arrow, on_panel, sign_of)
        if any(claim.direction for claim in own):
            kept.append(arrow)
        for claim in own:
            claims[claim.place.line].append(claim)
    lines = list(result.lines)
    for index, rivals in claims.items():
        lines[index] = replace(lines[index], direction=_settle(rivals))
    return replace(result, lines=tuple(lines), arrows=tuple(kept))


def _are_a_pair(first: Arrow, second: Arrow) -> bool:
    ways, offset = (first.direction, second.direction), offset_of(second.quad, first.quad)
    is_beside = abs(offset.real) <= PAIR_DISTANCE and abs(offset.imag) <= PAIR_OFFSET
    return is_beside and (ways if offset.real > 0 else ways[::-1]) in PAIRS


def _claims_of(arrow: Arrow, places: list[Place], sign_of: dict[int, int]) -> list[Claim]:
    """The lines in the arrow's row and the others of their signs, or a nearer sign above or below it."""
    in_row = [each for each in places if each.is_in_row]
    in_column = [each for each in places if each.along < 0 and each.across <= NEAR_ACROSS]
    if not (nearest := min(in_row + in_column, key=lambda each: each.distance, default=None)):
        return []
    if nearest.is_in_row:
        opposite = min((each.along for each in in_row if each.is_after != nearest.is_after), default=math.inf)
        if _is_clearly_less(max(nearest.along, WORD_GAP), opposite):
            places = [each for each in places if each.along < 0 or each.is_after == nearest.is_after]
        elif arrow.direction in (Direction.LEFT, Direction.RIGHT):
            return [Claim(each, None) for each in in_row]  # It stands between two words, as on a route.
    leading = [each for each in places if each.is_in_row] if nearest.is_in_row else [nearest]
    signs = {sign_of.get(each.line) for each in leading}
    return [Claim(each, arrow.direction) for each in places if sign_of.get(each.line) in signs]


def _settle(claims: list[Claim]) -> Direction | None:
    """An arrow in the line's own row wins over the others, and then one that is clearly nearer."""
    (place, direction), *others = sorted(
        claims, key=lambda claim: (not claim.place.is_in_row, claim.place.distance)
    )
    rival = next((other for other, way in others if way != direction), None)
    if rival is None or place.is_in_row > rival.is_in_row:
        return direction
    is_clear = _is_clearly_less(place.distance, rival.distance)
    return direction if is_clear and place.across <= CAPTION_GAP else None


def _is_clearly_less(least: float, other: float) -> bool:
    return other > CLEAR_LEAD * least + LEAST_LEAD
