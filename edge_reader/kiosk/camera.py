"""Runs the frame loop on a thread of its own, and knows how it is doing."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from enum import StrEnum

from ..errors import EdgeReaderError
from ..live import Live, LiveFrame

log = logging.getLogger(__name__)

STALE_S = 5.0
"""Without a frame for this long, the camera counts as lost."""
PATIENCE_S = 600.0
"""How long the frame loop may go on reopening a camera before a fresh process is the better hope."""
STOP_S = 10.0
"""A loop that is stopping is given up only when it has reported no sighting for this long."""


class State(StrEnum):
    STARTING = "starting"
    LIVE = "live"
    LOST = "lost"
    ENDED = "ended"


class LiveView:
    def __init__(self, live: Live, clock: Callable[[], float] = time.monotonic) -> None:
        self.live = live
        self.latest: LiveFrame | None = None
        self.failure: str | None = None
        """Why the frame loop has died."""
        self._clock = clock
        self._frame_at = clock()
        self._ended = False
        self._thread: threading.Thread | None = None

    def start(self, on_frame: Callable[[LiveFrame], object]) -> None:
        self._frame_at = self._clock()
        self._thread = threading.Thread(target=self._run, args=[on_frame], name="frames", daemon=True)
        self._thread.start()

    def close(self) -> None:
        if self._thread is None:
            self.live.close()
            return
        self.live.stop()
        reported = None
        while self._thread.is_alive() and reported != (reported := self.live.counters.sightings):
            self._thread.join(STOP_S)
        if self._thread.is_alive():
            log.error("the frame loop does not stop, so the lines in its view are not saved")

    @property
    def silence_s(self) -> float:
        return self._clock() - self._frame_at

    @property
    def state(self) -> State:
        if self._ended:
            return State.ENDED
        if self.failure or self.live.camera_fault or self.silence_s > STALE_S:
            return State.LOST
        return State.STARTING if self.latest is None else State.LIVE

    @property
    def problem(self) -> str | None:
        return {
            State.STARTING: "the camera has not given its first frame",
            State.LIVE: None,
            State.LOST: self.failure or self.live.camera_fault or f"no frame for {self.silence_s:.0f} s",
            State.ENDED: "the video has ended",
        }[self.state]

    @property
    def alive(self) -> bool:
        """False when a restart would help. While a cable is out, it would only take the page down too."""
        return self._ended or self.silence_s <= (PATIENCE_S if self.live.camera_fault else STALE_S)

    def _run(self, on_frame: Callable[[LiveFrame], object]) -> None:
        try:
            with self.live:
                for frame in self.live:
                    self.latest, self._frame_at = frame, self._clock()
                    on_frame(frame)
            self._ended = True
        except EdgeReaderError as error:
            self.failure = str(error)
        except Exception as error:
            log.exception("the frame loop failed")
            self.failure = f"the frame loop failed: {error!r}"
