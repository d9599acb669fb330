"""Makes one sighting of each track, and hands it over beside the frame loop."""

from __future__ import annotations

import logging
import queue
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from ..result import DOUBTFUL
from ..sightings import Event, Sighting
from .tracking.anchor import Match
from .tracking.follower import Follower
from .tracking.track import Reported, Track
from .tracking.tracker import CONFIRMING_HITS
from .tracking.transcript import SURE

log = logging.getLogger(__name__)

# Seconds for which a text must hold, and the line get no larger or sharper, by the text's least score.
SETTLING_S = ((SURE, 0.5), (DOUBTFUL, 2.0), (0.0, 10.0))
CHANGE_SETTLING_S = 0.3  # for a text that is not doubtful and has replaced another, which took two readings
UNREAD_SETTLING_S = 1.0
MOST_BACKLOG = 512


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
        self._on_event = on_event
        self._source, self._follower = source, follower
        self._on_sighting, self._is_file, self._may_wait = on_sighting, is_file, may_wait
        self._jobs: queue.Queue[Event | Sighting | Track | None] = queue.Queue(MOST_BACKLOG)
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="reporter", daemon=True)
        self._thread.start()

    def report_due(self, clock: float) -> None:
        """The tracks that have ended, and those in view whose text has settled."""
        self._raise_any_error()
        tracker = self._follower.tracker
        for track in tracker.take_ended():
            self._report(track, has_ended=True)
        for track in tracker.shown:
            if track.reported and _is_overtaken(track) and self._has_settled(track, clock):
                tracker.renew(track, clock)
            elif not track.reported and self._has_settled(track, clock) and not self._jobs.full():
                self._report(track)

    def report_all(self) -> None:
        """Whether settled or not, for when no more frames may come."""
        tracker = self._follower.tracker
        for track in tracker.take_ended():
            self._report(track, has_ended=True)
        for track in tracker.tracks:
            self._report(track)

    def close(self) -> None:
        self._may_wait = True
        self._follower.tracker.end_all()
        self.report_all()
        self._jobs.put(None)
        self._thread.join()
        if self.lost.total():
            log.warning("%d lines were not reported: they came too fast", self.lost.total())
        self._raise_any_error()

    def _has_settled(self, track: Track, clock: float) -> bool:
        anchor, transcript = track.anchor, track.transcript
        if not self._follower.readings:
            wait = UNREAD_SETTLING_S
        elif not transcript.readings:
            return False
        elif track.previous_text is not None and transcript.score >= DOUBTFUL and not track.reported:
            return track.match is Match.SAME and clock - transcript.changed_at >= CHANGE_SETTLING_S
        else:
            wait = next(seconds for least, seconds in SETTLING_S if transcript.score >= least)
        if track.match is not Match.SAME or clock - max(transcript.changed_at, anchor.improved_at) < wait:
            return False
        return track.previous_text is not None or anchor.is_clear()

    def _report(self, track: Track, has_ended: bool = False) -> None:
        stack = track.anchor.stack
        if track.reported or not (track.number and stack.frames):
            return
        if track.hits < CONFIRMING_HITS and track.previous_text is None:
            return
        if self._on_sighting:
            # A track that has ended changes no more, so the other thread may read it if the budget has not.
            job = track if has_ended else self._sighting_of(track)
            try:
                self._jobs.put(job, block=self._may_wait)
            except queue.Full:
                self.lost[Sighting] += 1
                if self.lost.total() == 1:
                    log.warning("lines come faster than they can be reported: some are left out")
        track.reported = Reported(track.text or "", track.transcript.score, stack.crispness)

    def _sighting_of(self, track: Track) -> Sighting:
        readings = self._follower.readings
        if readings and not track.transcript.evidence:
            readings.read_stack(track, track.seen_at)
        line = track.line(track.anchor.whole_quad)
        if readings and (shown := track.explained) and shown.text == line.text:
            line = replace(line, language=shown.language, romanized=shown.romanized, meaning=shown.meaning)
        elif readings:
            (line,), _ = readings.explain([line])
        return Sighting(
            self._source,
            track.first_seen,
            line,
            track.crop(),
            previous_text=line.previous_text,
            row_texts=line.row_texts,
            video_time=round(track.began_at, 3) if self._is_file else None,
        )

    def _raise_any_error(self) -> None:
        error, self._error = self._error, None
        if error:
            raise error

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                report = self._sighting_of(job) if isinstance(job, Track) else job
                if isinstance(report, Sighting) and self._on_sighting:
                    self._on_sighting(report)
                elif isinstance(report, Event) and self._on_event:
                    self._on_event(report)
                self.handed[type(report)] += 1
            except Exception as error:
                self._error = self._error or error


def _is_overtaken(track: Track) -> bool:
    """It now says something that its sighting did not: surely, or at last legibly, or as a longer text."""
    said, transcript = track.reported, track.transcript
    if not said or transcript.score < DOUBTFUL or transcript.letters in said.letters:
        return False
    # One more letter may be a mark beside the line.
    has_grown = said.letters in transcript.letters and len(transcript.letters) > len(said.letters) + 1
    return transcript.score >= SURE or said.score < DOUBTFUL or has_grown
