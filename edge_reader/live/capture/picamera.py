"""The Raspberry Pi's camera, through picamera2."""

from __future__ import annotations

import logging
import math
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import CameraError
from .camera import JOIN_VIDEO_GROUP, SILENCE_S, USUAL_FPS, WANTED_SIZE
from .mounting import Region, in_pixels

DEVICES = Path("/dev")
LONGEST_FRAME_US = 100_000  # In dim light the camera may slow to this, for a longer exposure.
FORMAT = "RGB888"  # This is B, G, R in memory, whatever its name says.
MOST_PIXELS_FOR_FOUR_BUFFERS = 1920 * 1080  # Buffers come from a small pool of the kernel's.
SMALLEST_SIDE_PX = 64  # The image processor gives nothing smaller.

Size = tuple[int, int]

# A busy camera is tried every few seconds, and we say why once.
logging.getLogger("picamera2.picamera2").addFilter(lambda record: "__init__ sequence" not in str(record.msg))


class PiCamera:
    """The image processor cuts the region from the sensor's own pixels, so that it gains detail."""

    fps = USUAL_FPS
    position: float | None = None
    patience_s: float = SILENCE_S

    def __init__(
        self,
        number: int = 0,
        region: Region | None = None,
        exposure_ms: float | None = None,
        full_size: bool = False,
    ) -> None:
        self._camera = acquire(number)
        try:
            self._start(region, exposure_ms, full_size)
        except (RuntimeError, OSError) as error:
            self.close()
            raise CameraError(f"the Pi camera does not start: {error}") from error

    def _start(self, region: Region | None, exposure_ms: float | None, full_size: bool) -> None:
        from libcamera import controls

        camera = self._camera
        mode = camera.sensor_resolution if full_size else full_width_mode(camera.sensor_resolution)
        whole = mode if full_size else WANTED_SIZE
        self._configure(mode, whole)
        wanted = {
            "AfMode": controls.AfModeEnum.Continuous,
            "FrameDurationLimits": (round(1e6 / self.fps), LONGEST_FRAME_US),
        }
        if exposure_ms is not None:
            # AeFlickerPeriod would not do: it leaves alone an exposure that is shorter than one period,
            # which is what a bright board gets.
            wanted["ExposureTime"] = round(1e3 * exposure_ms)
        if region is not None:
            # Crops are in pixels of the whole sensor. The default one is what shows without a region.
            _, field, (x, y, *shown) = camera.camera_controls["ScalerCrop"]
            left, top, width, height = in_pixels(region, *shown)
            binning = field[2] / camera.camera_config["sensor"]["output_size"][0]
            self._configure(mode, frame_size(width / binning, height / binning, whole))
            wanted["ScalerCrop"] = x + left, y + top, width, height
            # Autofocus does not follow the crop. Its windows count from the corner of the mode's field.
            wanted["AfMetering"] = controls.AfMeteringEnum.Windows
            wanted["AfWindows"] = [(x + left - field[0], y + top - field[1], width, height)]
        camera.set_controls({name: value for name, value in wanted.items() if name in camera.camera_controls})
        camera.start()

    def _configure(self, mode: Size, size: Size) -> None:
        camera = self._camera
        main, sensor = {"size": size, "format": FORMAT}, {"output_size": mode}
        buffers = 4 if math.prod(size) <= MOST_PIXELS_FOR_FOUR_BUFFERS else 2
        camera.configure(
            camera.create_video_configuration(
                main, raw=None, sensor=sensor, buffer_count=buffers, queue=False
            )
        )
        if (given := camera.camera_config["main"]["format"]) != FORMAT:
            raise RuntimeError(f"it gives {given} in place of {FORMAT}")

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
        self._camera.cancel_all_and_flush()  # A capture that timed out is still queued.
        self._camera.close()


def full_width_mode(sensor: Size) -> Size:
    """The sensor's whole field, binned two by two if that leaves enough pixels.

    Left to itself, picamera2 takes the mode nearest to the frame's size, and those modes see only the middle.
    Its list of modes is no help on a small board: making it allocates buffers for the largest of them.
    """
    width, height = sensor
    return (width // 2, height // 2) if width // 2 >= WANTED_SIZE[0] else sensor


def frame_size(width: float, height: float, whole: Size) -> Size:
    """A region's own size in even numbers, scaled down to as many pixels as a `whole` frame has."""
    scale = min(1.0, math.sqrt(math.prod(whole) / (width * height)))
    scale = max(scale, SMALLEST_SIDE_PX / min(width, height))
    return 2 * round(scale * width / 2), 2 * round(scale * height / 2)


def import_picamera2() -> Any:
    """The class `Picamera2`, or a `CameraError` with the cure."""
    # libcamera otherwise prints a dozen lines each time that a camera is opened.
    os.environ.setdefault("LIBCAMERA_LOG_LEVELS", "*:ERROR")
    try:
        from picamera2 import Picamera2
    except ImportError as error:
        raise CameraError(
            f"picamera2 cannot be imported ({error}): run `sudo apt install python3-picamera2`, and "
            "install edge-reader in a venv made with --system-site-packages"
        ) from error
    except ValueError as error:  # A module compiled for NumPy 1 raises this under NumPy 2.
        raise CameraError(
            f"picamera2 does not work with this NumPy ({error}): on Raspberry Pi OS Bookworm, run "
            "`pip install 'numpy<2' opencv-python-headless==4.11.0.86`"
        ) from error
    if not hasattr(Picamera2, "cancel_all_and_flush"):
        raise CameraError(
            "picamera2 is older than 0.3.20, and cannot recover from a lost camera: run "
            "`sudo apt update && sudo apt full-upgrade`"
        )
    return Picamera2


def acquire(number: int) -> Any:
    kind = import_picamera2()
    # picamera2 counts USB cameras too, after those on a ribbon cable.
    on_ribbon = ["/usb" not in camera["Id"] for camera in kind.global_camera_info()]
    if number >= sum(on_ribbon):
        raise CameraError(why_absent(number, has_usb_camera=not all(on_ribbon)))
    # A constructor that fails leaves a pipe open. Only the half-made object knows its descriptors.
    camera = kind.__new__(kind)
    try:
        camera.__init__(number)
    except (RuntimeError, OSError) as error:
        with suppress(AttributeError, KeyError):  # It stumbles over the parts that were never made.
            camera.close()
        if hasattr(camera, "notifymeread") and not camera.notifymeread.closed:
            camera.notifymeread.close()
            os.close(camera.notifyme_w)
        if isinstance(error.__context__, RuntimeError):  # This is libcamera's refusal to acquire it.
            raise CameraError(
                "the Pi camera is busy: stop the other program that uses it, such as `edge-reader serve`"
            ) from error
        raise CameraError(f"the Pi camera does not start: {error}") from error
    return camera


def why_absent(number: int, *, has_usb_camera: bool) -> str:
    if any(not os.access(node, os.R_OK | os.W_OK) for node in DEVICES.glob("media*")):
        return f"no permission to use the Pi camera: {JOIN_VIDEO_GROUP}"
    return (
        f"there is no Pi camera {number}: with the power off, check the ribbon cable, then see whether "
        "`rpicam-hello --list-cameras` lists it"
    ) + (". A USB camera goes by its number, such as 0" if has_usb_camera else "")
