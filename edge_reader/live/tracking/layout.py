"""Puts the shown tracks in reading order, sign by sign, and gives them their arrows' directions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...finding.trace import Scan
from ...images import Picture
from ...layout import ArrowFinder, arrange, give_directions, group_lines
from ...result import Arrow, Direction, Line, Result, as_quad
from .track import Track

REGROUP_S = 1.0


class Layout:
    """Grouping is kept between frames, since it changes only as lines come, go, turn and are first read."""

    def __init__(self, arrow_finder: ArrowFinder) -> None:
        self._arrow_finder = arrow_finder
        self._directions: dict[int | None, Direction | None] = {}
        self._arrows: list[tuple[Arrow, Track, np.ndarray]] = []
        """Each arrow, a track that it serves, and its corners in that track's own frame."""
        self._signs: list[list[Track]] = []
        self._grouped: dict[Track, object] = {}
        self._grouped_at = -math.inf

    def is_stale(self, shown: Sequence[Track], clock: float, still: bool) -> bool:
        is_old = not still and bool(shown) and clock - self._grouped_at >= REGROUP_S
        return is_old or self._grouped != _grouped_by(shown)

    def regroup(self, shown: Sequence[Track], frame: Picture, scans: Sequence[Scan], clock: float) -> None:
        """`scans` are those of the last detection, since which the scene has been still."""
        lines = tuple(track.line() for track in shown)
        result = arrange(Result(lines, frame.width, frame.height), group_lines(frame, lines), frame)
        result = give_directions(result, self._arrow_finder.find(lines, scans), frame)
        self._directions = {line.track: line.direction for line in result.lines}
        by_number = {track.number: track for track in shown}
        self._signs = [[by_number[result.lines[i].track] for i in sign.lines] for sign in result.signs]
        self._grouped, self._grouped_at = _grouped_by(shown), clock
        self._arrows = []
        for arrow in result.arrows:
            corners = np.array(arrow.quad) @ (1, 1j)
            served = [track for track in shown if self._directions[track.number] is arrow.direction] or shown
            track = min(served, key=lambda track: abs(_frame_of(track)[0] - corners.mean()))
            origin, axis = _frame_of(track)
            self._arrows.append((arrow, track, (corners - origin) / axis))

    def arrows(self, shown: Sequence[Track]) -> tuple[Arrow, ...]:
        """Between two groupings, each arrow moves with its track, and goes when that does."""
        moved = []
        for arrow, track, corners in self._arrows:
            if track in shown:
                origin, axis = _frame_of(track)
                moved.append(replace(arrow, quad=as_quad((origin + axis * corners).view(np.float64))))
        return tuple(moved)

    def line_of(self, track: Track) -> Line:
        line, direction = track.line(), self._directions.get(track.number)
        return replace(line, direction=direction) if direction else line

    def arrange(self, shown: Sequence[Track]) -> tuple[list[Track], list[range]]:
        """The tracks in order, and the indices of each sign. One that is not grouped yet is a sign itself."""
        present = set(shown)
        signs = [[track for track in sign if track in present] for sign in self._signs]
        tracks: list[Track] = []
        groups = []
        for sign in filter(None, signs + [[track] for track in shown if track not in self._grouped]):
            groups.append(range(len(tracks), len(tracks) + len(sign)))
            tracks += sign
        return tracks, groups


def _frame_of(track: Track) -> tuple[complex, complex]:
    """The centre of its quad, and the step from its left side to its right, as x + iy."""
    a, b, c, d = np.array(track.line().quad) @ (1, 1j)
    return (a + b + c + d) / 4, (b + c - a - d) / 2 or 1


def _grouped_by(shown: Sequence[Track]) -> dict[Track, object]:
    return {track: (track.anchor.layout.winner, bool(track.text)) for track in shown}
