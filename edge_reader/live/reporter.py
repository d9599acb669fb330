"""Reads each track once and reports it once, beside the frame loop."""

from __future__ import annotations

import logging
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from ..images import Picture
from ..reading.crops import straighten
from ..result import Line, as_quad
from ..sightings import Sighting
from .tracking.track import Cutout, Track

if TYPE_CHECKING:
    from ..reading import Reader

log = logging.getLogger(__name__)

CRISP = 0.5  # see Patch.crispness
CRISP_WAIT_S = 0.3  # for a sharper view of a line that is whole and in focus
LONGEST_WAIT_S = 3.0  # for any other, from its first frame
BACKLOG = 32  # lines in view wait with their track past this, where they can still get sharper
MOST_BACKLOG = 512
NICENESS = 10


def is_ripe(track: Track, clock: float) -> bool:
    if track.best is None:
        return False
    crisp = track.best.whole and track.best.patch.crispness >= CRISP
    return (crisp and clock - track.sharpened_at >= CRISP_WAIT_S) or clock - track.began_at >= LONGEST_WAIT_S


class Reporter:
    def __init__(
        self, source: str, reading: Reader | None, on_sighting: Callable[[Sighting], object] | None
    ) -> None:
        self.lost = 0
        self._source, self._reading, self._on_sighting = source, reading, on_sighting
        self._jobs: queue.Queue[tuple[Track, Line, Cutout] | None] = queue.Queue()
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="reporter", daemon=True)
        self._thread.start()

    def offer(self, tracks: Iterable[Track], clock: float) -> None:
        """Report those of the tracks in view that are not likely to get any sharper. Never waits."""
        self._raise_any_error()
        for track in tracks:
            if is_ripe(track, clock) and self._jobs.qsize() < BACKLOG:
                self._submit(track)

    def report(self, tracks: Iterable[Track]) -> None:
        """Report these as they are, unless that has been done. Never waits."""
        for track in tracks:
            self._submit(track)

    def catch_up(self) -> None:
        self._jobs.join()

    def close(self) -> None:
        self._jobs.put(None)
        self._thread.join()
        if self.lost:
            log.warning("%d lines were neither read nor reported: they came too fast", self.lost)
        self._raise_any_error()

    def _submit(self, track: Track) -> None:
        if track.best is None or track.number is None or not track.confirmed:
            return
        best, track.best, track.reported = track.best, None, True
        if self._jobs.qsize() >= MOST_BACKLOG:
            self.lost += 1
            if self.lost == 1:
                log.warning("lines come faster than they can be read and reported: some are left out")
        elif self._reading or self._on_sighting:
            self._jobs.put((track, track.best_line(best), best))

    def _raise_any_error(self) -> None:
        error, self._error = self._error, None
        if error:
            raise error

    def _work(self) -> None:
        if sys.platform == "linux":  # the one system on which niceness is a thread's own
            os.nice(NICENESS)
        while job := self._jobs.get():
            try:
                self._read_and_report(*job)
            except Exception as error:
                self._error = self._error or error
            finally:
                self._jobs.task_done()

    def _read_and_report(self, track: Track, line: Line, best: Cutout) -> None:
        picture = Picture(best.pixels, best.pixels.shape[1], best.pixels.shape[0])
        in_cutout = replace(line, quad=as_quad(line.quad - best.origin))
        if self._reading:
            (in_cutout,) = self._reading.read(picture, [in_cutout])
            track.reading = in_cutout.text, in_cutout.text_score
        if self._on_sighting:
            line = replace(in_cutout, quad=as_quad(in_cutout.quad + best.origin))
            self._on_sighting(Sighting(self._source, track.first_seen, line, straighten(picture, in_cutout)))
