"""Writes frames to a video file that plays even if the program is killed."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from ...errors import OutputError, SettingsError
from .video import file_address

FRAGMENT_MS = 500  # A kill loses at most this much.
BT601 = 6  # FFmpeg converts colours so. Unless the file says it, players assume BT.709 for large frames.


class FileFormat(NamedTuple):
    codec: str
    pixel_format: str
    codec_options: dict[str, str]
    container_options: dict[str, str]


# With no latency, the encoder holds no frame back. The quickest preset leaves a Pi its time for detection.
H264 = "libx264", "yuv420p", {"preset": "ultrafast", "tune": "zerolatency", "g": "60"}
# Such a file is a row of fragments, each with its own index, and becomes an ordinary MP4 when it is closed.
FRAGMENTED = {"movflags": "hybrid_fragmented+empty_moov", "frag_duration": str(1000 * FRAGMENT_MS)}
FILE_FORMATS = {
    ".mp4": FileFormat(*H264, FRAGMENTED),
    ".mov": FileFormat(*H264, FRAGMENTED),
    ".mkv": FileFormat(*H264, {"cluster_time_limit": str(FRAGMENT_MS)}),
    ".avi": FileFormat("mjpeg", "yuvj420p", {"qmin": "4", "qmax": "4"}, {}),
}


def check_recording_path(path: Path) -> None:
    if path.suffix.lower() not in FILE_FORMATS:
        raise SettingsError(f"{path}: a recording's name ends in one of {', '.join(FILE_FORMATS)}")
    if not os.access(path.parent, os.W_OK):
        raise OutputError(f"{path}: the folder {path.parent} is missing, or may not be written to")


class Encoder:
    """The video has the even part of `size`, since colour is kept for each square of four pixels."""

    def __init__(self, path: Path, fps: float, size: tuple[int, int]) -> None:
        self._path, self._reformatter = path, VideoReformatter()
        self._size = max(2, size[0] // 2 * 2), max(2, size[1] // 2 * 2)
        kind = FILE_FORMATS[path.suffix.lower()]
        with self._naming_errors():
            options = kind.container_options | {"flush_packets": "1"}
            self._container = av.open(file_address(path), "w", container_options=options)
            track = self._container.add_stream(kind.codec, Fraction(fps).limit_denominator(1001))
        assert isinstance(track, av.VideoStream)
        track.width, track.height = self._size
        track.pix_fmt, track.codec_context.colorspace = kind.pixel_format, BT601
        track.codec_context.options, track.codec_context.thread_count = dict(kind.codec_options), 1
        self._track = track

    def write(self, pixels: np.ndarray, tick: int) -> None:
        """Show a BGR frame from `tick` frame periods after the start. Ticks must rise, and may have gaps."""
        frame = av.VideoFrame.from_ndarray(fitted(pixels, *self._size), "bgr24")
        with self._naming_errors():
            frame = self._reformatter.reformat(frame, format=self._track.pix_fmt, threads=1)
            frame.pts = tick
            self._container.mux(self._track.encode(frame))

    def close(self) -> None:
        with self._naming_errors(), self._container:
            self._container.mux(self._track.encode(None))

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            raise OutputError(f"{self._path} cannot be written: {error.strerror}") from None


def fitted(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    """A frame of another size keeps its shape, between black bars."""
    rows, columns = pixels.shape[:2]
    if 0 <= rows - height <= 1 and 0 <= columns - width <= 1:
        return pixels[:height, :width]
    scale = min(width / columns, height / rows)
    columns, rows = max(1, round(scale * columns)), max(1, round(scale * rows))
    left, top = (width - columns) // 2, (height - rows) // 2
    canvas = np.zeros((height, width, 3), np.uint8)
    canvas[top : top + rows, left : left + columns] = cv2.resize(pixels, (columns, rows))
    return canvas
