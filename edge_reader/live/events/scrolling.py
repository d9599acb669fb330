"""Joins the columns of text that scrolls through a window, so that the message can be read whole.

A `Ticker` watches one place in the window, its *slit*. It measures how far the text has moved, and keeps the
columns that have passed the slit since. Its canvas has the slit at the origin, the line HEIGHT pixels high,
and the text moving towards negative x. Lengths are in pixels of that canvas.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ...deadline import Deadline
from ...result import Line
from ..tracking.geometry import heading, inverse, moved, shift, sides
from ..tracking.motion import ALIKE, Scene, best_match, clearest_channel
from ..tracking.stack import HEIGHT, MARGIN
from ..tracking.track import State, Track

ROWS = HEIGHT + 2 * int(MARGIN[1])
GAP = 2 * HEIGHT  # of blank columns parts two messages
REACH, SWAY = 2 * HEIGHT, HEIGHT // 8  # the farthest that text may move in a step, along and across
LEAST_STEP = HEIGHT // 4  # a shorter move is left to add up, since it is measured in whole pixels
WATCHED = 3 * HEIGHT  # of the text past the slit is matched from frame to frame
LONGEST = 100 * HEIGHT  # a message with no end is told in pieces this long
INK = 0.35  # of the line's contrast, from which a column is not blank
STEERING = 0.2  # the share of the way to each detection that the slit goes
PROVING_STEPS = 2  # that bring new text. One may be a blurred frame, or a chance match with another text.
MOST_TICKERS = 4
START_S, PAUSE_S = 0.5, 3.0  # for which text may stand still, before its first move and after it
RESTED_S = 1.0  # for which a line in a window must stay as it is to count as a line of its own
WINDOW_S = 15.0  # for which a window is remembered after its text last moved


class Message(NamedTuple):
    pixels: np.ndarray
    """(ROWS, width, 3), with a blank of half a GAP or less at each end."""
    clock: float
    """When its start was seen."""
    is_piece: bool


class Ticker:
    def __init__(self, scene: Scene, quad: np.ndarray, had_rested: bool, clock: float) -> None:
        """`quad` is a line in `scene`, long side first. If it `had_rested`, it shows a message's start."""
        (x, y), (length, height) = quad.mean(0), sides(quad)
        self.pose = shift(x, y, height / HEIGHT, heading(quad))
        self.moved_at = clock
        self.travel = self._proofs = 0
        self.is_over = False
        self._half = round(length / height * HEIGHT / 2)
        line = self._cut(scene, self.pose, -self._half, self._half)
        self._channel = clearest_channel(line)
        self._contrast = float(np.percentile(self._spread(line), 90))
        self._span = -min(self._half, WATCHED // 2), min(self._half, WATCHED // 2)
        self._watched = self._plane(scene, self.pose, *self._span)
        self._first: tuple[Scene, np.ndarray] | None = scene, self.pose
        """Until it is proven: the first frame, and where in it the text now at the slit stood."""
        self._head: tuple[np.ndarray, int] | None = None
        """The first character and its first x, until it has shown whether the message starts with it."""
        self._columns: list[np.ndarray] = []
        self._blank, self._began_at = 0, clock
        self._has_start, self._is_piece = had_rested, False

    @property
    def is_proven(self) -> bool:
        """Whether text has come from nowhere, as it does at a window's edge and never when a sign moves."""
        return self._proofs >= PROVING_STEPS

    def step(self, scene: Scene, clock: float) -> Message | None:
        """Follow the text into a new frame, and return a message whose end has passed the slit."""
        found = self._seek(self._watched, scene, self.pose, self._span[0], REACH)
        if found and not self.travel and abs(found[0]) >= LEAST_STEP:
            found = self._begin(*found)
        if not found or found[0] > -LEAST_STEP:
            self.is_over = clock - self.moved_at > (PAUSE_S if found and self.travel else START_S)
            return None
        step = -found[0]
        self.pose, self.moved_at, self.travel = self.pose @ shift(0, found[1]), clock, self.travel + step
        self._span = -min(self._half + self.travel, WATCHED), HEIGHT // 2
        self._watched = self._plane(scene, self.pose, *self._span)
        self._check_start(scene)
        self._prove(scene, step)
        message = self._add(self._cut(scene, self.pose, -step, 0), clock)
        self.is_over = self._blank >= WATCHED
        return message

    def steer(self, quad: np.ndarray) -> None:
        """Keep level with any long line across the slit, since the first line shows its slope poorly."""
        on_canvas = moved(quad, inverse(self.pose))
        (x, y), (length, height) = on_canvas.mean(0), sides(on_canvas)
        is_across = abs(x) < length / 2 and abs(y) < HEIGHT / 2
        if is_across and length > WATCHED and HEIGHT / 2 < height < 2 * HEIGHT:
            slope = math.remainder(heading(on_canvas), math.pi)
            nudge = shift(0, STEERING * (y - x * math.tan(slope)), angle=STEERING * slope)
            self.pose = self.pose @ nudge
            self._first = self._first and (self._first[0], self._first[1] @ nudge)

    def covers(self, quad: np.ndarray, reach: float = math.inf) -> bool:
        """Say whether a line is level with the slit, and ends within `reach` of it."""
        x, y = moved(quad, inverse(self.pose)).T
        return abs(y.mean()) < HEIGHT * 0.75 and x.min() < reach and x.max() > -reach

    def _begin(self, x: int, y: int) -> tuple[int, int]:
        """Turn the canvas the way that the text moves, and take the columns already past the slit."""
        assert self._first
        scene = self._first[0]
        if x > 0:
            self.pose, x, y = self.pose @ shift(angle=math.pi), -x, -y
        self._first = scene, self.pose
        passed = self._cut(scene, self.pose, -self._half - (HEIGHT // 4 if self._has_start else 3 * GAP), 0)
        inked = np.flatnonzero(self._spread(passed) > INK * self._contrast)
        starts = inked[np.diff(inked, prepend=0) >= GAP]
        if not self._has_start and len(starts):
            left = int(starts[-1]) - passed.shape[1]
            self._head = self._plane(scene, self.pose, left, left + HEIGHT), left
            passed = passed[:, left - GAP // 4 :]
        self._columns = [passed]
        return x, y

    def _check_start(self, scene: Scene) -> None:
        """If the blank before the first character was the wall beyond the window, the character vanishes."""
        if self._head and self.travel >= GAP:
            (head, left), self._head = self._head, None
            self._has_start = bool(self._seek(head, scene, self.pose, left - self.travel, LEAST_STEP))

    def _prove(self, scene: Scene, step: int) -> None:
        """Ask whether the text that now stands where the first line ended was in the first frame at all."""
        if not self._first:
            return
        first, pose = self._first[0], self._first[1] @ shift(step, 0)
        left, end = self._half - HEIGHT, moved(np.array([self._half, 0]), pose)
        latest = self._plane(scene, self.pose, left, self._half)
        is_fair = np.ptp(latest) > self._contrast / 2 and end.min() >= 0 and (end <= first.size).all()
        is_new = bool(is_fair and not self._seek(latest, first, pose, left, LEAST_STEP))
        # Where the window is the whole frame, only the text's length can tell.
        is_long = self.travel * math.hypot(*self.pose[:2, 0]) > max(scene.size)
        self._proofs += is_new or is_long
        self._first = None if self.is_proven else (first, pose)

    def _add(self, columns: np.ndarray, clock: float) -> Message | None:
        inked = np.flatnonzero(self._spread(columns) > INK * self._contrast)
        if len(inked) and self._blank >= GAP:
            self._began_at = clock
        self._blank = columns.shape[1] - 1 - int(inked[-1]) if len(inked) else self._blank + columns.shape[1]
        self._columns.append(columns)
        width = sum(each.shape[1] for each in self._columns)
        is_cut = self._blank < GAP and width > (LONGEST if self._blank else LONGEST + WATCHED)
        if self._blank < GAP and not is_cut:
            return None
        pixels = np.hstack(self._columns)[:, : width - max(self._blank - GAP // 4, 0)]
        is_whole = self.is_proven and (self._has_start or is_cut) and pixels.shape[1] > GAP
        message = Message(pixels, self._began_at, is_cut or self._is_piece) if is_whole else None
        self._columns, self._has_start, self._is_piece, self._began_at = (
            [] if is_cut else [columns],
            True,
            is_cut,
            clock,
        )
        return message

    def _seek(
        self, wanted: np.ndarray, scene: Scene, pose: np.ndarray, left: int, reach: int
    ) -> tuple[int, int] | None:
        """Return how far along and across from `left` a frame shows a stretch of text, if it does."""
        if np.ptp(wanted) < INK * self._contrast / 2:
            return None
        around = self._plane(scene, pose, left - reach, left + wanted.shape[1] + reach, SWAY)
        correlation, (x, y) = best_match(wanted, around)
        return (x - reach, y - SWAY) if correlation >= ALIKE else None

    def _plane(self, scene: Scene, pose: np.ndarray, left: int, right: int, pad: int = 0) -> np.ndarray:
        """Return one channel to match, without what stands still: an LED's dots, and the window's edges."""
        rows = slice(ROWS // 2 - HEIGHT // 2 - 2, ROWS // 2 + HEIGHT // 2 + 2 + 2 * pad)
        plane = self._smooth(self._cut(scene, pose, left, right, pad)[rows])
        return plane - plane.mean(0)

    def _spread(self, columns: np.ndarray) -> np.ndarray:
        """Return the range of each column's brightness within the line."""
        return np.ptp(self._smooth(columns[ROWS // 2 - HEIGHT // 2 : ROWS // 2 + HEIGHT // 2]), axis=0)

    def _smooth(self, columns: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(columns[:, :, self._channel].astype(np.float32), (0, 0), 1)

    @staticmethod
    def _cut(scene: Scene, pose: np.ndarray, left: int, right: int, pad: int = 0) -> np.ndarray:
        return scene.cut(pose @ shift(left, -ROWS / 2 - pad), (right - left, ROWS + 2 * pad))


class Tickers:
    """Tries each line that has just stopped matching its stack as a ticker. Most come to nothing at once."""

    def __init__(self) -> None:
        self._running: list[Ticker] = []
        self._windows: list[Ticker] = []
        """The last proven ticker in each window."""

    def follow(
        self, before: Scene, scene: Scene, tracks: Sequence[Track], clock: float, deadline: Deadline
    ) -> list[Message]:
        """Take a frame that the tracks have been compared with, and the last one that was detected."""
        for track in tracks:
            if track.is_intact or track.doubts or track.state not in (State.CANDIDATE, State.SHOWN):
                continue
            quad = track.anchor.matched_quad
            length, height = sides(quad)
            has_room = len(self._running) < MOST_TICKERS and deadline.allows()
            is_line = height >= HEIGHT / 4 and length >= 1.5 * height
            if has_room and is_line and not any(ticker.covers(quad, GAP) for ticker in self._running):
                self._running.append(Ticker(before, quad, track.rest_s >= RESTED_S, clock))
        messages = [message for ticker in self._running if (message := ticker.step(scene, clock))]
        proven = [ticker for ticker in self._running if ticker.is_proven and ticker not in self._windows]
        self._windows = [each for each in self._windows + proven if clock - each.moved_at < WINDOW_S]
        self._running = [ticker for ticker in self._running if not ticker.is_over]
        return messages

    def steer(self, lines: Sequence[Line]) -> None:
        for ticker in self._running:
            for line in lines if ticker.travel else ():
                ticker.steer(np.roll(line.quad, -line.vertical, 0))

    def holds(self, track: Track) -> bool:
        """Say whether a track is only a stretch of a scrolling message."""
        has_held = track.anchor.same_at - track.transcript.changed_at >= RESTED_S
        return not has_held and any(ticker.covers(track.quad) for ticker in self._windows)
