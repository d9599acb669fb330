"""Hands frames to the loop: every frame of a file, or the newest frame of a camera."""

from __future__ import annotations

import itertools
import logging
import threading
import time
from contextlib import closing
from dataclasses import dataclass, field, replace

import numpy as np

from ...errors import CameraError
from ...workers import Workers
from .camera import OPENING_S, SILENCE_S, USUAL_FPS, Camera, Source

log = logging.getLogger(__name__)

POLL_S = 0.1
RESTING_GAP_S = 0.2  # between the frames that are looked at while nothing moves
FIRST_RETRY_S, LONGEST_RETRY_S = 0.5, 8.0
HEALTHY_S = 10.0  # a camera that worked for this long starts again from the first retry
GRACE_S = 1.0  # beyond a camera's own time-out, before its thread counts as stuck
NEAR_S = SILENCE_S + GRACE_S
MOST_STUCK_THREADS = 3


@dataclass(frozen=True, slots=True)
class Captured:
    pixels: np.ndarray
    number: int
    time: float
    """Seconds, as the user sees them: Unix time, or the position in a recording."""
    clock: float
    """Seconds that never jump, for durations in the scene."""
    arrived: float
    """On the monotonic clock."""


def frame_of(camera: Camera, pixels: np.ndarray, number: int) -> Captured:
    now = time.monotonic()
    if camera.position is None:
        return Captured(pixels, number, time.time(), now, now)
    return Captured(pixels, number, camera.position, camera.position, now)


class Feed:
    fps = USUAL_FPS
    drops = 0
    restarts = 0
    fault: str | None = None
    resting = False
    """Set by the loop while the scene is still, to be given only a few frames a second."""
    resting_gap_s = RESTING_GAP_S

    def take(self) -> Captured | None:
        """The next frame, or None if there is none just now. Raises `EOFError` at the end."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError


class EveryFrame(Feed):
    """Reads a file as fast as its frames are taken."""

    def __init__(self, source: Source) -> None:
        self._camera = source.open()
        self._numbers = itertools.count()
        self.fps = self._camera.fps

    def take(self) -> Captured:
        return frame_of(self._camera, self._camera.read(), next(self._numbers))

    def close(self) -> None:
        self._camera.close()


class EveryFrameAhead(EveryFrame):
    """Decodes the next frame while the loop works on this one."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._decoder = Workers(2, "decoder")
        self._next = self._decoder.start(super().take)

    def take(self) -> Captured:
        frame = self._next()
        self._next = self._decoder.start(super().take)
        return replace(frame, arrived=time.monotonic())

    def close(self) -> None:
        self._next.close()
        self._decoder.close()
        super().close()


@dataclass(slots=True)
class Connection:
    """One opening of a camera."""

    deadline: float
    """When its thread must next show life."""
    over: threading.Event = field(default_factory=threading.Event)
    error: Exception | None = None
    first_frame_at: float | None = None


class NewestFrame(Feed):
    """Reads a camera without pause and keeps one frame. Reopens it when it fails.

    A driver can hang in a call that nothing interrupts. So each connection has a thread of its own, which a
    watchdog leaves behind when it falls silent.
    """

    def __init__(self, source: Source, *, wait: bool = False) -> None:
        self._source = source
        self._keep_trying = wait
        """Unless asked to wait, only a camera that has worked is tried again."""
        self._numbers = itertools.count()
        self._newest: Captured | None = None
        self._end: Exception | None = None
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._threads: list[threading.Thread] = []
        self._connection = Connection(0.0)
        self._watchdog = threading.Thread(target=self._watch, name="camera watchdog", daemon=True)
        self._watchdog.start()
        if not wait:
            self._await_first_frame()

    def _await_first_frame(self) -> None:
        try:
            with self._changed:
                self._changed.wait_for(lambda: self._keep_trying or self._end)
            if self._end and not self._keep_trying:
                raise self._end
        except BaseException:
            self.close()
            raise

    def take(self) -> Captured | None:
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._end, POLL_S)
            frame, self._newest = self._newest, None
            if frame is None and self._end:
                raise self._end
            return frame

    def close(self) -> None:
        self._closed.set()
        self._watchdog.join()
        # A thread that comes back from OpenCV while Python is exiting aborts the process. So a time-out that
        # is near is waited for, and one that is far is left to fall after the exit.
        left = self._connection.deadline - time.monotonic()
        for thread in self._threads[-1:]:
            thread.join(left if GRACE_S < left <= NEAR_S else GRACE_S)

    def _watch(self) -> None:
        pause = FIRST_RETRY_S
        while True:
            connection = self._connect_until_failure()
            if (error := connection.error) is None or self._closed.is_set():
                return
            if not (isinstance(error, CameraError) and self._keep_trying):
                with self._changed:
                    self._end = error
                    self._changed.notify_all()
                return
            self._note_loss(str(error))
            if connection.first_frame_at and time.monotonic() - connection.first_frame_at > HEALTHY_S:
                pause = FIRST_RETRY_S
            if self._closed.wait(pause):
                return
            pause = min(2 * pause, LONGEST_RETRY_S)
            self.restarts += 1

    def _connect_until_failure(self) -> Connection:
        name = self._source.name
        connection = self._connection = Connection(time.monotonic() + OPENING_S + GRACE_S)
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if len(self._threads) >= MOST_STUCK_THREADS:
            connection.error = CameraError(f"the driver of {name} hangs: replug it, or restart the device")
            return connection
        self._threads.append(threading.Thread(target=self._capture, args=[connection], daemon=True))
        self._threads[-1].start()
        while not (connection.over.wait(POLL_S) or self._closed.is_set()):
            if time.monotonic() > connection.deadline:
                connection.error = CameraError(f"{name} does not answer")
                break
        connection.over.set()
        return connection

    def _note_loss(self, fault: str) -> None:
        with self._changed:
            self._newest = None
        if fault != self.fault:
            log.warning("%s (will keep trying)", fault)
        self.fault = fault

    def _capture(self, connection: Connection) -> None:
        try:
            with closing(self._source.open()) as camera:
                self.fps = camera.fps
                try:
                    self._read_frames(camera, connection)
                except Exception as error:  # told before closing, which may hang as well
                    connection.error = error
                    connection.over.set()
        except Exception as error:
            connection.error = connection.error or error
            connection.over.set()

    def _read_frames(self, camera: Camera, connection: Connection) -> None:
        next_look = 0.0
        while not connection.over.is_set():
            connection.deadline = time.monotonic() + camera.patience_s + GRACE_S
            pixels = None
            if self.resting and time.monotonic() < next_look:
                camera.skip()
            else:
                pixels = camera.read()
            connection.first_frame_at = connection.first_frame_at or time.monotonic()
            if camera.position is not None:
                due = connection.first_frame_at + camera.position
                connection.deadline = max(connection.deadline, due + GRACE_S)
                connection.over.wait(due - time.monotonic())
            if connection.over.is_set():
                return
            number = next(self._numbers)
            if pixels is not None:
                self._publish(frame_of(camera, pixels, number))
                next_look = time.monotonic() + self.resting_gap_s

    def _publish(self, frame: Captured) -> None:
        if self.fault:
            log.warning("%s is back", self._source.name)
        with self._changed:
            self.drops += self._newest is not None
            self._newest, self.fault, self._keep_trying = frame, None, True
            self._changed.notify_all()
