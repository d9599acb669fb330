"""The system's fonts, as fontconfig lists them, and their glyphs."""

from __future__ import annotations

import re
import shutil
import subprocess
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edge_reader.errors import EdgeReaderError

EM = 64
"""Pixels to the em at which every glyph is drawn, once, to be scaled later."""
LIGHT, BOLD = 55, 150
"""On fontconfig's scale of weights, where regular is 80."""
FAMILY_DISCOUNT = 0.6
"""A face is chosen less often by this power of its family's size, so that no large family fills the signs."""
TALLEST_LOWER_CASE = 0.86
"""The height of an o, over that of a d."""
NOT_FOR_TEXT = re.compile(
    r"Symbols|D050000L|Keyboard|Math|DSEG|Initials|Sousyo|Mono CJK|UnJamo|unifur"
    r"|Yetgul|YetHangul|Code|-ex|Sharp|Roadgeek.*(Arrows|Icons)|HK|MBE|Hei Mono|Kai Mono"
    r"|SC\d|SmallCaps|Garamond SC|oraeorae|OCR B"
)
KOREAN_MAKERS = re.compile(r"Un[A-Z]|Baekmuk|Nanum|Lexi")  # Their kana and Han are afterthoughts.


class FontError(EdgeReaderError):
    """No installed font can write a script."""


@dataclass(frozen=True)
class Glyph:
    ink: np.ndarray
    left: int
    top: int
    """Pixels from the pen, which is on the baseline. Up is negative."""
    advance: float


@dataclass(frozen=True, eq=False)
class Face:
    path: str
    index: int
    family: str
    weight: float
    slanted: bool
    charset: str

    @cached_property
    def font(self) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self.path, EM, self.index, layout_engine=ImageFont.Layout.BASIC)

    @cached_property
    def shaping_font(self) -> ImageFont.FreeTypeFont:
        """With Raqm, where Pillow has it."""
        return ImageFont.truetype(self.path, EM, self.index)

    @cached_property
    def _range_edges(self) -> np.ndarray:
        ranges = (part.split("-") for part in self.charset.split())
        return np.array([(int(ends[0], 16), int(ends[-1], 16) + 1) for ends in ranges]).ravel()

    @cached_property
    def has_only_capitals(self) -> bool:
        """Whether it draws lower case as capitals, large or small."""
        short, tall = glyph(self, "o"), glyph(self, "d")
        return bool(short and tall and len(short.ink) > TALLEST_LOWER_CASE * len(tall.ink))

    def covers(self, character: str) -> bool:
        return bisect_right(self._range_edges, ord(character)) % 2 == 1


@lru_cache(maxsize=700_000)
def glyph(face: Face, character: str) -> Glyph | None:
    """None if the font lacks the character or, as some do, maps it to a blank."""
    if not face.covers(character):
        return None
    return _drawn(character, face.font)


def shaped(face: Face, text: str) -> Glyph | None:
    """A whole text as one glyph: joined, reordered and with its marks in place, as Arabic must be."""
    return _drawn(text, face.shaping_font) if all(map(face.covers, text.replace(" ", ""))) else None


def _drawn(text: str, font: ImageFont.FreeTypeFont) -> Glyph | None:
    pen_x, pen_y = EM // 2, EM * 3 // 2
    advance = font.getlength(text)
    sheet = Image.new("L", (round(advance) + 2 * EM, 5 * EM // 2))
    ImageDraw.Draw(sheet).text((pen_x, pen_y), text, 255, font, anchor="ls")
    pixels = np.asarray(sheet)
    x, y, width, height = cv2.boundingRect(pixels)
    if width == 0:
        return None
    return Glyph(pixels[y : y + height, x : x + width].copy(), x - pen_x, y - pen_y, advance)


@cache
def find_faces(pattern: str) -> dict[Face, float]:
    """The faces that match a fontconfig pattern, each with how often it should be chosen."""
    if shutil.which("fc-list") is None:
        raise FontError("fonts are found with fc-list, which is missing: apt install fontconfig")
    fields = r"%{file}\t%{index}\t%{family[0]}\t%{weight}\t%{slant}\t%{charset}\n"
    command = ["fc-list", "--format", fields, f"{pattern}:outline=true:color=false:variable=false"]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = (row.split("\t") for row in sorted(set(listing.splitlines())))
    faces = [
        Face(path, int(index), family, float(weight), slant != "0", charset)
        for path, index, family, weight, slant, charset in rows
    ]
    # The faces of one file are regional forms of one design, so together they count once.
    in_file, in_family = Counter(face.path for face in faces), Counter(face.family for face in faces)
    return {
        face: _popularity(face) / in_file[face.path] / in_family[face.family] ** FAMILY_DISCOUNT
        for face in faces
    }


def _popularity(face: Face) -> float:
    """Sign makers favour bold, upright gothic type."""
    by_weight = 0.3 if face.weight <= LIGHT else 1.6 if face.weight >= BOLD else 1.0
    gothic = any(word in face.family for word in ("Sans", "Gothic", "Hei"))
    return by_weight * (0.3 if face.slanted else 1.0) * (1.7 if gothic else 1.0)
