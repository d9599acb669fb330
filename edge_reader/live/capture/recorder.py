"""Writes frames with their lines drawn in to a video file, beside the frame loop."""

from __future__ import annotations

import os
import queue
import threading
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from ...errors import OutputError, SettingsError
from ...formats.overlay import draw_overlay
from ..loop import LiveFrame
from .video import ffmpeg_name, open_ffmpeg, silence_opencv

CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
BACKLOG = 4  # frames
LONGEST_GAP_S = 2.0  # a longer wait for the camera is shortened to this


def check_recording_path(path: Path) -> str:
    """Refuse a path that cannot be written. Returns FFmpeg's name for it."""
    if path.suffix.lower() not in CODECS:
        raise SettingsError(f"{path}: a recording's name ends in one of {', '.join(CODECS)}")
    if (address := ffmpeg_name(path)) is None:
        raise SettingsError(f"{str(path)!a}: a recording's name must be UTF-8")
    if not os.access(path.parent, os.W_OK):
        raise OutputError(f"{path}: the folder {path.parent} is missing, or may not be written to")
    return address


class Recorder:
    """With `realtime`, `add` never waits, and frames are repeated so that the video plays at true speed."""

    def __init__(self, path: str | PathLike[str], fps: float, *, realtime: bool) -> None:
        self._path, self._fps, self._realtime = Path(path), fps, realtime
        self._address = check_recording_path(self._path)
        self._frames: queue.Queue[LiveFrame | None] = queue.Queue(BACKLOG)
        self._writer: cv2.VideoWriter | None = None
        self._shown = np.empty(0)
        self._start = 0.0
        self._written = 0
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
        if self._writer:
            self._writer.release()
        if self._error:
            raise self._error
        # OpenCV does not tell of a write that failed.
        if self._written and open_ffmpeg(self._address).get(cv2.CAP_PROP_FRAME_COUNT) < self._written - 1:
            raise OutputError(f"{self._path} is incomplete: is the disk full?")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _work(self) -> None:
        while frame := self._frames.get():
            try:
                self._write(frame)
            except Exception as error:
                self._error = error

    def _write(self, frame: LiveFrame) -> None:
        drawn = draw_overlay(frame.pixels, frame.result)
        if self._writer is None:
            self._writer, self._shown, self._start = self._open(drawn.shape[1::-1]), drawn, frame.time
        if drawn.shape != self._shown.shape:  # the camera came back in another mode
            drawn = cv2.resize(drawn, self._shown.shape[1::-1])
        gap = round((frame.time - self._start) * self._fps) - self._written if self._realtime else 0
        if abs(gap) > LONGEST_GAP_S * self._fps:  # or the wall clock was set
            gap = round(LONGEST_GAP_S * self._fps) if gap > 0 else 0
            self._start = frame.time - (self._written + gap) / self._fps
        for pixels in [self._shown] * gap + [drawn] * (gap >= -1):
            self._writer.write(pixels)
            self._written += 1
        self._shown = drawn

    def _open(self, size: tuple[int, ...]) -> cv2.VideoWriter:
        silence_opencv()
        codec = cv2.VideoWriter.fourcc(*CODECS[self._path.suffix.lower()])
        # MPEG-4 refuses a rate such as 29.98734, whose time base does not fit 16 bits.
        writer = cv2.VideoWriter(self._address, cv2.CAP_FFMPEG, codec, round(self._fps, 2), size)
        if not writer.isOpened():
            raise OutputError(f"{self._path} cannot be written")
        return writer
