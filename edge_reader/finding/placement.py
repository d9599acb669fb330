"""Carries lines between the working picture and the user's."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from ..images import Picture
from ..result import Board, Line, Script, as_quad
from .bands import NO_BANDS, bands_of, quads_of
from .fit.order import reading_order
from .fit.terms import Candidates
from .scaling import Pyramid
from .trace import Stage

# A column's band runs downwards, so its first corner is the top-right one.
COLUMN_FROM_BAND, BAND_FROM_COLUMN = [3, 0, 1, 2], [1, 2, 3, 0]
HELD = 0.75  # of a line's area


class Placement:
    def __init__(self, picture: Picture, pyramid: Pyramid, scripts: Sequence[Script]) -> None:
        self._size = np.array([picture.width, picture.height])
        self._scale = self._size / pyramid.size
        self._scripts = scripts

    def bands_of(self, lines: Sequence[Line]) -> np.ndarray:
        """The lines that are still in view, as bands of the working picture."""
        if not lines:
            return NO_BANDS
        quads = np.array(
            [np.array(line.quad)[BAND_FROM_COLUMN] if line.vertical else line.quad for line in lines]
        )
        centres = quads.mean(1)
        return bands_of(quads[((centres >= 0) & (centres <= self._size)).all(1)] / self._scale)

    def lines(
        self, chosen: Candidates, scripts: np.ndarray, boxes: Sequence[np.ndarray] | None
    ) -> tuple[Line, ...]:
        """In reading order. `boxes` are each line's characters."""
        names = [self._scripts[script] for script in scripts]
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

    def stage(self, quads: np.ndarray, scores: np.ndarray, scripts: np.ndarray | None = None) -> Stage:
        names = None if scripts is None else tuple(self._scripts[script] for script in scripts.argmax(1))
        return Stage(quads * self._scale, scores, names)
