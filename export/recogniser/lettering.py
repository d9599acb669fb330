"""Sets a line's text in type, and keeps where each character stands."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from random import Random

import cv2
import numpy as np

from ..synth.chance import log_uniform
from ..synth.fonts import (
    BOLD,
    EM,
    FAMILY_DISCOUNT,
    KOREAN_MAKERS,
    LIGHT,
    NOT_FOR_TEXT,
    Face,
    FontError,
    Glyph,
    find_faces,
    glyph,
    shaped,
)
from ..synth.typeset import TURNED_IN_COLUMNS, aside_in_column
from ..synth.words import OTHER_SCRIPTS, OTHER_SHARES, OtherWords, looks_latin

SAMPLES = {"en": "Rag1", "ko": "한글", "ja": "あア駅", "zh-Hans": "车门饭", "zh-Hant": "臺灣醫"}
"""A font writes a language if it has these."""
REGIONS = {"en": "JP", "ko": "KR", "ja": "JP", "zh-Hans": "SC", "zh-Hant": "TC"}
PLAIN = re.compile(r"Sans|Gothic|Hei|Dotum|Gulim|Square|Roboto|M PLUS|Motoya|Headline|Graphic|DIN")
SYMBOLS = "←↑→↓↖↗↘↙⇐⇒⇦⇨➔➜▲▶▼◀●■◆★☆☎☏✆✈♥♠♣✔✚☞☺♨♿☕✂✉❖✿❄⚠☀♪⚫⬅⬆⬇"
FULL_WIDTH = str.maketrans("(),:!?·~", "（），：！？・〜")

Placed = tuple[np.ndarray, int, int]


@dataclass(frozen=True)
class Lettering:
    ink: np.ndarray
    """uint8, tight round the glyphs."""
    text: str = ""
    centres: tuple[float, ...] = ()
    """The x of each character of the text, spaces too."""

    @property
    def is_intricate(self) -> bool:
        """Han and Hangul need more pixels, and thinner strokes, than letters do."""
        return max(self.text, default="") >= "\u4e00"


@cache
def _faces(language: str) -> tuple[list[Face], list[float]]:
    """With cumulative weights. Each family counts about once, however many weights it has."""
    if language in SAMPLES:
        faces = [
            face
            for face in find_faces("")
            if not NOT_FOR_TEXT.search(f"{face.family} {face.path}")
            and ("CJK" not in face.family or face.family.endswith(REGIONS[language]))
            and all(map(face.covers, SAMPLES[language]))
            and (language in ("ko", "en") or not KOREAN_MAKERS.match(face.family))
            and glyph(face, SAMPLES[language][-1])
        ]
    elif language == "segments":
        faces = [face for face in find_faces("") if re.match("DSEG7 (Classic|Modern)", face.family)]
    else:
        faces = list(find_faces(f":lang={language}"))
    families = [face.family for face in faces]

    def popularity(face: Face) -> float:
        by_weight = 0.35 if face.weight <= LIGHT else 1.7 if face.weight >= BOLD else 1.0
        by_design = (2.2 if PLAIN.search(face.family) else 1) * (2 if "CJK" in face.family else 1)
        borrowed = 0.25 if language == "en" and (face.covers("あ") or face.covers("한")) else 1
        return (
            by_weight
            * by_design
            * borrowed
            * (0.3 if face.slanted else 1)
            / families.count(face.family) ** FAMILY_DISCOUNT
        )

    return faces, list(accumulate(map(popularity, faces)))


def choose_face(rng: Random, language: str) -> Face | None:
    faces, cumulative = _faces(language)
    return rng.choices(faces, cum_weights=cumulative)[0] if faces else None


def check_fonts(further: str) -> None:
    if missing := [language for language in SAMPLES if not _faces(language)[0]]:
        raise FontError(f"no installed font writes {', '.join(missing)}: apt install fonts-noto-cjk")
    faces = [face for language in SAMPLES for face in _faces(language)[0]]
    if undrawn := [c for c in further if not any(glyph(face, c) for face in faces)]:
        raise FontError(f"no installed font has {' '.join(undrawn)}")


@cache
def _symbols() -> list[np.ndarray]:
    faces = [face for face in find_faces("") if re.fullmatch("DejaVu Sans|Noto Sans Symbols2?", face.family)]
    drawn = [found.ink for face in faces for symbol in SYMBOLS if (found := glyph(face, symbol))]
    return [*drawn, cv2.circle(np.zeros((EM, EM), np.uint8), (EM // 2, EM // 2), EM // 2 - 1, 255, -1)]


def _scaled(drawn: Glyph, wide: float, high: float) -> Glyph:
    height, width = drawn.ink.shape
    ink = cv2.resize(drawn.ink, (max(round(width * wide), 1), max(round(height * high), 1)))
    return Glyph(ink, round(drawn.left * wide), round(drawn.top * high), drawn.advance * wide)


def set_row(rng: Random, text: str, language: str) -> Lettering | None:
    """None if the fonts that were drawn lack a character."""
    is_number = not text.strip("0123456789.:- ")
    face = (is_number and rng.random() < 0.33 and choose_face(rng, "segments")) or choose_face(rng, language)
    assert face
    latin = face if language == "en" or rng.random() < 0.5 else choose_face(rng, "en") or face
    if latin.has_only_capitals:
        text = text.upper()
    forms = text.translate(FULL_WIDTH) if language[:2] in ("zh", "ja") and rng.random() < 0.6 else text
    is_spread = rng.random() < 0.09 and len(text) < 8
    tracking = EM * (
        rng.uniform(0.2, 1.4)
        if is_spread
        else rng.choice((0, rng.uniform(-0.09, 0.04), rng.uniform(0, 0.18)))
    )
    space = EM * log_uniform(rng, 0.19, 0.5) + max(tracking, 0) * 0.6
    is_kerned = language != "en" and rng.random() < 0.3  # Sign makers set characters by their ink.
    unrest = rng.uniform(0.03, 0.18) if rng.random() < 0.17 else 0
    change_at, changed = rng.randrange(len(text)) if rng.random() < 0.14 else -1, rng.uniform(0.5, 0.9)
    is_small, changes_size = change_at > 0 and rng.random() < 0.4, change_at > 0

    placed: list[Placed] = []
    centres, pen = [], 0.0
    for index, (character, form) in enumerate(zip(text, forms, strict=True)):
        is_small ^= index == change_at and changes_size
        if character == " ":
            centres.append(pen + (space - tracking) / 2)
            pen += space
            if rng.random() < 0.04:  # A rule between two fields is no letter.
                placed.append(
                    (
                        np.full((round(1.15 * EM), rng.randint(1, 4)), 255, np.uint8),
                        round(pen),
                        -round(0.92 * EM),
                    )
                )
                pen += space
            continue
        drawn = glyph(latin if form < "\u2000" else face, form) or glyph(face, character)
        if drawn is None:
            return None
        if is_small or unrest:
            size = changed if is_small else 1
            drawn = _scaled(
                drawn, size * (1 + unrest * rng.uniform(-1, 1)), size * (1 + unrest * rng.uniform(-1, 1))
            )
        width, left, advance = drawn.ink.shape[1], drawn.left, drawn.advance
        if is_kerned and not character.isascii():
            left, advance = 3, width + 8
        placed.append((drawn.ink, round(pen) + left, drawn.top + round(unrest * EM * rng.uniform(-0.6, 0.6))))
        centres.append(pen + left + width / 2)
        pen += advance + (tracking if tracking > 0 or advance > 0.7 * EM else tracking / 2)
    if rng.random() < 0.05:
        symbol, gap = rng.choice(_symbols()), round(EM * rng.uniform(0.1, 0.5))
        x = rng.choice((round(pen) + gap, -gap - symbol.shape[1]))
        placed.append((symbol, x, round(-0.36 * EM - len(symbol) / 2)))
    return _paste(placed, text, centres)


def set_column(rng: Random, text: str, language: str) -> Lettering | None:
    """A column, lying with its top at the left."""
    face, gap = (
        choose_face(rng, language),
        EM * rng.choice((0.06, 0.1, rng.uniform(0, 0.3), rng.uniform(0, 0.9))),
    )
    assert face
    least_cell, squash = rng.choice((0.4, 0.85, 0.9)) * EM, rng.choice((1, rng.uniform(0.6, 1.15)))
    placed, centres, pen = [], [], 0.0
    for character in text:
        if (drawn := glyph(face, character)) is None:
            return None
        ink = _scaled(drawn, 1, squash).ink
        ink = ink if character in TURNED_IN_COLUMNS else np.rot90(ink)
        cell = max(ink.shape[1], least_cell * squash)
        aside = aside_in_column(character)
        placed.append((ink, round(pen + (cell - ink.shape[1]) / 2), -len(ink) // 2 - aside))
        centres.append(pen + cell / 2)
        pen += cell + gap
    return _paste(placed, text, centres)


def set_symbols(rng: Random) -> Lettering:
    """Pictograms, or a row of like shapes such as windows and railings."""
    placed, pen = [], 0
    block = np.full((EM, rng.randint(3, EM)), 255, np.uint8)
    are_blocks, gap = rng.random() < 0.3, rng.randint(4, EM // 2)
    for _ in range(rng.randint(5, 9) if are_blocks else rng.randint(1, 3)):
        ink = block if are_blocks else rng.choice(_symbols())
        placed.append((ink, pen, -len(ink) // 2))
        pen += ink.shape[1] + gap
    return _paste(placed, "", [])


def set_other_script(rng: Random) -> Lettering | None:
    """Made-up words in a script that is not read. They are shaped as a whole, as Arabic and Thai must be."""
    language = rng.choices(list(OTHER_SCRIPTS), OTHER_SHARES)[0]
    word = OtherWords(*OTHER_SCRIPTS[language])
    text = " ".join(word(rng) for _ in range(rng.choice((1, 1, 2))))
    if (face := choose_face(rng, language)) is None or looks_latin(text):
        return None
    drawn = shaped(face, rng.choice((str.upper, str.capitalize, str.title))(text))
    return Lettering(drawn.ink) if drawn else None


def _paste(placed: list[Placed], text: str, centres: list[float]) -> Lettering:
    left, top = min(x for _, x, _ in placed), min(y for _, _, y in placed)
    right, bottom = max(x + ink.shape[1] for ink, x, _ in placed), max(y + len(ink) for ink, _, y in placed)
    sheet = np.zeros((bottom - top, right - left), np.uint8)
    for ink, x, y in placed:
        window = sheet[y - top : y - top + len(ink), x - left : x - left + ink.shape[1]]
        np.maximum(window, ink, out=window)
    return Lettering(sheet, text, tuple(x - left for x in centres))
