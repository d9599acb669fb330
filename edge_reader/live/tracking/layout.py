"""Puts the shown tracks in reading order, in their signs and in their rows."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ...images import Picture
from ...meaning import arrange, group_lines
from ...result import Result
from .track import Track

REGROUP_S = 1.0
SAME_ROW = 0.5  # line heights between the middles of two lines of one row
LIKE_HEIGHT = 2.5  # times


class Layout:
    """Grouping is kept between frames, since it changes only as lines come, go and turn."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.groups: list[tuple[int, ...]] = []
        self._turns: dict[Track, tuple[int, bool]] = {}
        self._grouped_at = -math.inf

    def update(self, shown: Sequence[Track], frame: Picture, clock: float, still: bool) -> bool:
        """Say if the tracks were grouped afresh."""
        turns = {track: track.anchor.layout.winner for track in shown}
        if turns == self._turns and (still or clock - self._grouped_at < REGROUP_S):
            return False
        lines = tuple(track.line() for track in shown)
        result = arrange(Result(lines, frame.width, frame.height), group_lines(frame, lines))
        by_number = {track.number: track for track in shown}
        self.tracks = [by_number[line.track] for line in result.lines]
        self.groups, self._grouped_at = [sign.lines for sign in result.signs], clock
        self._turns = turns
        return True


def row_texts(track: Track, shown: Sequence[Track]) -> tuple[str, ...]:
    """The texts to the left and the right of a line, however far: a board's columns stand well apart."""
    others = [other for other in shown if other is not track and other.text]
    if not others:
        return ()
    a, b, c, d = np.array(track.line().quad) @ (1, 1j)
    axis = np.exp(1j * np.angle(b - a + c - d))
    corners = (np.array([other.quad for other in others]) @ (1, 1j) - (a + b + c + d) / 4) / axis
    height, heights, middles = abs(d - a + c - b) / 2, np.ptp(corners.imag, axis=1), corners.mean(1)
    beside = np.abs(middles.imag) < SAME_ROW * np.maximum(heights, height)
    beside &= (heights < LIKE_HEIGHT * height) & (height < LIKE_HEIGHT * heights)
    return tuple(others[i].text or "" for i in np.argsort(middles.real) if beside[i])
