"""USB cameras, through OpenCV."""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from ...errors import CameraError
from .camera import JOIN_VIDEO_GROUP, SILENCE_S, WANTED_SIZE, stated_fps

DEVICES = Path("/dev")
BEYOND_ANY_SIZE = (16384, 16384)  # A driver answers with the nearest size that it has.
MOST_BAD_FRAMES = 10  # These are in a row: USB cameras give a broken JPEG now and then.


class UsbCamera:
    position: float | None = None
    patience_s: float = SILENCE_S

    def __init__(self, capture: cv2.VideoCapture, name: str) -> None:
        self._capture, self._name = capture, name
        self.fps = stated_fps(capture.get(cv2.CAP_PROP_FPS))

    def read(self) -> np.ndarray:
        for _ in range(MOST_BAD_FRAMES):
            self.skip()
            with suppress(cv2.error):
                if (pixels := self._capture.retrieve()[1]) is not None:
                    return pixels
        raise CameraError(f"{self._name} gives frames that cannot be decoded")

    def skip(self) -> None:
        if not self._capture.grab():
            raise CameraError(f"{self._name} gives no frames")

    def close(self) -> None:
        self._capture.release()


def open_device(device: int | Path, full_size: bool = False) -> UsbCamera:
    """Open a USB camera by its number, or by a path such as /dev/v4l/by-id/..., which survives replugging."""
    # OpenCV would print its own complaint at every try, beside ours. Version 5 moved the function.
    getattr(cv2.utils, "logging", cv2).setLogLevel(0)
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
    width, height = BEYOND_ANY_SIZE if full_size else WANTED_SIZE
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
    return UsbCamera(capture, name)
