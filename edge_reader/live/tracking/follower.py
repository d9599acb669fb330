"""Finds one frame's lines with the help of the frames before it."""

from __future__ import annotations

import time
from dataclasses import replace

import numpy as np

from ...finding.pipeline import Finder
from ...result import Result
from .motion import View, camera_motion, has_changed
from .tracker import INSPECTIONS, Tracker

SETTLING_FRAMES = 12  # detected at most after the last change, while tracks are in doubt
REFRESH_S = 5.0  # a still scene is detected this often, for a change too faint to tell from noise


class Follower:
    def __init__(self, finder: Finder) -> None:
        self.tracker = Tracker()
        self.changed_at = 0.0
        self._finder = finder
        self._view: View | None = None
        """Of the last frame that was detected, so that a slow drift adds up until it is noticed."""
        self._detected_at = 0.0
        self._frames_unchanged = 0
        self._cut_short = False
        self._track_ms = 0.0

    def follow(self, pixels: np.ndarray, clock: float) -> tuple[Result, bool]:
        """The frame's result, and whether the scene was so still that the detector did not run."""
        began = time.perf_counter()
        view = View.of(pixels)
        if self._view is None or has_changed(self._view, view):
            self.changed_at, self._frames_unchanged = clock, 0
            self._move_tracks(view)
        else:
            self._frames_unchanged += 1
        timing_ms = {"motion": milliseconds_since(began)}
        still = self._is_settled() and clock - self._detected_at < REFRESH_S
        if still:
            self.tracker.sharpen(view, clock)
        else:
            timing_ms |= self._detect(view, clock, timing_ms["motion"])
        result = Result(self.tracker.lines(), *view.size, {}, self._cut_short, self.tracker.boards())
        return replace(result, timing_ms=timing_ms | {"total": milliseconds_since(began)}), still

    def _move_tracks(self, view: View) -> None:
        if self._view is None or not self.tracker.tracks:
            return
        if (motion := camera_motion(self._view, view)) is None:
            self.tracker.cut()
        else:
            self.tracker.move(motion)

    def _is_settled(self) -> bool:
        """Every track has been inspected since the last change, and none is in doubt."""
        frames = self._frames_unchanged
        rounds = max(len(self.tracker.tracks) / INSPECTIONS, 1)
        return frames >= rounds and (self.tracker.settled or frames >= SETTLING_FRAMES + 2 * rounds)

    def _detect(self, view: View, clock: float, motion_ms: float) -> dict[str, float]:
        spent_ms = motion_ms + self._track_ms  # Tracking comes after, and takes about what it last took.
        result = self._finder.detect(view.levels[0], prior=self.tracker.lines(), spent_ms=spent_ms)
        began = time.perf_counter()
        self.tracker.update(result, view, clock)
        self._view, self._detected_at, self._cut_short = view, clock, result.cut_short
        self._track_ms = milliseconds_since(began)
        return result.timing_ms | {"track": self._track_ms}


def milliseconds_since(began: float) -> float:
    return 1e3 * (time.perf_counter() - began)
