"""Puts the shown tracks in reading order, in their signs and in their rows."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ...images import Picture
from ...layout import arrange, group_lines
from ...result import Line, Result
from .track import Track

REGROUP_S = 1.0
SAME_ROW = 0.5  # line heights between the middles of two lines of one row
LIKE_HEIGHT = 2.5  # times
LIKE_SLOPE = math.radians(12)


class Layout:
    """Grouping is kept between frames, since it changes only as lines come, go and turn."""

    def __init__(self) -> None:
        self._signs: list[list[Track]] = []
        self._turns: dict[Track, tuple[int, bool]] = {}
        self._grouped_at = -math.inf

    def is_stale(self, shown: Sequence[Track], clock: float, still: bool) -> bool:
        is_old = not still and len(shown) > 1 and clock - self._grouped_at >= REGROUP_S
        return is_old or self._turns != {track: track.anchor.layout.winner for track in shown}

    def regroup(self, shown: Sequence[Track], frame: Picture, clock: float) -> None:
        lines = tuple(track.line() for track in shown)
        result = arrange(Result(lines, frame.width, frame.height), group_lines(frame, lines))
        by_number = {track.number: track for track in shown}
        self._signs = [[by_number[result.lines[i].track] for i in sign.lines] for sign in result.signs]
        self._turns, self._grouped_at = {track: track.anchor.layout.winner for track in shown}, clock

    def arrange(self, shown: Sequence[Track]) -> tuple[list[Track], list[range]]:
        """The tracks in order, and the indices of each sign. One that is not grouped yet is a sign itself."""
        present = set(shown)
        signs = [[track for track in sign if track in present] for sign in self._signs]
        tracks: list[Track] = []
        groups = []
        for sign in filter(None, signs + [[track] for track in shown if track not in self._turns]):
            groups.append(range(len(tracks), len(tracks) + len(sign)))
            tracks += sign
        return tracks, groups


def row_texts(line: Line, lines: Sequence[Line]) -> tuple[str, ...]:
    """The texts to the left and the right of a line, however far: a board's columns stand well apart.

    A short line shows its slope poorly. So the row starts at the slope of the lines that run like it, and
    is then drawn through the middles of its own members as they are found, from the nearest outwards.
    """
    lines = [line, *(other for other in lines if other is not line and other.text)]
    a, b, c, d = (np.array([each.quad for each in lines]) @ (1, 1j)).T
    middles, lengths, heights = (a + b + c + d) / 4, (b - a + c - d) / 2, abs(d - a + c - b) / 2
    is_alike = abs(np.angle(lengths * lengths[0].conjugate())) < LIKE_SLOPE
    axis = np.exp(1j * np.angle(lengths[is_alike].sum()))
    is_alike &= (heights <= LIKE_HEIGHT * heights[0]) & (heights[0] <= LIKE_HEIGHT * heights)
    offsets = (middles - middles[0]) / axis
    is_alike &= abs(offsets.imag) < LIKE_HEIGHT * heights[0] + abs(offsets.real) * LIKE_SLOPE / 2
    row = [0]
    for i in sorted(is_alike[1:].nonzero()[0] + 1, key=lambda i: abs(middles[i] - middles[0])):
        nearest = min(row, key=lambda j: abs(middles[i] - middles[j]))
        if abs(((middles[i] - middles[nearest]) / axis).imag) < SAME_ROW * max(heights[i], heights[nearest]):
            row = sorted([*row, i], key=lambda j: (middles[j] / axis).real)
            axis = np.exp(1j * np.angle(middles[row[-1]] - middles[row[0]] + lengths[row].sum()))
    return tuple(lines[i].text or "" for i in row if i)
