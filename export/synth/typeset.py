"""Sets a string in one face, as a line or as a column."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from .design import Design, Mark
from .fonts import EM, Face, glyph


@dataclass(frozen=True)
class Type:
    """How a line is set. Lengths are in ems of the line's own size."""

    face: Face
    size: float = 1.0
    tracking: float = 0.0
    """Added to each advance; in a column, the gap between the characters' ink."""
    space: float = 0.3
    stretch: float = 1.0
    shear: float = 0.0
    embolden: int = 0
    """Pixels of the glyph sheet added to each stroke's width."""
    vertical: bool = False


def typeset(text: str, script: str, style: Type) -> Design | None:
    """One mark, tight round its ink. None if the face lacks a character."""
    placed: list[tuple[np.ndarray, int, int]] = []
    pen = 0.0
    for character in text:
        if character == " ":
            pen += style.space * EM
        elif (drawn := glyph(style.face, character)) is None:
            return None
        elif style.vertical:
            height, width = drawn.ink.shape
            cell = max(height, 0.65 * EM)  # A flat character keeps its room.
            placed.append((drawn.ink, -width // 2, round(pen + (cell - height) / 2)))
            pen += cell + style.tracking * EM
        else:
            placed.append((drawn.ink, round(pen) + drawn.left, drawn.top))
            pen += drawn.advance + style.tracking * EM + style.embolden
    sheet, baseline = _paste(placed)
    if style.embolden:
        sheet = cv2.dilate(sheet, np.ones((style.embolden + 1,) * 2, np.uint8))
    if style.shear:
        lean = round(style.shear * len(sheet))
        shear = np.array([[1, -style.shear, lean], [0, 1, 0]])
        sheet = cv2.warpAffine(sheet, shear, (sheet.shape[1] + lean, len(sheet)))
    x, y, width, height = cv2.boundingRect(sheet)
    scale = style.size / EM
    box = width * scale * style.stretch, height * scale
    mark = Mark(sheet[y : y + height, x : x + width], 0, 0, *box, script, text)
    return Design((mark,), *box, (baseline - y) * scale)


def _paste(placed: list[tuple[np.ndarray, int, int]]) -> tuple[np.ndarray, int]:
    """The glyphs on one sheet with a margin, and the row at which their y is zero."""
    margin = EM // 16
    left, top = min(x for _, x, _ in placed) - margin, min(y for _, _, y in placed) - margin
    right = max(x + ink.shape[1] for ink, x, _ in placed) + margin
    bottom = max(y + ink.shape[0] for ink, _, y in placed) + margin
    sheet = np.zeros((bottom - top, right - left), np.uint8)
    for ink, x, y in placed:
        window = sheet[y - top : y - top + ink.shape[0], x - left : x - left + ink.shape[1]]
        np.maximum(window, ink, out=window)
    return sheet, -top
