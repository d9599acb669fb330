"""Sets a string in one face, as a line or as a column."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from .design import Design, Mark
from .fonts import EM, Face, Glyph, glyph, shaped
from .paint import clouds

TURNED_IN_COLUMNS = "ー-~()[]「」『』【】《》<>"
SMALL_KANA = "ぁぃぅぇぉっゃゅょァィゥェォッャュョ"
MARGIN = EM // 8  # pixels round a sheet, into which strokes may grow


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
    shaped: bool = False
    """The text is set as a whole, so that `tracking`, `space`, `vertical` and `hand` do not apply."""
    hollow: int = 0
    """Pixels of the glyph sheet in the rim of hollow letters."""
    brush: int = 0
    """The seed of a brush's unsteadiness, or 0 for none."""
    hand: int = 0
    """The seed with which each character gets a size, a tilt and a place of its own, or 0 for none."""


def typeset(text: str, script: str, style: Type) -> Design | None:
    """One mark, tight round its ink. None if the face lacks a character."""
    if not (placed := _place(text, style)):
        return None
    sheet, baseline = _paste(placed)
    if style.embolden:
        sheet = cv2.dilate(sheet, np.ones((style.embolden + 1,) * 2, np.uint8))
    if style.brush:
        sheet = _brushed(Random(style.brush), sheet)
    if style.hollow:
        rim = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * style.hollow + 1,) * 2)
        sheet = cv2.subtract(cv2.dilate(sheet, rim), sheet)
    if style.shear:
        lean = round(style.shear * len(sheet))
        shear = np.array([[1, -style.shear, lean], [0, 1, 0]])
        sheet = cv2.warpAffine(sheet, shear, (sheet.shape[1] + lean, len(sheet)))
    x, y, width, height = cv2.boundingRect(sheet)
    scale = style.size / EM
    box = width * scale * style.stretch, height * scale
    mark = Mark(sheet[y : y + height, x : x + width], 0, 0, *box, script, text)
    return Design((mark,), *box, (baseline - y) * scale)


def aside_in_column(character: str) -> int:
    """Pixels by which a small kana, or a stop, stands right of a column's middle."""
    return EM // 8 if character in SMALL_KANA else EM // 3 * (character in "、。")


def _place(text: str, style: Type) -> list[tuple[np.ndarray, int, int]]:
    """Each glyph's ink, left and top. Empty if the face lacks one."""
    if style.shaped:
        whole = shaped(style.face, text)
        return [(whole.ink, whole.left, whole.top)] if whole else []
    placed, pen, hand = [], 0.0, Random(style.hand)
    for character in text:
        if character == " ":
            pen += style.space * EM
            continue
        if (drawn := glyph(style.face, character)) is None:
            return []
        drawn = _by_hand(hand, drawn) if style.hand else drawn
        if style.vertical:
            ink = np.rot90(drawn.ink, -(character in TURNED_IN_COLUMNS))
            height, width = ink.shape
            cell = max(height, 0.65 * EM)  # A flat character keeps its room.
            placed.append((ink, -width // 2 + aside_in_column(character), round(pen + (cell - height) / 2)))
            pen += cell + style.tracking * EM
        else:
            placed.append((drawn.ink, round(pen) + drawn.left, drawn.top))
            pen += drawn.advance + style.tracking * EM + style.embolden + style.hollow
    return placed


def _by_hand(rng: Random, drawn: Glyph) -> Glyph:
    scale, pad = rng.uniform(0.75, 1.15), EM // 4
    ink = cv2.copyMakeBorder(drawn.ink, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
    turn = cv2.getRotationMatrix2D((ink.shape[1] / 2, len(ink) / 2), rng.uniform(-5, 9), scale)
    ink = cv2.warpAffine(ink, turn, ink.shape[::-1])
    x, y, width, height = cv2.boundingRect(ink)
    top = drawn.top + y - pad + round(rng.uniform(-0.07, 0.07) * EM)
    ink = ink[y : y + height, x : x + width]
    return Glyph(ink, round(scale * drawn.left), top, scale * drawn.advance)


def _brushed(rng: Random, sheet: np.ndarray) -> np.ndarray:
    """Strokes that wander, swell and fray, whatever the face."""
    height, width = sheet.shape

    def noise(grain: int) -> np.ndarray:
        """From -1 to 1, changing over `grain` pixels."""
        return clouds(rng, width, height, 2 + width // grain, 2 + height // grain) / np.float32(128) - 1

    rows, columns = np.indices(sheet.shape, np.float32)
    wander = rng.uniform(1, 3)  # pixels
    sheet = cv2.remap(
        sheet, columns + wander * noise(EM // 3), rows + wander * noise(EM // 3), cv2.INTER_LINEAR
    )
    # The lower the level at which a blurred stroke is cut, the wider it comes out.
    level = 85 + 55 * noise(EM // 4) + rng.uniform(0, 25) * noise(2)
    swollen = np.clip(128 + 4 * (cv2.GaussianBlur(sheet, (0, 0), 2) - level.clip(32)), 0, 255).astype(
        np.uint8
    )
    return np.maximum(swollen, cv2.erode(sheet, np.ones((2, 2), np.uint8)))  # Hairlines must not vanish.


def _paste(placed: list[tuple[np.ndarray, int, int]]) -> tuple[np.ndarray, int]:
    """The glyphs on one sheet with a margin, and the row at which their y is zero."""
    left, top = min(x for _, x, _ in placed) - MARGIN, min(y for _, _, y in placed) - MARGIN
    right = max(x + ink.shape[1] for ink, x, _ in placed) + MARGIN
    bottom = max(y + ink.shape[0] for ink, _, y in placed) + MARGIN
    sheet = np.zeros((bottom - top, right - left), np.uint8)
    for ink, x, y in placed:
        window = sheet[y - top : y - top + ink.shape[0], x - left : x - left + ink.shape[1]]
        np.maximum(window, ink, out=window)
    return sheet, -top
