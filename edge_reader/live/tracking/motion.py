"""Compares two frames: whether anything changed, and how the camera moved."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...images.sizes import halve
from .geometry import shift

THUMBNAIL_AREA = 64_000  # pixels at most: a frame is halved until it fits
LEAST_CHANGE, SURE_CHANGE = 12, 20  # grey levels of a thumbnail: below is always noise, above never
NOISE_PEAK = 14.0  # the largest difference that noise makes, over the mean difference
CORNERS = 40
LEAST_CORNERS = 4
SLACK = 1.0  # thumbnail pixels by which a corner may disagree with the camera's motion
LEAST_AGREEING = 0.3  # share of the corners
ALIKE = 0.6  # correlation, from which two aligned pictures show the same thing


@dataclass(frozen=True, slots=True)
class Scene:
    """A frame at every size down to a thumbnail, in which most of the sensor's noise has averaged out."""

    levels: list[np.ndarray]
    """BGR. Each is half the size of the one before."""
    thumbnail: np.ndarray
    """The last level, smoothed: compression makes noise much stronger along edges."""

    @classmethod
    def of(cls, pixels: np.ndarray) -> Scene:
        levels = [pixels]
        while levels[-1].size > 3 * THUMBNAIL_AREA and min(levels[-1].shape[:2]) > 1:
            levels.append(halve(levels[-1]))
        return cls(levels, cv2.GaussianBlur(levels[-1], (3, 3), 0))

    @property
    def size(self) -> tuple[int, int]:
        return self.levels[0].shape[1], self.levels[0].shape[0]

    def cut(self, pose: np.ndarray, size: Sequence[int], cubic: bool = False) -> np.ndarray:
        """Return the canvas of (width, height) that `pose` takes to the frame, without aliasing."""
        scale = max(math.hypot(pose[0, 0], pose[1, 0]), 1)
        level = min(math.floor(math.log2(scale) + 0.3), len(self.levels) - 1)
        # Poses count from pixels' edges, and OpenCV from their centres.
        matrix = shift(-0.5, -0.5, 0.5**level) @ pose @ shift(0.5, 0.5)
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_CUBIC if cubic else cv2.INTER_LINEAR)
        return cv2.warpAffine(self.levels[level], matrix[:2], size, None, flags, cv2.BORDER_REPLICATE)


def has_changed(before: Scene, after: Scene) -> bool:
    """Judge by the largest difference and not the mean, so that one digit on a departure board counts."""
    if before.size != after.size:
        return True
    mean = cv2.norm(before.thumbnail, after.thumbnail, cv2.NORM_L1) / after.thumbnail.size
    largest = cv2.norm(before.thumbnail, after.thumbnail, cv2.NORM_INF)
    return bool(largest > min(max(NOISE_PEAK * mean, LEAST_CHANGE), SURE_CHANGE))


def camera_motion(before: Scene, after: Scene) -> np.ndarray | None:
    """The (3, 3) similarity that takes pixels of `before` to those of `after`, or None for a scene cut."""
    if before.size != after.size or min(after.thumbnail.shape[:2]) < 2:
        return None
    old, new = (cv2.cvtColor(scene.thumbnail, cv2.COLOR_BGR2GRAY) for scene in (before, after))
    motion = follow_corners(old, new)
    if motion is None:
        motion = follow_whole(old, new)
    if motion is None:
        return None
    motion[:, 2] *= 2 ** (len(after.levels) - 1)
    return np.vstack([motion, (0, 0, 1)])


def follow_corners(old: np.ndarray, new: np.ndarray) -> np.ndarray | None:
    # Corners are only places to look, so finding them at half the size loses no accuracy.
    corners = cv2.goodFeaturesToTrack(halve(old), CORNERS, qualityLevel=0.02, minDistance=4)
    if corners is None:
        return None
    starts = 2 * corners.reshape(-1, 2)
    gain = cv2.mean(old)[0] / max(cv2.mean(new)[0], 1)  # undoes a step of the camera's exposure
    ends, found, _ = cv2.calcOpticalFlowPyrLK(
        old, cv2.convertScaleAbs(new, alpha=gain), starts, None, winSize=(12, 12), maxLevel=3
    )
    found = found.ravel() > 0
    needed = max(LEAST_AGREEING * len(starts), LEAST_CORNERS)
    if found.sum() < needed:
        return None
    motion, agreeing = cv2.estimateAffinePartial2D(
        starts[found], ends[found], ransacReprojThreshold=SLACK, maxIters=100
    )
    return motion if motion is not None and agreeing.sum() >= needed else None


def follow_whole(old: np.ndarray, new: np.ndarray) -> np.ndarray | None:
    """Return a shift, for a scene that has few corners or has lost them in a sudden blur."""
    (x, y), _ = cv2.phaseCorrelate(old.astype(np.float32), new.astype(np.float32))
    shifted = np.array([(1, 0, x), (0, 1, y)])
    carried = cv2.warpAffine(old, shifted, old.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    at_rest, in_motion = best_match(old, new)[0], best_match(carried, new)[0]
    return None if max(at_rest, in_motion) < ALIKE else shifted if in_motion > at_rest else np.eye(2, 3)


def best_match(wanted: np.ndarray, around: np.ndarray) -> tuple[float, Sequence[int]]:
    """Return the highest correlation of a plane with a part of another, and that part's corner."""
    if wanted.min() == wanted.max():  # OpenCV finds that a flat picture matches anything.
        return 0.0, (0, 0)
    _, correlation, _, corner = cv2.minMaxLoc(cv2.matchTemplate(around, wanted, cv2.TM_CCOEFF_NORMED))
    return correlation, corner


def clearest_channel(pixels: np.ndarray) -> int:
    """Return the channel with most contrast, since some text has none in brightness."""
    return int(cv2.meanStdDev(pixels)[1].argmax())
