"""Chooses the tracks to read in each frame, and reads them."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ...deadline import NEVER, Deadline, Pace, Share
from ...images import Picture
from ...images.crops import SQUARE
from ...layout import group_lines
from ...meaning import Explainer
from ...reading import Evidence, Reader
from ...result import Line, Script, Sign, as_quad
from .stack import HEIGHT, MARGIN
from .track import State, Track
from .transcript import SURE_TEXT, VIEWS

log = logging.getLogger(__name__)

MOST_AT_ONCE = 8  # tracks that are read again in one frame, or under a budget for the first time
LEAST_UNREAD = 0.4  # the share of a stack that must be new before it is read again
SHARPENINGS = (3.0, 1.5)  # in turn, so that the readings of one stack do not all err alike
PAUSE_S = 1.0  # for which a reading is put off: of a known line, after a failure, or for want of time
REFRESH_S = 5.0  # after which a still scene is detected and read again, for a change as faint as noise
ONE_VIEW = 1.8  # times a view's expected time, which is enough for one and too little for two
FAULTY_FAILURES = 3  # readings in a row that raise, after which reading counts as broken


class Readings:
    def __init__(self, reader: Reader, explainer: Explainer, budget_s: float) -> None:
        self._reader, self._explainer = reader, explainer
        self._concluding = Pace.of_step(Share.CLOSING, budget_s)
        self.is_behind = True
        """Lines are waiting for their first reading."""
        self._read_at = -math.inf
        self._has_failed = False
        self._failures = 0
        self.fault: str | None = None
        """The last error, while every reading raises one."""

    def read(
        self, tracks: Sequence[Track], frame: Picture, clock: float, deadline: Deadline, still: bool
    ) -> bool:
        """Read new lines, and then those whose stacks have gained most. Say if any was read."""
        tracks = [
            track for track in tracks if track.is_intact and track.state in (State.CANDIDATE, State.SHOWN)
        ]
        due = [track for track in tracks if _is_due(track, clock, still)]
        unread = [track for track in due if not track.transcript.evidence]
        again = [track for track in due if track.transcript.evidence]
        again.sort(
            key=lambda track: (track.state is State.SHOWN or track.misses > 0, track.transcript.read_at)
        )
        has_read, deadline = False, deadline.keeping(seconds=self._concluding.seconds)
        if unread and deadline.is_set:  # Framing them all would take the time in which a few could be read.
            unread.sort(key=lambda track: (track.misses > 0, track.began_at))
            batch = [track for track in unread[:MOST_AT_ONCE] if self._has_time_for(track, deadline)]
            if not batch and clock - max(self._read_at, unread[0].began_at) > PAUSE_S:
                batch = unread[:1]
                deadline = deadline.within(seconds=ONE_VIEW * self._reader.seconds_for(batch[0].line()))
        else:
            batch = unread
        if batch and (has_read := self._read_first(batch, frame, clock, deadline)):
            self._read_at = clock
        self.is_behind = any(not track.transcript.evidence for track in unread)
        for track in again[: 2 if still and all(t.reported for t in again) else MOST_AT_ONCE]:
            if self._has_time_for(track, deadline):
                self.read_stack(track, clock, deadline)
                has_read = True
        return has_read

    def _has_time_for(self, track: Track, deadline: Deadline) -> bool:
        left = deadline.left
        return left == math.inf or (left > 0 and self._reader.seconds_for(track.line()) <= left)

    def read_stack(self, track: Track, clock: float, deadline: Deadline = NEVER) -> None:
        picture, line = track.upright(SHARPENINGS[track.transcript.readings % len(SHARPENINGS)])
        track.anchor.stack.mark_read()
        try:
            (evidence,) = self._reader.observe(picture, [line], deadline=deadline)
            with self._concluding.timing(deadline):
                track.add_stack_reading(line, evidence, partial(self._conclude, deadline=deadline), clock)
        except Exception as error:
            self._note_failure(track, clock, error)

    def read_message(self, pixels: np.ndarray) -> Line | None:
        """Read and explain a picture of one line that has a stack's margin above and below it."""
        picture = Picture(pixels, *pixels.shape[1::-1])
        quad = SQUARE * (picture.width, HEIGHT) + (0, MARGIN[1])
        try:
            (evidence,) = self._reader.observe(
                picture, [Line(as_quad(quad), Script.OTHER, 1.0)], are_given=True
            )
            (line,), _ = self.explain([self._conclude(evidence, NEVER)])
            return line
        except Exception:
            self._log_failure()
            return None

    def explain(
        self, lines: Sequence[Line], signs: Sequence[Sign] = ()
    ) -> tuple[tuple[Line, ...], tuple[Sign, ...]]:
        try:
            return self._explainer.explain(lines, signs)
        except Exception:
            self._log_failure()
            return tuple(lines), tuple(signs)

    def _read_first(self, tracks: Sequence[Track], frame: Picture, clock: float, deadline: Deadline) -> bool:
        """Read from the frame and together, so that a sign's lines help each other to find the way up."""
        lines = [track.line() for track in tracks]
        try:
            seen = self._reader.observe(frame, lines, group_lines(frame, lines), deadline)
            for track, evidence in zip(tracks, seen, strict=True):
                if evidence.views and not track.transcript.evidence:
                    track.add_first_reading(evidence, partial(self._conclude, deadline=deadline), clock)
        except Exception as error:
            if len(tracks) == 1:
                self._note_failure(tracks[0], clock, error)
            else:
                for track in tracks:
                    self._read_first([track], frame, clock, deadline)
            return True
        return any(evidence.views for evidence in seen)

    def _conclude(self, evidence: Evidence, deadline: Deadline) -> Line:
        (line,) = self._explainer.conclude(self._reader, [evidence], deadline)
        self._failures, self.fault = 0, None
        return line

    def _note_failure(self, track: Track, clock: float, error: Exception) -> None:
        track.transcript.note_attempt(clock)
        self._failures += 1
        if self._failures >= FAULTY_FAILURES:
            self.fault = f"no line can be read: {error!r}"
        self._log_failure()

    def _log_failure(self) -> None:
        log.log(
            logging.DEBUG if self._has_failed else logging.ERROR, "a line could not be read", exc_info=True
        )
        self._has_failed = True


def _is_due(track: Track, clock: float, still: bool) -> bool:
    transcript, anchor = track.transcript, track.anchor
    since = clock - transcript.read_at
    if not transcript.evidence:
        return since >= PAUSE_S
    if anchor.stack.unread < LEAST_UNREAD:
        return False
    if track.state is State.CANDIDATE and track.misses % 2:  # Most of these come to nothing.
        return False
    is_known = transcript.readings >= (2 if transcript.score >= SURE_TEXT else VIEWS)
    if not is_known or anchor.improved_at > transcript.read_at:
        return True
    return since >= (REFRESH_S if still and track.reported else PAUSE_S)
