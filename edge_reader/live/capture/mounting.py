"""How a camera is set up where it hangs: which way is up, what to look at, and for how long to expose."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ...errors import SettingsError
from .camera import Camera

Region = tuple[float, float, float, float]
"""Left, top, width and height, as fractions of the picture."""

ROTATIONS = (0, 90, 180, 270)
SMALLEST_REGION = 0.05  # This is a fraction of each side.
EXPOSURES_MS = (0.1, 100.0)


@dataclass(frozen=True, slots=True)
class CameraSetup:
    """The picture is turned, then mirrored, and then the region is cut from it."""

    rotation: int = 0
    """Degrees by which to turn the picture clockwise."""
    mirror: bool = False
    """Whether to swap left and right."""
    region: Region | None = None
    exposure_ms: float | None = None
    """A fixed exposure for the Pi camera, whose gain still follows the light."""
    name: str | None = None
    """What results, messages and the journal call the camera."""
    cert: Path | str | None = None
    """A PEM file of the camera's own certificate. An https or rtsps stream must then show that very one."""

    def __post_init__(self) -> None:
        if self.rotation not in ROTATIONS:
            raise SettingsError(f"rotation must be 0, 90, 180 or 270, not {self.rotation!r}")
        if self.region is not None and not lies_in_picture(self.region):
            raise SettingsError(
                "region must be left, top, width and height as fractions of the picture, such as 0.25, 0, "
                f"0.5, 0.4, inside it and at least {SMALLEST_REGION} each way, not {self.region!r}"
            )
        if self.name is not None and not (self.name.strip() and self.name.isprintable()):
            raise SettingsError(f"a camera's name must be some text on one line, not {self.name!r}")
        least, most = EXPOSURES_MS
        if self.exposure_ms is not None and not least <= self.exposure_ms <= most:
            raise SettingsError(f"exposure_ms must be from {least} to {most:g}, not {self.exposure_ms!r}")

    @property
    def steps(self) -> tuple[bool, bool, bool]:
        """The same turn and mirror as `transformed` takes them: transpose, flip_x and flip_y."""
        return self.rotation in (90, 270), (self.rotation in (90, 180)) != self.mirror, self.rotation >= 180

    def camera_region(self) -> Region | None:
        """The region in the picture as the camera gives it, before it is turned."""
        if self.region is None:
            return None
        left, top, width, height = self.region
        transpose, flip_x, flip_y = self.steps
        left = max(0.0, 1 - left - width) if flip_x else left
        top = max(0.0, 1 - top - height) if flip_y else top
        return (top, left, height, width) if transpose else (left, top, width, height)


def lies_in_picture(region: Region) -> bool:
    # The slack lets in sums such as 0.35 + 0.65, which need not be exactly 1 in binary.
    return len(region) == 4 and all(
        0 <= start <= 1 and SMALLEST_REGION <= size <= 1 and start + size <= 1 + 1e-9
        for start, size in (region[0::2], region[1::2])
    )


def in_pixels(region: Region, width: int, height: int) -> tuple[int, int, int, int]:
    """Left, top, width and height, inside a picture of this size and never empty."""
    left, top = min(round(region[0] * width), width - 1), min(round(region[1] * height), height - 1)
    right, bottom = round((region[0] + region[2]) * width), round((region[1] + region[3]) * height)
    return left, top, max(1, right - left), max(1, bottom - top)


def transformed(pixels: np.ndarray, transpose: bool, flip_x: bool, flip_y: bool) -> np.ndarray:
    """Any of a picture's eight orientations, as a contiguous array. The flips follow the transposition."""
    if transpose:
        pixels = cv2.transpose(pixels)
    if flip_x or flip_y:
        pixels = cv2.flip(pixels, -1 if flip_x and flip_y else int(flip_x))
    return np.ascontiguousarray(pixels)


class MountedCamera:
    """Opens a camera, and turns and cuts its frames."""

    def __init__(self, open_camera: Callable[[], Camera], setup: CameraSetup) -> None:
        self._camera = open_camera()
        self._steps, self._region = setup.steps, setup.camera_region()
        self.fps, self.patience_s = self._camera.fps, self._camera.patience_s

    @property
    def position(self) -> float | None:
        return self._camera.position

    def read(self) -> np.ndarray:
        pixels = self._camera.read()
        if self._region:
            left, top, width, height = in_pixels(self._region, *pixels.shape[1::-1])
            pixels = pixels[top : top + height, left : left + width]
        return transformed(pixels, *self._steps)

    def skip(self) -> None:
        self._camera.skip()

    def close(self) -> None:
        self._camera.close()
