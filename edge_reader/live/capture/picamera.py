"""The Raspberry Pi's camera, through picamera2."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import CameraError
from .camera import SILENCE_S, USUAL_FPS, WANTED_SIZE

DEVICES = Path("/dev")
LONGEST_FRAME_US = 100_000  # in dim light the camera may slow to this, for a longer exposure
JOIN_VIDEO_GROUP = "run `sudo usermod -aG video $USER` and log in again"


class PiCamera:
    fps = USUAL_FPS
    position: float | None = None

    def __init__(self, number: int = 0) -> None:
        # libcamera otherwise prints a dozen lines each time that a camera is opened.
        os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")
        try:
            from libcamera import controls
            from picamera2 import Picamera2
        except ImportError as error:
            raise CameraError(
                f"picamera2 cannot be imported ({error}): run `sudo apt install python3-picamera2`, and "
                "install edge-reader in a venv made with --system-site-packages"
            ) from error
        except ValueError as error:  # what a module compiled for NumPy 1 raises under NumPy 2
            raise CameraError(
                f"picamera2 does not work with this NumPy ({error}): on Raspberry Pi OS Bookworm, run "
                "`pip install 'numpy<2' opencv-python-headless==4.11.0.86`"
            ) from error
        try:
            self._camera = Picamera2(number)
        except (IndexError, RuntimeError, OSError) as error:
            raise CameraError(why_not_open(number, len(Picamera2.global_camera_info()))) from error
        try:
            self._start(continuous_focus=controls.AfModeEnum.Continuous)
        except (RuntimeError, OSError) as error:
            self.close()
            raise CameraError(f"the Pi camera does not start: {error}") from error

    def _start(self, continuous_focus: object) -> None:
        camera = self._camera
        wanted = {
            "AfMode": continuous_focus,
            "FrameDurationLimits": (round(1e6 / self.fps), LONGEST_FRAME_US),
        }
        configuration = camera.create_video_configuration(
            main={"size": WANTED_SIZE, "format": "RGB888"},  # B, G, R in memory, whatever its name
            controls={name: value for name, value in wanted.items() if name in camera.camera_controls},
            buffer_count=4,
            queue=False,
        )
        camera.configure(configuration)
        camera.start()

    def read(self) -> np.ndarray:
        return self._capture(self._camera.capture_array)

    def skip(self) -> None:
        self._capture(self._camera.capture_metadata)

    def _capture(self, capture: Callable[..., Any]) -> Any:
        try:
            return capture(wait=SILENCE_S)
        except TimeoutError as error:
            raise CameraError("the Pi camera gives no frames: check its ribbon cable at both ends") from error
        except (RuntimeError, OSError) as error:
            raise CameraError(f"the Pi camera failed: {error}") from error

    def close(self) -> None:
        # A capture that timed out is still queued, and stopping would wait behind it for ever.
        self._camera.cancel_all_and_flush()
        self._camera.close()


def why_not_open(number: int, cameras: int) -> str:
    if any(not os.access(node, os.R_OK | os.W_OK) for node in DEVICES.glob("media*")):
        return f"no permission to use the Pi camera: {JOIN_VIDEO_GROUP}"
    if number < cameras:
        return "the Pi camera is busy: stop the other program that uses it, such as `edge-reader serve`"
    return (
        f"there is no Pi camera {number}: with the power off, check the ribbon cable, then see whether "
        "`rpicam-hello --list-cameras` lists it"
    )
