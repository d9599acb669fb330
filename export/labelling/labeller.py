"""Finds and reads the lines of one photo with two models: a PP-OCR teacher, and our own."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from edge_reader import Detector
from edge_reader.formats.geometry import angle
from edge_reader.images import Frame
from edge_reader.result import Line, as_quad
from edge_reader.scripts import Script, is_square, script_of_text, scripts_in

from ..bench.peer import Peer
from ..labels import IGNORED, Label
from ..scoring import Outline
from .verdict import OWN_SURE, Reading, sure_text

GLANCE_SIDE = 384
"""Pixels. A photo in which neither our finder nor the teacher at this size sees a line has no text."""
LEAST_SIDE, MOST_SIDE = 640, 1280
"""Pixels of the longer side at which the teacher looks for lines."""
VIEWS = ((0.0, 0.0), (-0.08, 0.0), (0.08, 0.15))
"""The margins of each of our views, in line heights: above and below, and beyond the ends."""
COLUMN_SHAPE = 1.5
"""The height over the width from which the teacher turns a line before it reads."""
MOST_TURN = 45
"""Degrees from upright."""
FEWEST_TURNED = 8
"""Characters that must lie on their side before a photo is turned."""
EDGE = 1.5
"""Pixels. A line that ends this near to the picture's edge may go on beyond it."""


class Labeller:
    def __init__(self, scripts: tuple[str, ...] | None = None) -> None:
        """`scripts` are those that the photos show, if known. A text in any other is a misreading."""
        self._own, self._teacher = Detector(read=True, scripts=scripts), Peer(read=True)
        self._scripts = set(self._own.scripts if scripts else Script)

    def label(self, pixels: np.ndarray) -> tuple[np.ndarray, list[Label]]:
        """A full-size photo, turned upright if its text lies sideways, and a label for each of its lines."""
        lines = self._own.detect(pixels).lines
        if turns := _quarter_turns(lines):
            pixels = np.ascontiguousarray(np.rot90(pixels, turns))
            lines = self._own.detect(pixels).lines
        quads = self._find(pixels, [np.array(line.quad) for line in lines])
        return pixels, self._read(pixels, quads) if quads else []

    def _read(self, pixels: np.ndarray, quads: Sequence[np.ndarray]) -> list[Label]:
        """A line of which we are unsure becomes an ignored region."""
        views = [self._own.read(pixels, [_framed(q, *margins) for q in quads]).lines for margins in VIEWS]
        own = [
            [Reading(line.text or "", line.text_score or 0) for line in lines]
            for lines in zip(*views, strict=True)
        ]
        is_korean = any(all(view.has_hangul and view.score >= OWN_SURE for view in each) for each in own)
        labels = []
        for quad, line, readings in zip(quads, views[0], own, strict=True):
            taught = Reading(*self._teacher.read(pixels, quad))
            text = sure_text(taught, readings, is_korean=is_korean)
            if (
                text
                and scripts_in(text).keys() <= self._scripts
                and _is_whole(quad, pixels)
                and _is_upright(quad, text, line)
            ):
                labels.append(Label(quad, script_of_text(text), text))
            else:
                labels.append(Label(quad, None, IGNORED, ignored=True))
        return labels

    def _find(self, pixels: np.ndarray, ours: Sequence[np.ndarray]) -> list[np.ndarray]:
        """The teacher's lines, and those of ours that it misses."""
        if not (ours or self._teacher.find(pixels, GLANCE_SIDE)):
            return []
        quads = self._teacher.find(pixels, min(max(*pixels.shape[:2], LEAST_SIDE), MOST_SIDE))
        taken = [*map(Outline, quads)]
        return quads + [quad for quad in ours if _is_apart(Outline(quad), taken)]


def _quarter_turns(lines: Sequence[Line]) -> int:
    """How many quarter turns clockwise from upright most of the text lies."""
    characters = [0] * 4
    for line in lines:
        if line.text and not line.is_doubtful:
            characters[round(angle(line.quad) / 90) % 4] += len(line.text)
    most = int(np.argmax(characters))
    return most if characters[most] >= FEWEST_TURNED else 0


def _framed(quad: np.ndarray, side: float, end: float) -> np.ndarray:
    """The quad with margins along its sides and beyond its ends. A column's ends are its top and bottom."""
    width, height = Frame.of(quad).size
    steps = int(height > width)
    return np.roll(Frame.of(quad, steps).with_margins(side, end).corners, steps, axis=0)


def _is_apart(outline: Outline, others: Sequence[Outline]) -> bool:
    return not any(outline.lies_in(other) or other.lies_in(outline) for other in others)


def _is_whole(quad: np.ndarray, pixels: np.ndarray) -> bool:
    """Whether both ends of the line lie inside the picture."""
    width, height = Frame.of(quad).size
    ends = (quad[[0, 1]] + quad[[3, 2]]) / 2 if width > height else (quad[[0, 3]] + quad[[1, 2]]) / 2
    return bool(((ends > EDGE) & (ends < np.array(pixels.shape[1::-1]) - 1 - EDGE)).all())


def _is_upright(quad: np.ndarray, text: str, own: Line) -> bool:
    """Training takes a label's characters to be upright, but both models also read turned ones."""
    width, height = Frame.of(quad).size
    is_column = own.vertical and len(text) > 1 and any(map(is_square, text))
    # The teacher's quad starts at the top-left in the picture, and ours at that of the text.
    turn = max(abs(angle(as_quad(quad))), abs(angle(own.quad)))
    return turn < MOST_TURN and (height < COLUMN_SHAPE * width or is_column)
