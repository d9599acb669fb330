"""What the frame loop asks of anything that gives frames."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, SupportsFloat

import numpy as np

from ...errors import CameraError

SILENCE_S = 3  # a camera that gives no frame for this long is lost
OPENING_S = 10  # a stream has to reach a key frame, which may be several seconds away
WANTED_SIZE = (1280, 720)  # more than the detector needs, so that small text can be read
USUAL_FPS = 30.0
MOST_FPS = 240  # streams often give their clock rate as their frame rate
JOIN_VIDEO_GROUP = "run `sudo usermod -aG video $USER` and log in again"


class Camera(Protocol):
    """An open camera, stream or video. Its calls wait for a frame, and raise `CameraError` if none comes."""

    fps: float
    patience_s: float
    """How long it may go without a frame before it counts as lost."""

    @property
    def position(self) -> float | None:
        """Seconds from the start of a recording to its latest frame. None for what is happening now."""

    def read(self) -> np.ndarray:
        """The next frame, BGR uint8. Raises `EOFError` at the end of a recording."""

    def skip(self) -> None:
        """Let the next frame pass, with as little work as the device allows."""

    def close(self) -> None: ...


@dataclass(frozen=True, slots=True)
class Source:
    """A camera that is not open yet."""

    name: str
    """Fit to show: it never holds a secret."""
    open: Callable[[], Camera]
    is_file: bool = False
    is_on_disk: bool = False
    """Unlike a pipe, it never keeps a reader waiting."""


def stated_fps(rate: SupportsFloat | None) -> float:
    """The frame rate that a device or a file states, if it can be believed."""
    fps = float(rate or 0)
    return fps if 0 < fps <= MOST_FPS else USUAL_FPS


def cannot_open(name: str, cause: object) -> CameraError:
    return CameraError(
        f"cannot open {name} ({cause}): check the address and password, and that the camera is on"
    )
