"""USB cameras, streams and video files, through OpenCV."""

from __future__ import annotations

import ctypes
import logging
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from ...errors import CameraError
from .camera import OPENING_S, SILENCE_S, USUAL_FPS, WANTED_SIZE
from .picamera import JOIN_VIDEO_GROUP

log = logging.getLogger(__name__)

DEVICES = Path("/dev")
AV_LOG_QUIET = -8
DECODER_THREADS = 2  # each one past the first holds a frame back
MOST_BAD_FRAMES = 10  # in a row: USB cameras give a broken JPEG now and then
MOST_FPS = 240  # streams often give their clock rate as their frame rate
MISSING_END_S = 0.5  # how far short of its stated length a whole video may end


def silence_opencv() -> None:
    """OpenCV and FFmpeg print addresses, password and all, past Python's logging and onto standard output.

    Neither has a switch for one capture alone, so this holds for the whole process.
    """
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)  # OpenCV 5 moved the function
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = str(AV_LOG_QUIET)
    # OpenCV reads that variable at its first use of FFmpeg, which the caller's program may have made already.
    with suppress(AttributeError, OSError):  # a build that keeps FFmpeg's functions to itself
        ctypes.CDLL(cv2._native.__file__).av_log_set_level(AV_LOG_QUIET)


def ffmpeg_name(path: Path) -> str | None:
    """The name by which FFmpeg cannot take a file for a URL. None if not UTF-8, which crashes OpenCV."""
    name = f"file:{path.absolute()}"
    return name if name.encode(errors="replace").decode() == name else None


class Video:
    """Frames as they happen."""

    def __init__(self, capture: cv2.VideoCapture, name: str) -> None:
        self._capture, self._name = capture, name
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # OpenCV 4.11 leaves a phone's video on its side
        fps = capture.get(cv2.CAP_PROP_FPS)
        self.fps: float = fps if 0 < fps <= MOST_FPS else USUAL_FPS
        self.position: float | None = None

    def read(self) -> np.ndarray:
        for _ in range(MOST_BAD_FRAMES):
            self.skip()
            with suppress(cv2.error):
                if (pixels := self._capture.retrieve()[1]) is not None:
                    return pixels
        raise CameraError(f"{self._name} gives frames that cannot be decoded")

    def skip(self) -> None:
        began = time.monotonic()
        # At each time-out FFmpeg hands over a frame that it had held back, as if it were new.
        if not self._capture.grab() or time.monotonic() - began >= SILENCE_S:
            raise CameraError(f"{self._name} gives no frames")

    def close(self) -> None:
        self._capture.release()


class Recording(Video):
    """Frames that have a position and an end."""

    def __init__(self, address: str, name: str, capture: cv2.VideoCapture, *, loop: bool = False) -> None:
        super().__init__(capture, name)
        self._address, self._loop = address, loop
        self._lap_start = 0.0

    def skip(self) -> None:
        next_position = 0.0 if self.position is None else self.position + 1 / self.fps
        if not self._capture.grab():
            self._start_again(next_position)
        stamp = self._lap_start + self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1e3
        self.position = stamp if self.position is not None and stamp > self.position else next_position

    def _start_again(self, played: float) -> None:
        if self.position is None:
            raise CameraError(f"{self._name} holds no frame that can be decoded")
        if not self._loop:
            stated = self._capture.get
            length = stated(cv2.CAP_PROP_FRAME_COUNT) / (stated(cv2.CAP_PROP_FPS) or self.fps)
            if played < length - MISSING_END_S:
                log.warning("%s ends after %.1f s of %.1f s: it may be cut off", self._name, played, length)
            raise EOFError
        self._capture.release()
        self._capture, self._lap_start = open_ffmpeg(self._address), played  # not every format can seek
        super().skip()


def open_ffmpeg(address: str) -> cv2.VideoCapture:
    silence_opencv()
    options = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: round(1e3 * OPENING_S),
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: round(1e3 * SILENCE_S),
        cv2.CAP_PROP_N_THREADS: DECODER_THREADS,
    }
    return cv2.VideoCapture(address, cv2.CAP_FFMPEG, [number for pair in options.items() for number in pair])


def open_file(path: Path, *, loop: bool) -> Recording:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where it may not look)
        raise CameraError(f"{path}: no such file. Name picamera, a camera's number, a video file or a URL")
    if path.is_dir():
        raise CameraError(f"{path} is a folder: for pictures, use `edge-reader detect`")
    if not os.access(path, os.R_OK):
        raise CameraError(f"{path}: no permission to read it")
    if (address := ffmpeg_name(path)) is None:
        raise CameraError(f"{str(path)!a}: OpenCV cannot open a file whose name is not UTF-8; rename it")
    if not (capture := open_ffmpeg(address)).isOpened():
        raise CameraError(f"{path} is not a video, or is damaged")
    return Recording(address, str(path), capture, loop=loop)


def open_stream(address: str, name: str) -> Video:
    if not (capture := open_ffmpeg(address)).isOpened():
        raise CameraError(f"cannot open {name}: check the address and password, and that the camera is on")
    if address.startswith("http") and capture.get(cv2.CAP_PROP_FRAME_COUNT) > 1:
        return Recording(address, name, capture)
    return Video(capture, name)


def open_device(device: int | Path) -> Video:
    """Open a USB camera by its number, or by a path such as /dev/v4l/by-id/..., which survives replugging."""
    silence_opencv()
    name = f"camera {device}"
    if sys.platform == "linux":
        node = DEVICES / f"video{device}" if isinstance(device, int) else device
        if not node.exists():
            raise CameraError(
                f"there is no {name}: plug one in and find its number with `v4l2-ctl --list-devices`. "
                "A camera on a Pi's ribbon cable is called picamera"
            )
        if not os.access(node, os.R_OK | os.W_OK):
            raise CameraError(f"no permission to use {node}: {JOIN_VIDEO_GROUP}")
        os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(SILENCE_S))
        capture = cv2.VideoCapture(str(node), cv2.CAP_V4L2)
    else:
        capture = cv2.VideoCapture(device)
    if not capture.isOpened():
        raise CameraError(
            f"cannot open {name}: stop any other program that uses it, or try another number. "
            "A camera on a Pi's ribbon cable is called picamera"
        )
    # Uncompressed frames of this size fill USB 2 at ten a second.
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, WANTED_SIZE[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, WANTED_SIZE[1])
    return Video(capture, name)
