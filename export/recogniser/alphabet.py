"""The characters that the bundled recogniser reads."""

from __future__ import annotations

import string
import unicodedata

from ..synth.words import encoded_alphabet

PUNCTUATION = " !\"#$%&'()*+,-./:;<=>?@[]_~°·×€£¥₩、。「」『』【】《》〒※"
ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýāēīōūăąćčďęěğłńňőœřśşšťůűźżž"
LATIN = string.ascii_letters + ACCENTED + ACCENTED.upper() + "ß"
HIRAGANA = encoded_alphabet("euc-jp", 0xA4, 0xA4)
KATAKANA = encoded_alphabet("euc-jp", 0xA5, 0xA5) + "ー"
HANGUL = encoded_alphabet("euc-kr", 0xB0, 0xC8)
# The first, everyday level of each national standard.
SIMPLIFIED = encoded_alphabet("gb2312", 0xB0, 0xD7)
KANJI = encoded_alphabet("euc-jp", 0xB0, 0xCF) + "々"
TRADITIONAL = "".join(
    bytes((row, cell)).decode("big5")
    for row in range(0xA4, 0xC7)
    for cell in (*range(0x40, 0x7F), *range(0xA1, 0xFF))
    if (row, cell) <= (0xC6, 0x7E)
)
EVERYDAY = (
    PUNCTUATION + string.digits + LATIN + HIRAGANA + KATAKANA + HANGUL + SIMPLIFIED + KANJI + TRADITIONAL
)

SAME_MARK = str.maketrans("・•‧–—−‘’“”〜", "···---''\"\"~")


def fold(text: str) -> str:
    """Text as the recogniser writes it. Marks that look alike, and full-width forms, are one character."""
    return unicodedata.normalize("NFKC", text).translate(SAME_MARK)
