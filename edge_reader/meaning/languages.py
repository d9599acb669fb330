"""Tells Korean, Japanese and Chinese apart. Han characters alone often do not say which they are."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .glossary import HAN, Gloss

HANGUL = re.compile(r"[가-힣ㄱ-ㅣ]")
KANA = re.compile(r"[ぁ-ゖァ-ヺ]")
# In EUC-JP, the kanji of everyday use (JIS level 1) come before this byte.
RARE_KANJI = b"\xd0"
CHARSETS = {"zh-Hans": "gb2312", "zh-Hant": "big5"}
FALSE_FRIENDS = re.compile("酒店|飯店|直行")
"""Chinese entries that in Japan mean a wine shop, a restaurant and non-stop."""


def shown_by(text: str) -> str | None:
    """The language that a text's own letters prove: `ko`, `ja`, `zh` or None."""
    if HANGUL.search(text):
        return "ko"
    if KANA.search(text):
        return "ja"
    found = set()
    for letter in HAN.findall(text):
        is_chinese = any(_fits(letter, form) for form in CHARSETS)
        is_japanese = bool(letter.encode("cp932", "ignore") or letter.encode("shift_jis_2004", "ignore"))
        if letter == "々" or (is_japanese and not is_chinese):
            found.add("ja")
        elif is_chinese and not is_japanese:
            found.add("zh")
    return found.pop() if len(found) == 1 else None


def han_language_among(texts: Iterable[str]) -> str | None:
    """What these texts show of the Han beside them: `ja`, `zh-Hans`, `zh-Hant` or None.

    Where both languages show it is Japanese, lest kanji get pinyin.
    """
    shown = {text: shown_by(text) for text in texts}
    if "ja" in shown.values():
        return "ja"
    if not (chinese := "".join(text for text, language in shown.items() if language == "zh")):
        return None
    return max(CHARSETS, key=lambda form: sum(_fits(letter, form) for letter in HAN.findall(chinese)))


def listed_in(gloss: Gloss | None) -> set[str]:
    """The languages in which the lists spell a text just so, with both forms of Chinese as `zh`."""
    return {tag.partition("-")[0] for tag in gloss.written_in} if gloss else set()


def guess_language(text: str, gloss: Gloss | None, nearby: str | None) -> str | None:
    """The language of Han characters that could be either, from the lists and from their neighbours.

    Many a Chinese word is also a Japanese one that the lists lack (酒店, a hotel or a wine shop), so the
    lists alone make a text Chinese only if it has a character that Japan seldom uses.
    """
    listed, letters = listed_in(gloss), HAN.findall(text)
    if nearby == "ja":
        return None if listed == {"zh"} else "ja"
    if nearby:
        # Japan's signs repeat themselves in Chinese: 改札口 above 检票口, and 新橋 above 新桥.
        is_alike = all(_fits(letter, nearby) for letter in letters)
        return "zh" if listed == {"zh"} or (is_alike and listed != {"ja"}) else None
    if listed == {"zh"}:
        codes = (letter.encode("euc_jp", "ignore") for letter in letters)
        return "zh" if any(not b"\xb0" < code < RARE_KANJI for code in codes) else None
    return "ja" if listed == {"ja"} else None


def _fits(letter: str, form: str) -> bool:
    return bool(letter.encode(CHARSETS[form], "ignore"))
