"""One frame's steps in order: motion, following, finding, reading, deciding and explaining."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from ..deadline import Clock, Deadline, Pace, Share, Stopwatch
from ..detector import Detector
from ..finding.pipeline import Prior
from ..finding.trace import Scan
from ..images import Picture
from ..layout import make_signs
from ..result import Line, Result, Sign
from .crossings import settle_crossings
from .events.rows import RowChange, Rows
from .events.scrolling import Message, Tickers
from .tracking.geometry import NO_MOTION
from .tracking.layout import Layout
from .tracking.motion import Scene, camera_motion, has_changed
from .tracking.readings import REFRESH_S, Readings
from .tracking.track import Track
from .tracking.tracker import Tracker

SETTLING_FRAMES = 12  # detected at most after the last change, while tracks are in doubt
CONTEST_S = 1.5  # or for this long, while a line may have been rewritten


class Follower:
    def __init__(
        self, detector: Detector, timer: Clock = time.perf_counter, tracker: Tracker | None = None
    ) -> None:
        self.tracker = tracker or Tracker()
        self.changed_at = 0.0
        self.result = Result((), 0, 0)
        self._detector, self._timer = detector, timer
        self._budget_s = (detector.budget_ms or math.inf) / 1e3
        self.readings = detector.reader and Readings(detector.reader, detector.explainer, self._budget_s)
        self.rows, self.tickers = Rows(), Tickers()
        self._happened: list[RowChange | Message] = []
        self._layout = Layout(detector.arrow_finder)
        self._scans: Sequence[Scan] = ()
        self._scene: Scene | None = None
        """The last frame that was detected, so that a slow drift adds up until it is noticed."""
        self._detected_at = 0.0
        self._frames_unchanged = 0
        self._deciding, self._describing = (Pace.of_step(Share.CLOSING, self._budget_s) for _ in range(2))
        self._grouping = Pace.of_step(Share.READING, self._budget_s)
        self._spare = Pace.of_step(Share.SPARE, self._budget_s)

    def follow(self, pixels: np.ndarray, clock: float) -> tuple[Result, bool]:
        """Return the frame's result, and whether the scene was so still that the detector did not run."""
        deadline = Deadline.start(self._detector.budget_ms, clock=self._timer)
        meter, tracker, spare_s = Stopwatch(self._timer), self.tracker, self._spare.seconds
        following = deadline.within(Share.FOLLOWING).keeping(seconds=spare_s / 2)
        scene = Scene.of(pixels)
        frame = Picture(pixels, *scene.size)
        still, move_tracks = self._compare(scene, clock, meter, following)
        # Grouping that is due now is planned for. If it falls due later, it may have to wait for a frame.
        must_group = self._layout.is_stale(tracker.shown, clock, still)
        closing_s = self._deciding.seconds + self._describing.seconds + must_group * self._grouping.seconds
        before_closing = deadline.keeping(seconds=closing_s + spare_s)
        stages, cut_short = {}, self.result.cut_short
        if not still:
            found = self._find(frame, move_tracks, before_closing)
            stages, cut_short = found.timing_ms, found.cut_short
            meter.lap("find")
            tracker.update(found, scene, clock, deadline.within(Share.UPDATING))
            self.tickers.steer(found.lines)
            self._scene, self._detected_at = scene, clock
            meter.lap("track")

        has_news = must_group or self.rows.is_waiting or not still
        if self.readings:
            has_news |= self.readings.read(tracker.tracks, frame, clock, before_closing, still)
            meter.lap("read")
        if not still:
            with self._deciding.timing(deadline):
                tracker.decide(scene, clock, self.readings is not None)
        has_news |= tracker.expire(clock)
        meter.lap("track")

        if has_news:
            shown = tracker.shown
            needed_s = self._grouping.seconds + self._describing.seconds + spare_s
            has_time = deadline.allows(needed_s)
            if (must_group or has_time) and self._layout.is_stale(shown, clock, still):
                with self._grouping.timing(deadline):
                    self._layout.regroup(shown, frame, self._scans, clock)
            with self._describing.timing(deadline):
                self.result = self._describe(frame, clock, cut_short)
        meter.lap("group")
        self._spare.learn(spare_s - deadline.left)
        timing_ms = stages | meter.timing_ms()
        timing_ms.pop("find", None)
        return replace(self.result, timing_ms=timing_ms), still

    def take_happenings(self) -> list[RowChange | Message]:
        happened, self._happened = self._happened, []
        return happened

    def _compare(
        self, scene: Scene, clock: float, meter: Stopwatch, deadline: Deadline
    ) -> tuple[bool, Prior]:
        """Whether the scene is still with nothing left to decide, and the work of moving the tracks to it."""
        before, tracker, has_moved = self._scene, self.tracker, False
        if before is None or before.size != scene.size:
            tracker.end_all()
            self.changed_at, self._frames_unchanged = clock, 0
        elif has_moved := has_changed(before, scene):
            self.changed_at, self._frames_unchanged = clock, 0
        else:
            self._frames_unchanged += 1
        meter.lap("motion")
        frames = self._frames_unchanged
        still = frames > 0 and (tracker.is_settled or frames >= SETTLING_FRAMES)
        still &= not (tracker.is_contested and clock - self.changed_at < CONTEST_S)
        still &= clock - self._detected_at < REFRESH_S
        allowed_s = deadline.left

        def move_tracks() -> Sequence[Line]:
            # Where no thread was free, this begins in the middle of finding, and still gets its share.
            meter.lap("find")
            end = deadline.within(seconds=allowed_s)
            motion = camera_motion(before, scene) if before and has_moved and tracker.tracks else NO_MOTION
            meter.lap("motion")
            tracker.follow(scene, motion, clock, end)
            if self.readings and before:
                self._happened += self.tickers.follow(before, scene, tracker.tracks, clock, end)
            meter.lap("track")
            return tracker.expected()

        if not still:
            return False, move_tracks
        if tracker.inspect(scene, clock, self.changed_at, deadline):
            still, self.changed_at, self._frames_unchanged = False, clock, 0
        meter.lap("track")
        return still, tracker.expected

    def _find(self, frame: Picture, move_tracks: Prior, deadline: Deadline) -> Result:
        """A spare thread moves the tracks meanwhile, since the finder's first stages do not need them."""
        finder = self._detector.finder
        reading = (Share.READING if self.readings.is_behind else Share.REREADING) if self.readings else 0
        deadline = deadline.keeping(Share.UPDATING + reading)
        # After Ctrl-C too, the tracks must be at rest before they are reported.
        with closing(finder.workers.start(move_tracks)) as prior:
            if finder.workers.count == 1:
                prior()  # Now, so that the finder plans with the time that is really left.
            found, self._scans = finder.detect_with_scans(frame, prior=prior, spent_ms=deadline.spent_ms)
        if not (reader := self._detector.reader):
            return found
        known = [track.line() for track in self.tracker.tracks if track.is_intact]
        return settle_crossings(found, self._scans, known, frame, finder, reader, deadline)

    def _describe(self, frame: Picture, clock: float, cut_short: bool) -> Result:
        tracks, groups = self._layout.arrange(self.tracker.shown)
        lines = tuple(map(self._layout.line_of, tracks))
        signs = make_signs(lines, groups)
        if self.readings:
            lines = self._follow_rows(tracks, lines, signs, clock)
            lines, signs = self.readings.explain(lines, signs)
            cut_short |= self._budget_s < math.inf and any(line.text is None for line in lines)
        boards, arrows = self.tracker.boards(tracks), self._layout.arrows(tracks)
        return Result(lines, frame.width, frame.height, {}, cut_short, boards, signs, arrows)

    def _follow_rows(
        self, tracks: Sequence[Track], lines: Sequence[Line], signs: Sequence[Sign], clock: float
    ) -> tuple[Line, ...]:
        """Tell the rows' changes, and return the lines with what they are now known to have replaced."""
        standing = {
            k for k, t in enumerate(tracks) if t.text and not (t.anchor.is_partial or self.tickers.holds(t))
        }
        rows = [[tracks[k] for k in row if k in standing] for sign in signs for row in sign.rows]
        is_busy = any(track.doubts for k, track in enumerate(tracks) if k in standing)
        # A new cell that is level with a window counts as scrolling at first. Its row waits for it.
        is_busy |= any(track.rest_s > 0 and self.tickers.holds(track) for track in tracks)
        self._happened += self.rows.update(rows, clock, is_busy)
        for row in rows:
            for track in row:
                if track.previous_text is not None and not track.reported:
                    track.note_change(track.previous_text, tuple(t.text or "" for t in row if t is not track))
        return tuple(map(self._with_change, tracks, lines))

    def _with_change(self, track: Track, line: Line) -> Line:
        if line.previous_text is None:
            return line
        if (self.rows.awaits(track) and not track.reported) or self.tickers.holds(track):
            return replace(line, previous_text=None, row_texts=())
        return replace(line, previous_text=track.previous_text, row_texts=track.row_texts)
