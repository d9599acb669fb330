"""Carries lines between the working picture and the user's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np

from ..errors import SettingsError
from ..images import Picture
from ..result import Board, Line, as_quad, as_quads
from ..scripts import Script
from .bands import NO_BANDS, bands_of, quads_of
from .fit.order import reading_order
from .fit.terms import Candidates
from .scaling import Pyramid

# A column's band runs downwards, so its first corner is the top-right one.
COLUMN_FROM_BAND, BAND_FROM_COLUMN = [3, 0, 1, 2], [1, 2, 3, 0]
HELD = 0.75  # of a line's area
MOST_COORDINATE = 1e7  # pixels; no picture is as large
NEAR_EDGE = 16  # working pixels of a window. A line that ends this near to its edge may go on outside.
LARGEST_IN_VIEW = 4  # times the longer side of the picture


@dataclass(frozen=True, slots=True)
class Window:
    """An upright part of a picture, in the user's pixels."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def of(cls, picture: Picture) -> Window:
        return cls(0, 0, picture.width, picture.height)

    @property
    def corners(self) -> np.ndarray:
        """(2, 2): the top-left and the bottom-right one."""
        return np.array([[self.left, self.top], [self.right, self.bottom]])

    @property
    def size(self) -> tuple[float, float]:
        return self.right - self.left, self.bottom - self.top

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def __or__(self, other: Window) -> Window:
        """The smallest window that holds both."""
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Window(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def meets(self, other: Window) -> bool:
        is_beside = self.right <= other.left or other.right <= self.left
        return not is_beside and self.top < other.bottom and other.top < self.bottom

    def holds(self, points: np.ndarray) -> bool:
        start, end = self.corners
        return bool(((start <= points) & (points <= end)).all())

    def around(self, points: np.ndarray, margin: float | np.ndarray) -> Window:
        """The part of this window that holds the points with a margin."""
        corners = np.clip([points.min(0) - margin, points.max(0) + margin], *self.corners)
        return Window(*corners.ravel().tolist())

    def cut(self, picture: Picture) -> tuple[np.ndarray, Window]:
        """The decoded pixels that it touches, and the window that those fill exactly."""
        pixels, exact = picture.cut(self.corners)
        return pixels, Window(*exact.ravel().tolist())


class Placement:
    """Where a pyramid lies in the user's picture."""

    def __init__(self, window: Window, whole: Window, pyramid: Pyramid, scripts: Sequence[Script]) -> None:
        self._window, self._whole = window, whole
        self._origin, self._size = window.corners[0], np.array(window.size)
        self._scale = self._size / pyramid.size
        self.scripts = scripts

    def in_view(self, lines: Sequence[Line]) -> np.ndarray:
        """The lines that are still in view, as bands of the working picture."""
        if not lines:
            return NO_BANDS
        try:
            quads = np.array([line.quad for line in lines], np.float64).reshape(len(lines), 4, 2)
        except (AttributeError, OverflowError, TypeError, ValueError):
            raise SettingsError("prior must hold Line objects, each with four (x, y) corners") from None
        if not (np.abs(quads) <= MOST_COORDINATE).all():
            raise SettingsError(f"prior has a coordinate that is not a number within ±{MOST_COORDINATE:,.0f}")
        centres, sides = quads.mean(1) - self._origin, np.ptp(quads, axis=1)
        in_view = (centres >= 0) & (centres <= self._size) & (sides <= LARGEST_IN_VIEW * self._size.max())
        return self.bands(list(compress(lines, in_view.all(1))))

    def bands(self, lines: Sequence[Line]) -> np.ndarray:
        """Lines of the user's picture as bands of the working one."""
        quads = np.array([line.quad for line in lines], np.float64).reshape(-1, 4, 2)
        is_column = np.array([bool(line.vertical) for line in lines], bool)
        quads = np.where(is_column[:, None, None], quads[:, BAND_FROM_COLUMN], quads)
        return bands_of((quads - self._origin) / self._scale)

    def cuts(self, quads: np.ndarray) -> np.ndarray:
        """Which (n, 4, 2) quads come near an edge of the window that is not the picture's own."""
        near, (start, end) = NEAR_EDGE * self._scale, self._window.corners
        reach = np.clip([quads.min(1) - near, quads.max(1) + near], *self._whole.corners)
        return ((reach[0] < start) | (reach[1] > end)).any(1)

    def lines(
        self, chosen: Candidates, names: Sequence[Script], boxes: Sequence[np.ndarray] | None
    ) -> tuple[Line, ...]:
        """In reading order. `boxes` are each line's characters."""
        quads = self.quads(quads_of(chosen.bands))
        quads[chosen.vertical] = quads[chosen.vertical][:, COLUMN_FROM_BAND]
        rows = zip(as_quads(quads), names, chosen.quality.tolist(), chosen.vertical.tolist(), strict=True)
        lines = [Line(quad, name, round(score, 3), vertical) for quad, name, score, vertical in rows]
        for i, own in enumerate(boxes or ()):
            corners = COLUMN_FROM_BAND if lines[i].vertical else slice(None)
            lines[i] = replace(lines[i], characters=as_quads(self.quads(own.reshape(-1, 4, 2)[:, corners])))
        return in_reading_order(lines)

    def boards(self, quads: Sequence[np.ndarray], lines: Sequence[Line]) -> tuple[Board, ...]:
        """The boards that carry text. A line belongs to the smallest one that holds most of it."""
        if not quads:
            return ()
        outlines = sorted((self.quads(quad).astype(np.float32) for quad in quads), key=cv2.contourArea)
        carried: dict[int, list[int]] = {}
        for index, line in enumerate(lines):
            quad = np.array(line.quad, np.float32)
            area = cv2.contourArea(quad)
            for board, outline in enumerate(outlines):
                if (
                    cv2.contourArea(outline) > area
                    and cv2.intersectConvexConvex(outline, quad)[0] >= HELD * area
                ):
                    carried.setdefault(board, []).append(index)
                    break
        return tuple(Board(as_quad(outlines[board]), tuple(held)) for board, held in carried.items())

    def quads(self, quads: np.ndarray) -> np.ndarray:
        """From the pixels of the working picture to the user's."""
        return quads * self._scale + self._origin


def in_reading_order(lines: Sequence[Line]) -> tuple[Line, ...]:
    return tuple(lines[i] for i in reading_order(lines))
