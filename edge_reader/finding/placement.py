"""Carries lines between the working picture and the user's."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from ..errors import SettingsError
from ..images import Picture
from ..result import Board, Line, as_quad
from ..scripts import Script
from .bands import NO_BANDS, bands_of, quads_of
from .fit.order import reading_order
from .fit.terms import Candidates
from .scaling import Pyramid

# A column's band runs downwards, so its first corner is the top-right one.
COLUMN_FROM_BAND, BAND_FROM_COLUMN = [3, 0, 1, 2], [1, 2, 3, 0]
HELD = 0.75  # of a line's area
MOST_COORDINATE = 1e7  # pixels; no picture is as large
LARGEST_IN_VIEW = 4  # times the longer side of the picture


class Placement:
    def __init__(self, picture: Picture, pyramid: Pyramid, scripts: Sequence[Script]) -> None:
        self._size = np.array([picture.width, picture.height])
        self._scale = self._size / pyramid.size
        self.scripts = scripts

    def bands_of(self, lines: Sequence[Line]) -> np.ndarray:
        """The lines that are still in view, as bands of the working picture."""
        if not lines:
            return NO_BANDS
        try:
            quads = np.array([line.quad for line in lines], np.float64).reshape(len(lines), 4, 2)
        except (AttributeError, OverflowError, TypeError, ValueError):
            raise SettingsError("prior must hold Line objects, each with four (x, y) corners") from None
        if not (np.abs(quads) <= MOST_COORDINATE).all():
            raise SettingsError(f"prior has a coordinate that is not a number within ±{MOST_COORDINATE:,.0f}")
        columns = np.array([bool(line.vertical) for line in lines])
        quads[columns] = quads[columns][:, BAND_FROM_COLUMN]
        centres, sides = quads.mean(1), np.ptp(quads, axis=1)
        in_view = (centres >= 0) & (centres <= self._size) & (sides <= LARGEST_IN_VIEW * self._size.max())
        return bands_of(quads[in_view.all(1)] / self._scale)

    def lines(
        self, chosen: Candidates, names: Sequence[Script], boxes: Sequence[np.ndarray] | None
    ) -> tuple[Line, ...]:
        """In reading order. `boxes` are each line's characters."""
        quads, lines = quads_of(chosen.bands), []
        for i in reading_order(
            chosen.bands, chosen.vertical, np.array([name == Script.DIGIT for name in names])
        ):
            vertical = bool(chosen.vertical[i])
            corners = COLUMN_FROM_BAND if vertical else slice(None)
            characters = None
            if boxes is not None:
                characters = tuple(as_quad(box[corners] * self._scale) for box in boxes[i])
            quad, score = as_quad(quads[i, corners] * self._scale), round(float(chosen.quality[i]), 3)
            lines.append(Line(quad, names[i], score, vertical, characters=characters))
        return tuple(lines)

    def boards(self, quads: Sequence[np.ndarray], lines: Sequence[Line]) -> tuple[Board, ...]:
        """The boards that carry text. A line belongs to the smallest one that holds most of it."""
        if not quads:
            return ()
        outlines = sorted(((quad * self._scale).astype(np.float32) for quad in quads), key=cv2.contourArea)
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
        return quads * self._scale
