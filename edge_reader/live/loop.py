"""The frame loop: takes a frame, follows its lines, and reports those that have settled."""

from __future__ import annotations

import atexit
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Self

import numpy as np

from ..detector import Detector
from ..result import Result
from ..sightings import Event, Sighting
from .capture.feeds import Captured, EveryFrame, EveryFrameAhead, Feed, NewestFrame
from .capture.mounting import CameraSetup
from .capture.sources import find_source
from .follower import Follower
from .reporter import Reporter

REST_AFTER_S = 2.0  # of stillness, before a camera is looked at less often


@dataclass(frozen=True, slots=True)
class LiveFrame:
    """One frame with its lines."""

    pixels: np.ndarray
    """BGR uint8. Yours to keep: no later frame is written into it."""
    result: Result
    """Every line has a `track`, and with a reader its best `text` so far."""
    number: int
    """Counts from 0, with gaps for frames that were dropped, or let pass while nothing moved."""
    time: float
    """Seconds: since the Unix epoch for a camera or a stream, since its start for a video file."""
    latency_ms: float
    """From the frame's arrival to its result."""
    still: bool
    """Nothing had changed, so the detector did not run and the lines are the last frame's."""


@dataclass(frozen=True, slots=True)
class Counters:
    """Totals since the start."""

    frames: int = 0
    drops: int = 0
    """Frames that a newer one replaced before the loop came to them."""
    camera_restarts: int = 0
    """Attempts to reopen the camera."""
    budget_misses: int = 0
    still_frames: int = 0
    sightings: int = 0
    """Handed to `on_sighting`."""
    lost_sightings: int = 0
    """Left out, because `on_sighting` had fallen far behind a camera."""
    events: int = 0
    """Handed to `on_event`."""
    lost_events: int = 0
    """Left out, because `on_event` had fallen far behind a camera."""


class Live:
    """Iterate over it, once, for a `LiveFrame` a frame.

    `source` is "picamera", a camera's number, a video file or a stream's URL. The constructor opens it and
    raises `CameraError` if it cannot, unless `wait` asks to keep trying. A camera lost later is always
    reopened, and the iterator gives nothing meanwhile. A file gives every frame, or with `realtime` plays at
    its own pace, and with `loop` starts again at its end. `on_sighting` is called once a track, and
    `on_event` once an event. They share a thread of their own, and what they raise ends the iteration.
    `setup` turns, mirrors or cuts the frames.

    `stop`, `counters` and the faults may be used from any thread, and `stop` in a signal handler.
    """

    def __init__(
        self,
        source: str | int | PathLike[str],
        detector: Detector | None = None,
        *,
        realtime: bool = False,
        loop: bool = False,
        wait: bool = False,
        setup: CameraSetup | None = None,
        on_sighting: Callable[[Sighting], object] | None = None,
        on_event: Callable[[Event], object] | None = None,
    ) -> None:
        found = find_source(source, loop=loop, setup=setup)
        self.name = found.name
        """The source, fit to show: it never holds a password."""
        self.realtime = realtime or not found.is_file
        """Whether frames are dropped when the loop falls behind."""
        self._detector = detector or Detector()
        self._follower = Follower(self._detector)
        every_frame = (
            EveryFrameAhead if found.is_on_disk and self._detector.options.threads > 1 else EveryFrame
        )
        self._feed: Feed = NewestFrame(found, wait=wait) if self.realtime else every_frame(found)
        self._reporter = Reporter(
            self.name,
            self._follower,
            on_sighting,
            on_event,
            is_file=found.is_file,
            may_wait=not self.realtime,
        )
        self._frames = self._still_frames = self._budget_misses = 0
        self._stopped = self._closed = False
        self._busy = threading.Lock()
        atexit.register(self.close)

    @property
    def fps(self) -> float:
        """The frame rate that the source states."""
        return self._feed.fps

    @property
    def counters(self) -> Counters:
        feed, reporter = self._feed, self._reporter
        return Counters(
            self._frames,
            feed.drops,
            feed.restarts,
            self._budget_misses,
            self._still_frames,
            reporter.handed[Sighting],
            reporter.lost[Sighting],
            reporter.handed[Event],
            reporter.lost[Event],
        )

    @property
    def camera_fault(self) -> str | None:
        """Why there are no frames, while the camera is lost."""
        return self._feed.fault

    @property
    def reading_fault(self) -> str | None:
        """Why there is no text, while every attempt to read a line raises an error."""
        readings = self._follower.readings
        return readings.fault if readings else None

    def __iter__(self) -> Iterator[LiveFrame]:
        with self:
            while not self._stopped:
                if frame := self._step():
                    yield frame

    def _step(self) -> LiveFrame | None:
        with self._busy:
            try:
                frame = None if self._stopped else self._feed.take()
            except EOFError:
                self.stop()
                return None
            if frame is None and self._feed.fault:
                self._reporter.report_all()
            return self._follow(frame) if frame else None

    def _follow(self, frame: Captured) -> LiveFrame:
        result, still = self._follower.follow(frame.pixels, frame.clock)
        latency_ms = 1e3 * (time.monotonic() - frame.arrived)
        self._feed.resting = frame.clock - self._follower.changed_at > REST_AFTER_S
        self._reporter.report_due(frame.clock)
        budget_ms = self._detector.budget_ms
        self._frames += 1
        self._still_frames += still
        self._budget_misses += budget_ms is not None and result.timing_ms["total"] > budget_ms
        return LiveFrame(frame.pixels, result, frame.number, frame.time, latency_ms, still)

    def stop(self) -> None:
        """End the iteration soon, even while the camera is lost. Returns at once."""
        self._stopped = True

    def close(self) -> None:
        """Release the camera and report the tracks still in view. The end of the iteration does this too."""
        self.stop()
        with self._busy:
            if self._closed:
                return
            self._closed = True
            atexit.unregister(self.close)
            self._feed.close()
            self._reporter.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
