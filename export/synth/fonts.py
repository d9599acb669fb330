"""The system's fonts, as fontconfig lists them: their glyphs, and how often each is chosen."""

from __future__ import annotations

import re
import shutil
import subprocess
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edge_reader.errors import EdgeReaderError

from .chance import Urn
from .design import trimmed

EM = 64
"""Pixels to the em at which every glyph is drawn, once, to be scaled later."""
LIGHT, BOLD = 55, 150
"""On fontconfig's scale of weights, where regular is 80."""
FAMILY_DISCOUNT = 0.7
"""A face is chosen less often by this power of its family's size, so that no large family fills the signs."""
TALLEST_LOWER_CASE = 0.86
"""The height of an o, over that of a d."""
SAMPLES = {"en": "Rag1", "ko": "한글", "ja": "あア駅込", "zh-Hans": "车门饭", "zh-Hant": "臺灣醫"}
"""A face writes one of these languages if it has its sample. For any other, fontconfig says which do."""
REGIONS = {"ko": "KR", "zh-Hans": "SC", "zh-Hant": "TC"}
"""Noto CJK has a face for each region's forms. Other languages take Japan's."""
NOT_FOR_TEXT = re.compile(
    r"Symbols|D050000L|Keyboard|Math|DSEG|Initials|Sousyo|Mono CJK|UnJamo|unifur"
    r"|Yetgul|YetHangul|Code|-ex|Sharp|Roadgeek.*(Arrows|Icons)|HK|MBE|Hei Mono|Kai Mono"
    r"|SC\d|SmallCaps|Garamond SC|oraeorae|OCR B|YOz(?!Nb? )"
)
KOREAN_MAKERS = re.compile(r"Un[A-Z]|Baekmuk|Nanum|Lexi|Guseul")
"""Their kana and Han are afterthoughts, and one draws each Han character as its Hangul."""
GOTHIC = re.compile(r"Sans|Gothic|Hei|Dotum|Gulim|Square|Roboto|M PLUS|Motoya|Headline|Graphic|DIN")
BRUSHES = re.compile(r"Brush|Kouzan|Kai|Gungseo|Pen\b|Kaushan|Yuji|Dokdo|Potta|Ma Shan|Zhi Mang|Long Cang")
WEIGHT_NAME = re.compile(r" (Black|Bold|Light|Medium|Semibold|Thin)$")
SEGMENTS = re.compile(r"DSEG7 (Classic|Modern)")


class FontError(EdgeReaderError):
    """No installed font can write a script."""


class Glyph(NamedTuple):
    ink: np.ndarray
    left: int
    top: int
    """Pixels from the pen, which is on the baseline. Up is negative."""
    advance: float


class FontFile(NamedTuple):
    path: str
    face_index: int
    charset: str
    """Ranges of code points, as fontconfig prints them."""


@dataclass(frozen=True, eq=False)
class Face:
    files: tuple[FontFile, ...]
    """A web font is split into many files, each with some of the characters."""
    family: str
    weight: float
    slanted: bool

    @cached_property
    def _ranges(self) -> list[tuple[int, int, FontFile]]:
        spans = ((part.split("-"), file) for file in self.files for part in file.charset.split())
        return sorted((int(ends[0], 16), int(ends[-1], 16), file) for ends, file in spans)

    @cached_property
    def has_only_capitals(self) -> bool:
        """Whether it draws lower case as capitals, large or small."""
        short, tall = glyph(self, "o"), glyph(self, "d")
        return bool(short and tall and len(short.ink) > TALLEST_LOWER_CASE * len(tall.ink))

    def file_of(self, character: str) -> FontFile | None:
        at = bisect_right(self._ranges, ord(character), key=lambda span: span[0])
        return self._ranges[at - 1][2] if at and ord(character) <= self._ranges[at - 1][1] else None

    def covers(self, text: str) -> bool:
        return all(map(self.file_of, text))


@lru_cache(maxsize=700_000)
def glyph(face: Face, character: str) -> Glyph | None:
    """None if the font lacks the character or, as some do, maps it to a blank."""
    return shaped(face, character, ImageFont.Layout.BASIC)


def shaped(face: Face, text: str, engine: ImageFont.Layout | None = None) -> Glyph | None:
    """A whole text as one glyph: joined, reordered and with its marks in place, as Arabic must be."""
    if not ((file := face.file_of(text[0])) and face.covers(text.replace(" ", ""))):
        return None
    font, pen_x, pen_y = _font(file, engine), EM // 2, EM * 3 // 2
    advance = font.getlength(text)
    sheet = Image.new("L", (round(advance) + 2 * EM, 5 * EM // 2))
    ImageDraw.Draw(sheet).text((pen_x, pen_y), text, 255, font, anchor="ls")
    ink, x, y = trimmed(np.asarray(sheet))
    return Glyph(ink.copy(), x - pen_x, y - pen_y, advance) if ink.size else None


@cache
def _font(file: FontFile, engine: ImageFont.Layout | None) -> ImageFont.FreeTypeFont:
    """With no engine named, Pillow takes Raqm where it has that."""
    return ImageFont.truetype(file.path, EM, file.face_index, layout_engine=engine)


@cache
def find_faces(pattern: str = "") -> tuple[Face, ...]:
    """The faces that match a fontconfig pattern."""
    if shutil.which("fc-list") is None:
        raise FontError("fonts are found with fc-list, which is missing: apt install fontconfig")
    fields = r"%{file}\t%{index}\t%{family[0]}\t%{weight}\t%{slant}\t%{charset}\n"
    command = ["fc-list", "--format", fields, f"{pattern}:outline=true:color=false:variable=false"]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    files = defaultdict(list)
    for row in sorted(set(listing.splitlines())):
        path, index, family, weight, slant, charset = row.split("\t")
        home = Path(path).parent if path.endswith(".woff2") else path
        face = home, index, WEIGHT_NAME.sub("", family), float(weight), slant != "0"
        files[face].append(FontFile(path, int(index), charset))
    return tuple(Face(tuple(own), *key[2:]) for key, own in files.items())


@cache
def faces_for(language: str, families: re.Pattern[str] | None = None) -> Urn[Face]:
    """The faces that write a language, each as likely as it is on signs. `families` picks from all fonts."""
    sample, region = SAMPLES.get(language, ""), REGIONS.get(language, "JP")
    faces = [
        face
        for face in find_faces("" if sample or families else f":lang={language}")
        if (families.search(face.family) if families else _is_for_text(face))
        and ("CJK" not in face.family or face.family.endswith(region))
        and (language in ("ko", "en") or not KOREAN_MAKERS.match(face.family))
        and face.covers(sample)
        and (not sample or glyph(face, sample[-1]))
    ]
    sizes = Counter(face.family for face in faces)
    return Urn({face: _popularity(face, language) / sizes[face.family] ** FAMILY_DISCOUNT for face in faces})


def _is_for_text(face: Face) -> bool:
    return not NOT_FOR_TEXT.search(f"{face.family} {Path(face.files[0].path).stem[:24]}")


def _popularity(face: Face, language: str) -> float:
    """Sign makers favour bold, upright gothic type."""
    by_weight = 0.35 if face.weight <= LIGHT else 1.7 if face.weight >= BOLD else 1.0
    by_design = (2.2 if GOTHIC.search(face.family) else 1) * (3 if "CJK" in face.family else 1)
    is_borrowed = language == "en" and any(map(face.covers, "あ한车"))
    return by_weight * by_design * (0.25 if is_borrowed else 1) * (0.3 if face.slanted else 1)
