"""Finds, among the system's fonts, one that has the characters of a caption."""

from __future__ import annotations

import logging
from functools import cache, lru_cache

from PIL import ImageFont

# Pillow looks for these names in the font folders of Linux, macOS and Windows.
FILES = (
    "NotoSansCJK-Regular.ttc",
    "NotoSansCJK-VF.ttc",
    "wqy-microhei.ttc",
    "wqy-zenhei.ttc",
    "NanumGothic.ttf",
    "DroidSansFallbackFull.ttf",
    "Arial Unicode.ttf",
    "AppleSDGothicNeo.ttc",
    "Hiragino Sans GB.ttc",
    "malgun.ttf",
    "msyh.ttc",
    "DejaVuSans.ttf",
)
NO_CHARACTER = "\uffff"  # Every font draws its sign for a missing glyph here.

Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


@cache
def plain_font(size: int) -> Font:
    """Comes with Pillow, and covers ASCII."""
    return ImageFont.load_default(size)


@lru_cache(maxsize=4 * len(FILES))
def system_font(file: str, size: int) -> Font | None:
    try:
        return ImageFont.truetype(file, size)
    except OSError:
        return None


def font_for(text: str, size: int) -> Font | None:
    """The first font that can draw all of `text`, if any can."""
    for file in FILES:
        font = system_font(file, size)
        if font and covers(font, text):
            return font
    if text.isascii():
        return plain_font(size)
    warn_once()
    return None


def covers(font: Font, text: str) -> bool:
    missing = bytes(font.getmask(NO_CHARACTER))
    return all(bytes(font.getmask(character)) != missing for character in set(text) - {" "})


@cache
def warn_once() -> None:
    logging.getLogger(__name__).warning(
        "some text is left off the overlay for want of a font: sudo apt install fonts-noto-cjk"
    )
