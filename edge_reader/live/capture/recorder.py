"""Writes frames with their lines drawn in to a video file, beside the frame loop."""

from __future__ import annotations

import queue
import threading
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Self

from ...formats.overlay import draw_overlay
from ..loop import LiveFrame
from .encoder import Encoder, check_recording_path

BACKLOG = 4  # This counts frames.
LONGEST_GAP_S = 2.0  # A longer wait for the camera is shortened to this.


class Recorder:
    """Each frame keeps its time, so the video plays at true speed. With `realtime`, `add` never waits."""

    def __init__(self, path: str | PathLike[str], fps: float, *, realtime: bool) -> None:
        self._path, self._fps, self._realtime = Path(path), fps, realtime
        check_recording_path(self._path)
        self._frames: queue.Queue[LiveFrame | None] = queue.Queue(BACKLOG)
        self._encoder: Encoder | None = None
        self._start = 0.0
        self._tick = -1
        """When the last frame is shown, in frame periods."""
        self._error: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)
        self._thread.start()

    def add(self, frame: LiveFrame) -> None:
        if self._error:
            raise self._error
        with suppress(queue.Full):
            self._frames.put(frame, block=not self._realtime)

    def close(self) -> None:
        self._frames.put(None)
        self._thread.join()
        if self._encoder:
            self._encoder.close()
        if self._error:
            raise self._error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _work(self) -> None:
        while frame := self._frames.get():
            try:
                if not self._error:
                    self._write(frame)
            except Exception as error:
                self._error = error

    def _write(self, frame: LiveFrame) -> None:
        if self._encoder is None:
            height, width = frame.pixels.shape[:2]
            self._encoder, self._start = Encoder(self._path, self._fps, (width, height)), frame.time
        gap = round((frame.time - self._start) * self._fps) - self._tick
        if abs(gap) > (longest := max(1, round(LONGEST_GAP_S * self._fps))):  # Or the wall clock was set.
            gap = longest if gap > 0 else 1
            self._start = frame.time - (self._tick + gap) / self._fps
        # A camera that is faster than it says would otherwise be played in slow motion.
        if gap >= 0 or not self._realtime:
            self._tick += max(1, gap)
            self._encoder.write(draw_overlay(frame.pixels, frame.result), self._tick)
