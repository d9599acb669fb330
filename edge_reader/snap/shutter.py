"""Takes the sharpest of a camera's next frames."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator

import cv2
import numpy as np

from ..errors import CameraError
from ..images.sizes import shrink, working_size
from ..live.capture.camera import OPENING_S, Source
from ..live.capture.feeds import EveryFrame, NewestFrame

BURST_S = 0.6  # The press itself shakes the camera for a part of this.
FEWEST_FRAMES = 3
JUDGED_PIXELS = 1920 * 1080  # At a larger size, the sensor's noise would count for more than blur.


def sharpness(pixels: np.ndarray) -> float:
    """The spread of a BGR frame's Laplacian. It compares only frames of one scene."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    height, width = grey.shape
    grey = shrink(grey, working_size(width, height, JUDGED_PIXELS))
    return float(cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S, ksize=3))[1].item())


class Shutter:
    """Keeps a camera running between pictures, so that its focus and exposure are ready."""

    def __init__(self, source: Source) -> None:
        self._name = source.name
        self._feed = EveryFrame(source) if source.is_file else NewestFrame(source)
        self._feed.resting, self._feed.resting_gap_s = True, math.inf

    def take(self) -> np.ndarray:
        """Raises `CameraError` while the camera is lost, and `EOFError` when a video has no frame left."""
        self._feed.resting = False
        try:
            return max(self._burst(), key=sharpness)
        finally:
            self._feed.resting = True

    def close(self) -> None:
        self._feed.close()

    def _burst(self) -> Iterator[np.ndarray]:
        pressed = time.monotonic()
        clocks: list[float] = []
        while len(clocks) < FEWEST_FRAMES or clocks[-1] - clocks[0] < BURST_S:
            try:
                frame = self._feed.take()
            except EOFError:
                if clocks:
                    return
                raise
            if frame is not None and frame.arrived >= pressed:
                clocks.append(frame.clock)
                yield frame.pixels
            elif self._feed.fault or time.monotonic() - pressed > OPENING_S:
                raise CameraError(self._feed.fault or f"{self._name} gives no frames")
