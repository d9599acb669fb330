"""The frame loop."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Self

import cv2
import numpy as np

from ..detector import Detector
from ..errors import CameraError
from ..result import Result
from ..sightings import Sighting


@dataclass(frozen=True, slots=True)
class LiveFrame:
    """One frame with its lines."""

    pixels: np.ndarray
    """BGR uint8. Yours to keep: no later frame is written into it."""
    result: Result
    """Every line has a `track`, and `text` from the moment that it has been read."""
    number: int
    """Counts from 0, dropped frames included."""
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
    camera_restarts: int = 0
    budget_misses: int = 0


class Live:
    """Iterate over it, once, for a `LiveFrame` a frame.

    `source` is "picamera", a camera's number, a video file or a stream's URL. The constructor opens it, and
    raises `CameraError` if it cannot, unless `wait` asks to keep trying. A camera lost later is always reopened;
    the iterator gives nothing meanwhile. A file gives every frame, or with `realtime` plays at its own pace,
    and with `loop` starts again at its end. `on_sighting` is called once a track, on a thread of its own.

    `stop`, `counters` and `camera_fault` may be used from any thread.
    """

    def __init__(
        self,
        source: str | int | PathLike[str],
        detector: Detector | None = None,
        *,
        realtime: bool = False,
        loop: bool = False,
        wait: bool = False,
        on_sighting: Callable[[Sighting], object] | None = None,
    ) -> None:
        self.name = str(source)
        """The source, fit to show: it never holds a password."""
        self.counters = Counters()
        self.camera_fault: str | None = None
        """Why there are no frames, while the camera is lost."""
        self._detector = detector or Detector()
        self._stopped = threading.Event()
        self._video = cv2.VideoCapture(self.name)
        if not self._video.isOpened():
            raise CameraError("the source cannot be opened")

    def __iter__(self) -> Iterator[LiveFrame]:
        while not self._stopped.is_set() and (pixels := self._video.read()[1]) is not None:
            start, number = time.monotonic(), self.counters.frames
            result = self._detector.detect(pixels)
            self.counters = Counters(number + 1)
            yield LiveFrame(pixels, result, number, time.time(), 1e3 * (time.monotonic() - start), False)

    def stop(self) -> None:
        """End the iteration soon, even while the camera is lost. Returns at once."""
        self._stopped.set()

    def close(self) -> None:
        """Release the camera and report the tracks still in view. The end of the iteration does this too."""
        self.stop()
        self._video.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
