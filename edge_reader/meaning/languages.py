"""Tells Korean, Japanese and Chinese apart. Han characters alone often do not say which they are."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .glossary import HAN, Gloss

HANGUL = re.compile(r"[가-힣ㄱ-ㅣ]")
KANA = re.compile(r"[ぁ-ゖァ-ヺ]")
# In EUC-JP, the kanji of everyday use (JIS level 1) come before this byte.
RARE_KANJI = b"\xd0"


def shown_by(text: str) -> str | None:
    """The language that a text's own letters prove: `ko`, `ja`, `zh` or None."""
    if HANGUL.search(text):
        return "ko"
    if KANA.search(text):
        return "ja"
    found = set()
    for letter in HAN.findall(text):
        is_chinese = bool(letter.encode("gb2312", "ignore") or letter.encode("big5", "ignore"))
        is_japanese = bool(letter.encode("cp932", "ignore") or letter.encode("shift_jis_2004", "ignore"))
        if letter == "々" or (is_japanese and not is_chinese):
            found.add("ja")
        elif is_chinese and not is_japanese:
            found.add("zh")
    return found.pop() if len(found) == 1 else None


def han_language_among(texts: Iterable[str]) -> str | None:
    """The language of the Han beside these texts. Where both show it is Japanese, lest kanji get pinyin."""
    shown = set(map(shown_by, texts))
    return next((language for language in ("ja", "zh") if language in shown), None)


def guess_language(text: str, gloss: Gloss | None, nearby: str | None) -> str | None:
    """The language of Han characters that could be either, from the lists and from their neighbours.

    Many a Chinese word is also a Japanese one that the lists lack (酒店, a hotel or a wine shop), so the
    lists alone make a text Chinese only if it has a character that Japan seldom uses.
    """
    listed = {tag.partition("-")[0] for tag in gloss.written_in} if gloss else set()
    if listed == {"zh"} and nearby != "zh":
        codes = (letter.encode("euc_jp", "ignore") for letter in HAN.findall(text))
        return "zh" if nearby is None and any(not b"\xb0" < code < RARE_KANJI for code in codes) else None
    return nearby or ("ja" if listed == {"ja"} else None)
