"""Sets a string in type, as a row or as a column, and keeps where each character stands."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from .design import Design, Mark, Stencil, trimmed
from .fonts import EM, Face, Glyph, glyph, shaped
from .paint import WHITE, brush, clouds, disc

LEADER = "\t"
"""It is set as a run of dots or dashes, or as a rule, and is labelled as a space."""
TURNED_IN_COLUMNS = "ー-~()[]「」『』【】《》<>"
SMALL_KANA = "ぁぃぅぇぉっゃゅょァィゥェォッャュョ"
LONGEST_ARC = 5.5  # ems; a longer row is bent less, so that its ends drop no further
MARGIN = EM // 8  # pixels round a sheet, into which strokes may grow

# Other glyphs with which a character may be set. Its label stays the same.
FULL_WIDTH = dict(zip("(),:!?·~", "（），：！？・〜", strict=True))
WIDE_LETTERS = {chr(code): chr(code + 0xFEE0) for code in range(0x30, 0x7B) if chr(code).isalnum()}
HALF_WIDTH = {
    unicodedata.normalize("NFKC", chr(code) + mark): chr(code) + mark
    for code in range(0xFF66, 0xFF9E)
    for mark in ("", "ﾞ", "ﾟ")
}
BOLD_SYMBOLS = dict(zip("①②③④⑤⑥⑦⑧⑨⑩→←↔", "❶❷❸❹❺❻❼❽❾❿➡⬅⇔", strict=True))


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
    """Pixels of the glyph sheet added to each stroke's width. -1 thins the strokes."""
    vertical: bool = False
    shaped: bool = False
    """The text is set as a whole, so that nothing that concerns single characters applies."""
    hollow: int = 0
    """Pixels of the glyph sheet in the rim of hollow letters."""
    brush: int = 0
    """The seed of a brush's unsteadiness, or 0 for none."""
    hand: int = 0
    """The seed with which each character gets a size, a tilt and a place of its own, or 0 for none."""
    latin: Face | None = None
    """The face of Latin letters and digits, where it is another."""
    symbols: Face | None = None
    """The face of the arrows, circled numbers and other symbols that `face` lacks."""
    forms: Mapping[str, str] = field(default_factory=dict)
    kerned: bool = False
    """Square characters are spaced by their ink, as sign makers do, and not by their advance."""
    smaller: tuple[float, float, float] = (0, 0, 1)
    """From one share of the text to another, the characters are scaled by the third number."""
    arc: float = 0.0
    """Radians by which a row turns from its start to its end. It arches upwards where this is positive."""


def typeset(text: str, script: str, style: Type) -> Design | None:
    """One mark, tight round its ink. None if the faces lack a character.

    Its text is what a reader sees in this type, which may have capitals alone.
    """
    text = text.upper() if (style.latin or style.face).has_only_capitals else text
    placed, centres = _place(text, style)
    if not placed:
        return None
    sheet, origin = _paste(placed)
    sheet = _with_strokes(sheet, style)
    along, sag = np.array(centres) + origin[style.vertical], 0.0
    if style.shear:
        lean = round(style.shear * len(sheet))
        shear = np.array([[1, -style.shear, lean], [0, 1, 0]])
        sheet, along = cv2.warpAffine(sheet, shear, (sheet.shape[1] + lean, len(sheet))), along + lean / 2
    if style.arc and not style.vertical and sheet.shape[1] > 2 * len(sheet):
        sheet, along, sag = _arched(sheet, along, style.arc * min(LONGEST_ARC * EM / sheet.shape[1], 1))
    ink, x, y = trimmed(sheet)
    if not ink.size:
        return None
    height, width = ink.shape
    shares = (along - y) / height if style.vertical else (along - x) / width
    scale = style.size / EM
    box = width * scale * style.stretch, height * scale
    label = text.replace(LEADER, " ")
    mark = Mark(ink, 0, 0, *box, script, label, centres=tuple(shares.tolist()), sag=sag / height)
    return Design((mark,), *box, (origin[1] - y) * scale)


