"""A small straight picture of a line, to tell how sharp it is and whether it still says the same."""

from __future__ import annotations

import math
from dataclasses import dataclass

import cv2
import numpy as np

from .motion import View

HEIGHT, MOST_WIDTH = 20, 400  # pixels
SEARCH = 4  # pixels by which a line may lie off the place that the camera's motion predicts
CHARACTER = 12  # pixels: the narrowest stretch of a line whose change must be noticed
ALIKE = 0.25  # mean squared difference over a character, in variances of the whole line


def sides(quad: np.ndarray) -> tuple[float, float]:
    """The mean width and height."""
    a, b, c, d = quad.tolist()
    return (math.dist(a, b) + math.dist(d, c)) / 2, (math.dist(a, d) + math.dist(b, c)) / 2


def thickness(quad: np.ndarray) -> float:
    return max(min(sides(quad)), 1.0)


def overhang(quad: np.ndarray, view: View) -> float:
    """How far the quad sticks out of the frame, in pixels. Negative if it is clear of the edges."""
    width, height = view.size
    return max(max(-x, -y, x - width, y - height) for x, y in quad.tolist())


def cut(view: View, quad: np.ndarray, width: int, margin: int = 0) -> np.ndarray:
    """`quad` as HEIGHT by `width` pixels and a margin, from the level at which that does not alias."""
    level = min(max(math.floor(math.log2(thickness(quad) / HEIGHT) + 0.5), 0), len(view.levels) - 1)
    corners = np.array([(0, 0), (width, 0), (width, HEIGHT), (0, HEIGHT)], np.float32) + margin
    source = ((quad + 0.5) / 2**level - 0.5).astype(np.float32)
    return cv2.warpPerspective(
        view.levels[level],
        cv2.getPerspectiveTransform(corners, source),
        (width + 2 * margin, HEIGHT + 2 * margin),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )


def standardised(plane: np.ndarray, margin: int = 0) -> np.ndarray:
    smooth = cv2.GaussianBlur(plane.astype(np.float32), (3, 3), 0)
    inner = smooth[margin : plane.shape[0] - margin, margin : plane.shape[1] - margin]
    mean, deviation = (value.item() for value in cv2.meanStdDev(inner))
    return (smooth - mean) / max(deviation, 1.0)


@dataclass(slots=True)
class Patch:
    quad: np.ndarray
    """Where it would be now, long side first, had only the camera moved since it was cut."""
    plane: np.ndarray
    channel: int
    """The one of B, G and R that has the most contrast: some text has none in brightness."""
    sharpness: float
    """Edge energy. It grows with focus, with size up to HEIGHT, and with the share of the line in view."""
    crispness: float
    """Edge energy for each unit of contrast: 0.6 to 1.5 for text in focus, whatever its length and light."""
    overhang: float

    @classmethod
    def of(cls, view: View, quad: np.ndarray) -> Patch:
        width, height = sides(quad)
        if height > width:
            quad = quad[[1, 2, 3, 0]]
        colour = cut(view, quad, min(round(HEIGHT * max(width, height, 1) / thickness(quad)), MOST_WIDTH))
        deviations = cv2.meanStdDev(colour)[1]
        channel = int(deviations.argmax())
        plane = cv2.extractChannel(colour, channel)
        # A product, because a sweep of the camera blurs in one direction only.
        energy = cv2.norm(plane[1:], plane[:-1]) * cv2.norm(plane[:, 1:], plane[:, :-1])
        crispness = 2 * energy / plane.size / max(deviations[channel, 0], 1.0) ** 2
        return cls(quad, standardised(plane), channel, energy, crispness, overhang(quad, view))

    def is_in(self, view: View) -> bool:
        """Whether every character is still there, in this light or another."""
        width = self.plane.shape[1]
        around = cv2.extractChannel(cut(view, self.quad, width, SEARCH), self.channel)
        if self._matches(around[SEARCH:-SEARCH, SEARCH:-SEARCH]):
            return True
        fit = cv2.matchTemplate(around.astype(np.float32), self.plane, cv2.TM_CCOEFF)
        x, y = cv2.minMaxLoc(fit)[3]
        return self._matches(around[y : y + HEIGHT, x : x + width])

    def has_crossed_the_edge(self, view: View) -> bool:
        return abs(max(overhang(self.quad, view), 0) - max(self.overhang, 0)) > 1

    def differs_from(self, other: Patch, view: View) -> bool:
        """A slower `not is_in` that allows for perspective, focus, and the line having moved to `other`."""
        softer, crisper = sorted((other.crispness, self.crispness))
        tolerance = ALIKE * (crisper / max(softer, 1e-3)) ** 2
        return all(self._lacks_a_character(view, quad, tolerance) for quad in (self.quad, other.quad))

    def _lacks_a_character(self, view: View, quad: np.ndarray, tolerance: float) -> bool:
        width = self.plane.shape[1]
        around = standardised(cv2.extractChannel(cut(view, quad, width, SEARCH), self.channel), SEARCH)
        for x in range(0, width - CHARACTER + 1, CHARACTER // 3):
            character, near = self.plane[:, x : x + CHARACTER], around[:, x : x + CHARACTER + 2 * SEARCH]
            if cv2.matchTemplate(near, character, cv2.TM_SQDIFF).min() > tolerance * character.size:
                return True
        return False

    def _matches(self, plane: np.ndarray) -> bool:
        columns = np.square(standardised(plane) - self.plane).sum(0, keepdims=True) / HEIGHT
        return bool(cv2.blur(columns, (CHARACTER, 1)).max() < ALIKE)
