"""The stems to which Korean and Japanese verbs and adjectives join their endings.

A verb's class is not known, so it gets the stems of every class that it could be in. The dictionaries' build
runs this file on its own, so it imports nothing of the package.
"""

from __future__ import annotations

import re
import unicodedata
from functools import cache

JAPANESE_TAILS = {
    "う": ("わ", "い", "っ", "え"),
    "く": ("か", "き", "い", "っ", "け"),
    "ぐ": ("が", "ぎ", "い", "げ"),
    "す": ("さ", "し", "せ"),
    "つ": ("た", "ち", "っ", "て"),
    "ぬ": ("な", "に", "ん", "ね"),
    "ぶ": ("ば", "び", "ん", "べ"),
    "む": ("ま", "み", "ん", "め"),
    "る": ("", "ら", "り", "っ", "れ"),
    "い": ("く", "かっ"),
}
"""What the last kana of the dictionary form may turn into."""

# These rules are written in jamo, the letters of which a Hangul syllable is made.
FINALS = "\u11ab\u11af\u11b8"  # ㄴ, ㄹ and ㅂ: endings that sink into an open syllable, as in 합니다
PAST = "\u11bb"  # ㅆ
SOFTENINGS = (
    ("\u11af$", ""),  # 열다: 여세요
    ("\u11b8$", "\u110b\u116e"),  # 맵다: 매운
    ("\u11ae$", "\u11af"),  # 걷다: 걸어
)
CONTRACTIONS = (
    ("\u1112\u1161$", "\u1112\u1162"),  # 하다: 해
    ("\u1175$", "\u1167"),  # 버리다: 버려
    ("\u116e$", "\u116f"),  # 세우다: 세워
    ("\u1169$", "\u116a"),  # 보다: 봐
    ("\u116c$", "\u116b"),  # 되다: 돼
    ("(?<=[\u1161\u1169])\u1105\u1173$", "\u11af\u1105\u1161"),  # 고르다: 골라
    ("(?<=[\u1162-\u1175])\u1105\u1173$", "\u11af\u1105\u1165"),  # 누르다: 눌러
    ("\u1173$", "\u1165"),  # 끄다: 꺼
)


def stems_of(verb: str) -> list[str]:
    """The stems of a dictionary form, as 버리다 or 閉める. A spelling and its reading give theirs in step."""
    if verb.endswith("다"):
        # Only the last syllable changes, and before 르 the one that it follows.
        kept = max(len(verb) - 2 - verb.endswith("르다"), 0)
        return [verb[:kept] + stem for stem in _korean_stems(verb[kept:-1])]
    if verb.endswith("する"):
        return [verb[:-2] + "し", verb[:-2] + "さ"]
    return [verb[:-1] + tail for tail in JAPANESE_TAILS.get(verb[-1], ())]


@cache
def _korean_stems(stem: str) -> list[str]:
    plain = unicodedata.normalize("NFD", stem)
    stems = [plain, *_changed(plain, SOFTENINGS)]
    for each in [each for each in stems if "\u1161" <= each[-1] <= "\u1175"]:
        contracted = _changed(each, CONTRACTIONS) or [each]
        stems += [*(each + final for final in FINALS), *contracted, contracted[0] + PAST]
    return list(dict.fromkeys(unicodedata.normalize("NFC", each) for each in stems))


def _changed(jamo: str, rules: tuple[tuple[str, str], ...]) -> list[str]:
    """The outcome of the first rule that applies, or nothing."""
    return [re.sub(old, new, jamo) for old, new in rules if re.search(old, jamo)][:1]