def _place(text: str, style: Type) -> tuple[list[Stencil], list[float]]:
    """The glyphs, and each character's centre along the line. Both are empty if a glyph is missing."""
    if style.shaped:
        whole = shaped(style.face, text)
        return [whole[:3]] if whole else [], []
    placed, centres, pen, hand = [], [], 0.0, Random(style.hand) if style.hand else None
    start, end, smaller = style.smaller
    for index, character in enumerate(text):
        if character == " ":
            centres.append(pen + (style.space - style.tracking) * EM / 2)
            pen += style.space * EM + max(style.tracking, 0) * 0.6 * EM
            continue
        if (drawn := _leader(Random(text)) if character == LEADER else _glyph(character, style)) is None:
            return [], []
        drawn = _scaled(drawn, smaller) if start <= index / len(text) < end else drawn
        ink, left, top, advance = _by_hand(hand, drawn) if hand else drawn
        if style.vertical:
            ink = np.rot90(ink, -(character in TURNED_IN_COLUMNS))
            advance = max(len(ink), (0.65 if style.kerned else 0.85) * EM)  # A flat character keeps its room.
            aside = EM // 8 if character in SMALL_KANA else EM // 3 * (character in "、。")
            placed.append((ink, aside - ink.shape[1] // 2, round(pen + (advance - len(ink)) / 2)))
            centres.append(pen + advance / 2)
        else:
            if style.kerned and advance > 0.9 * EM:
                left, advance = 3, ink.shape[1] + 8
            placed.append((ink, round(pen) + left, top))
            centres.append(pen + left + ink.shape[1] / 2)
        pen += advance + style.tracking * EM + max(style.embolden, 0) / 2 + style.hollow
    return placed, centres


def _glyph(character: str, style: Type) -> Glyph | None:
    form = style.forms.get(character, character)
    drawn = glyph(style.latin if style.latin and form < "\u2000" else style.face, form)
    if drawn or not style.symbols or character.isalpha() or character.isdecimal():
        return drawn or glyph(style.face, character)
    return glyph(style.symbols, form) or glyph(style.symbols, character)


def _leader(rng: Random) -> Glyph:
    """Dots or dashes, as from a dish to its price, or an upright rule between two fields."""
    if rng.random() < 0.2:
        rule = np.full((round(1.1 * EM), rng.randint(1, 4)), 255, np.uint8)
        return Glyph(rule, EM // 3, -EM * 9 // 10, 0.7 * EM)
    thickness, gap = rng.randint(2, 8), rng.randint(3, 14)
    dot = np.zeros((thickness, rng.choice((1, 1, 1, 3, 5)) * thickness + gap), np.uint8)
    dot[:, :-gap] = 255
    ink = np.tile(dot, max(round(rng.uniform(0.9, 3.5) * EM / dot.shape[1]), 3))[:, :-gap]
    left = rng.randint(3, EM // 4)
    return Glyph(ink, left, rng.choice((-thickness, -EM * 2 // 5)), ink.shape[1] + 2 * left)


def _scaled(drawn: Glyph, scale: float) -> Glyph:
    ink = cv2.resize(drawn.ink, [max(round(side * scale), 1) for side in drawn.ink.shape[::-1]])
    return Glyph(ink, round(drawn.left * scale), round(drawn.top * scale), drawn.advance * scale)


def _by_hand(rng: Random, drawn: Glyph) -> Glyph:
    scale, pad = rng.uniform(0.78, 1.15), EM // 4
    ink = cv2.copyMakeBorder(drawn.ink, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
    turn = cv2.getRotationMatrix2D((ink.shape[1] / 2, len(ink) / 2), rng.uniform(-6, 9), scale)
    ink, _, y = trimmed(cv2.warpAffine(ink, turn, ink.shape[::-1]))
    top = drawn.top + y - pad + round(rng.uniform(-0.08, 0.08) * EM)
    return Glyph(ink, round(scale * drawn.left), top, scale * drawn.advance)


def _paste(placed: list[Stencil]) -> tuple[np.ndarray, tuple[int, int]]:
    """The glyphs on one sheet with a margin, and where on it their x and y are zero."""
    left, top = min(x for _, x, _ in placed) - MARGIN, min(y for _, _, y in placed) - MARGIN
    right = max(x + ink.shape[1] for ink, x, _ in placed) + MARGIN
    bottom = max(y + ink.shape[0] for ink, _, y in placed) + MARGIN
    sheet = np.zeros((bottom - top, right - left), np.uint8)
    for ink, x, y in placed:
        brush(sheet, ink, x - left, y - top, WHITE)
    return sheet, (-left, -top)


def _with_strokes(sheet: np.ndarray, style: Type) -> np.ndarray:
    if style.embolden > 0:
        sheet = cv2.dilate(sheet, np.ones((style.embolden + 1,) * 2, np.uint8))
    elif style.embolden:  # Hairlines must not vanish.
        sheet = cv2.addWeighted(sheet, 0.35, cv2.erode(sheet, np.ones((2, 2), np.uint8)), 0.65, 0)
    if style.brush:
        sheet = _brushed(Random(style.brush), sheet)
    return cv2.subtract(cv2.dilate(sheet, disc(style.hollow)), sheet) if style.hollow else sheet


def _brushed(rng: Random, sheet: np.ndarray) -> np.ndarray:
    """Strokes that wander, swell and fray, whatever the face."""
    height, width = sheet.shape

    def noise(grain: int) -> np.ndarray:
        """From -1 to 1, changing over `grain` pixels."""
        return clouds(rng, width, height, 2 + width // grain, 2 + height // grain) / np.float32(128) - 1

    rows, columns = np.indices((height, width), np.float32, sparse=True)
    wander = rng.uniform(1, 3)  # pixels
    x, y = columns + wander * noise(EM // 3), rows + wander * noise(EM // 3)
    sheet = cv2.remap(sheet, x, y, cv2.INTER_LINEAR)
    # The lower the level at which a blurred stroke is cut, the wider it comes out.
    level = 100 + 55 * noise(EM // 4) + rng.uniform(0, 25) * noise(2)
    swollen = np.clip(128 + 4 * (cv2.GaussianBlur(sheet, (0, 0), 1.6) - level.clip(40)), 0, 255)
    return np.maximum(swollen.astype(np.uint8), cv2.erode(sheet, np.ones((2, 2), np.uint8)))


def _arched(sheet: np.ndarray, along: np.ndarray, arc: float) -> tuple[np.ndarray, np.ndarray, float]:
    """The sheet bent round a circle, the characters' new x, and how far its ends are below its middle."""
    height, width = sheet.shape
    radius, pad = width / arc, height // 3
    sag = radius * (1 - math.cos(arc / 2))
    rows, columns = np.indices((height + round(abs(sag)) + 2 * pad, width + 2 * pad), np.float32, sparse=True)
    # From the circle's centre, in radii.
    x, y = (columns - pad - width / 2) / radius, 1 - (rows - pad - height / 2 + min(sag, 0)) / radius
    source = width / 2 + radius * np.arctan2(x, y), height / 2 + radius * (1 - np.hypot(x, y))
    along = pad + width / 2 + radius * np.sin((along - width / 2) / radius)
    inked = radius * (1 - math.cos((width / 2 - MARGIN - EM / 3) / radius))
    return cv2.remap(sheet, *source, cv2.INTER_LINEAR), along, inked
