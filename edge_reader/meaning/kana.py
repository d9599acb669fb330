"""Spells kana in Hepburn, and in the other kana."""

from __future__ import annotations

import re

KANA_WORD = re.compile(r"[ぁ-ゖァ-ヶ][ぁ-ゖァ-ヶー]*")
MACRONS = str.maketrans("aiueo", "āīūēō")
# The library spells these as one types them: ティ would be "tei".
LOAN_SOUNDS = {
    "てぃ": "ti", "でぃ": "di", "とぅ": "tu", "どぅ": "du", "てゅ": "tyu", "でゅ": "dyu", "ふゅ": "fyu",
    "しぇ": "she", "じぇ": "je", "ちぇ": "che", "うぃ": "wi", "うぇ": "we", "うぉ": "wo", "いぇ": "ye",
    "つぁ": "tsa", "つぃ": "tsi", "つぇ": "tse", "つぉ": "tso", "くぁ": "kwa", "くぉ": "kwo", "ぐぁ": "gwa",
    "ぢゃ": "ja", "ぢゅ": "ju", "ぢょ": "jo", "を": " o ", "ゐ": "i", "ゑ": "e", "ゖ": "ga",
}  # fmt: skip
# An う that starts a word is no long vowel: Marunouchi. In kana, such a word shows by the の before it.
AFTER_NO = re.compile("(?<=.の)(?=う(?:ち(?![ゃゅょ])|え(?!き)|ら|み))")
STARTING_WITH_U = {
    "内": "うち",
    "上": "うえ",
    "浦": "うら",
    "海": "うみ",
    "売": "うり",
    "牛": "うし",
    "馬": "うま",
}
BREAK = "\0"
TO_KATAKANA = {code: code + 0x60 for code in range(ord("ぁ"), ord("ゖ") + 1)}
TO_HIRAGANA = {katakana: hiragana for hiragana, katakana in TO_KATAKANA.items()}
LONG_U = re.compile("(?<=[オコゴソゾトドノホボポモヨョロユュ])ウ")


def kana_spellings(reading: str) -> set[str]:
    """A word in hiragana and in katakana, where a long vowel may be a stroke."""
    katakana = reading.replace(" ", "").translate(TO_KATAKANA)
    return {katakana.translate(TO_HIRAGANA), katakana, LONG_U.sub("ー", katakana)}


def hepburn(text: str, spelling: str = "") -> str:
    """Spell the kana in a text, with macrons on long vowels. All else is left as it is.

    Args:
        spelling: The same text in kanji, if it has any. They show where its words start.
    """
    for kanji in STARTING_WITH_U.keys() & set(spelling[1:]):
        text = text.replace(STARTING_WITH_U[kanji], BREAK + STARTING_WITH_U[kanji])
    return KANA_WORD.sub(_spell, AFTER_NO.sub(BREAK, text)).replace("n\0", "n'").replace(BREAK, "")


def _spell(word: re.Match[str]) -> str:
    import jaconv

    kana = re.sub("ん(?=[あいうえおやゆよ])", "n'", word[0].translate(TO_HIRAGANA))
    kana = re.sub("|".join(LOAN_SOUNDS), lambda sound: LOAN_SOUNDS[sound[0]], kana)
    said = jaconv.kana2alphabet(re.sub("っ+", "っ", kana).strip("っ")).replace("cch", "tch")
    said = re.sub("o[ou]|(?<=[yjskghf])uu", lambda long: long[0][0].translate(MACRONS), said)
    return re.sub("([aiueo])[-ー]+", lambda long: long[1].translate(MACRONS), said)
