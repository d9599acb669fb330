"""Makes the events, and one sighting of each track, and hands them over beside the frame loop."""

from __future__ import annotations

import logging
import queue
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ..result import DOUBTFUL
from ..sightings import Event, EventKind, Sighting
from .events.repeats import Repeats
from .events.rows import RowChange
from .events.scrolling import Message
from .follower import Follower
from .tracking.track import CONFIRMING_HITS, Track
from .tracking.transcript import SURE_TEXT

log = logging.getLogger(__name__)

# Seconds for which a text must hold, and the line get no larger or sharper, by the text's least score.
SETTLING_S = ((SURE_TEXT, 0.5), (DOUBTFUL, 2.0), (0.0, 10.0))
UNREAD_SETTLING_S = 1.0
MOST_BACKLOG = 512


Job = Callable[[], Sighting | Event | None]
"""Makes a report, on the reporter's thread, where it may take its time. A repeated message makes none."""


class Reporter:
    def __init__(
        self,
        source: str,
        follower: Follower,
        on_sighting: Callable[[Sighting], object] | None,
        on_event: Callable[[Event], object] | None,
        *,
        is_file: bool,
        may_wait: bool,
    ) -> None:
        self.handed: Counter[type] = Counter()
        self.lost: Counter[type] = Counter()
        """Both count `Sighting` and `Event`."""
        self._source, self._follower, self._is_file, self._may_wait = source, follower, is_file, may_wait
        self._callbacks: dict[type, Any] = {Sighting: on_sighting, Event: on_event}
        self._clock, self._repeats = 0.0, Repeats()
        self._jobs: queue.Queue[Job | None] = queue.Queue(MOST_BACKLOG)
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="reporter", daemon=True)
        self._thread.start()

    def report_due(self, clock: float) -> None:
        """Report the events, the tracks that have ended, and those in view whose text has settled."""
        self._raise_any_error()
        self._clock, tracker = clock, self._follower.tracker
        self._report_events(self._follower.take_happenings())
        for track in tracker.take_ended():
            self._report(track)
        for track in tracker.shown:
            said = track.reported
            if said and track.transcript.overtakes(said.key, said.score) and self._has_settled(track, clock):
                tracker.renew(track, clock)
            elif not said and self._has_settled(track, clock) and not self._jobs.full():
                self._report(track)

    def report_all(self) -> None:
        """Report whatever is in view, settled or not, for when no more frames may come."""
        tracker = self._follower.tracker
        self._report_events(self._follower.rows.tell(self._clock))
        for track in tracker.take_ended() + tracker.tracks:
            self._report(track)

    def close(self) -> None:
        self._may_wait = True
        self._follower.tracker.end_all()
        self.report_all()
        self._jobs.put(None)
        self._thread.join()
        if self.lost.total():
            log.warning("%d lines and events were not reported: they came too fast", self.lost.total())
        self._raise_any_error()

    def _has_settled(self, track: Track, clock: float) -> bool:
        anchor, transcript = track.anchor, track.transcript
        if not self._follower.readings:
            wait = UNREAD_SETTLING_S
        elif not transcript.readings:
            return False
        elif track.previous_text is not None and transcript.score >= DOUBTFUL and not track.reported:
            return track.is_intact and not self._follower.rows.awaits(track)
        else:
            wait = next(seconds for least, seconds in SETTLING_S if transcript.score >= least)
        if not track.is_intact or clock - max(transcript.changed_at, anchor.improved_at) < wait:
            return False
        return track.previous_text is not None or anchor.is_clear()

    def _report(self, track: Track) -> None:
        if track.reported or not (track.number and track.anchor.stack.frames):
            return
        is_flicker = track.hits < CONFIRMING_HITS and track.previous_text is None
        if is_flicker or self._follower.tickers.holds(track):
            return
        if track.is_over:  # It changes no more, so the other thread may read it if the budget has not.
            self._submit(Sighting, partial(self._sighting_of, track))
        elif self._callbacks[Sighting]:
            sighting = self._sighting_of(track)
            self._submit(Sighting, lambda: sighting)
        track.note_sighting()

    def _report_events(self, happenings: Sequence[RowChange | Message]) -> None:
        for happening in happenings:
            when = time.time() - (0 if self._is_file else self._clock - happening.clock)
            self._submit(Event, partial(self._event_of, happening, when))

    def _submit(self, kind: type, job: Job) -> None:
        try:
            if self._callbacks[kind]:
                self._jobs.put(job, block=self._may_wait)
        except queue.Full:
            self.lost[kind] += 1
            if self.lost.total() == 1:
                log.warning("lines and events come faster than they can be reported: some are left out")

    def _video_time(self, clock: float) -> float | None:
        return round(clock, 3) if self._is_file else None

    def _event_of(self, happening: RowChange | Message, when: float) -> Event | None:
        event = partial(Event, self._source, when, video_time=self._video_time(happening.clock))
        if isinstance(happening, RowChange):
            return event(happening.kind, happening.row, happening.previous_row)
        assert self._follower.readings
        line = self._follower.readings.read_message(happening.pixels)
        if not (line and line.text and self._repeats.is_new(line, happening.clock, happening.is_piece)):
            return None
        glosses = tuple(word.gloss for word in line.words if word.gloss)
        return event(
            EventKind.MESSAGE, text=line.text, language=line.language, meaning=line.meaning, glosses=glosses
        )

    def _sighting_of(self, track: Track) -> Sighting:
        readings = self._follower.readings
        if readings and not track.transcript.evidence:
            readings.read_stack(track, track.seen_at)
        line = track.line(track.anchor.whole_quad)
        shown = next((each for each in self._follower.result.lines if each.track == line.track), None)
        if shown and shown.text == line.text:
            line = replace(line, language=shown.language, romanized=shown.romanized, meaning=shown.meaning)
        elif readings:
            (line,), _ = readings.explain([line])
        line = replace(line, direction=shown.direction) if shown else line
        return Sighting(
            self._source,
            track.first_seen,
            line,
            track.crop(),
            previous_text=line.previous_text,
            row_texts=line.row_texts,
            video_time=self._video_time(track.began_at),
        )

    def _raise_any_error(self) -> None:
        error, self._error = self._error, None
        if error:
            raise error

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                if report := job():
                    self._callbacks[type(report)](report)
                    self.handed[type(report)] += 1
            except Exception as error:
                self._error = self._error or error
