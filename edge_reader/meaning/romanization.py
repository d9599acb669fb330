"""How to say a text, in Latin letters. Each language's library is loaded when it is first needed."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from ..errors import SettingsError
from .glossary import HAN, Glossary
from .languages import HANGUL, KANA
from .lists import READING

MACRONS = str.maketrans("aiueo", "āīūēō")
# The library spells these as one types them: ティ would be "tei".
LOAN_SOUNDS = {
    "てぃ": "ti", "でぃ": "di", "とぅ": "tu", "どぅ": "du", "てゅ": "tyu", "でゅ": "dyu", "ふゅ": "fyu",
    "しぇ": "she", "じぇ": "je", "ちぇ": "che", "うぃ": "wi", "うぇ": "we", "うぉ": "wo", "いぇ": "ye",
    "つぁ": "tsa", "つぃ": "tsi", "つぇ": "tse", "つぉ": "tso", "くぁ": "kwa", "くぉ": "kwo", "ぐぁ": "gwa",
    "ぢゃ": "ja", "ぢゅ": "ju", "ぢょ": "jo", "を": " o ", "ゐ": "i", "ゑ": "e", "ゖ": "ga",
}  # fmt: skip
PUNCTUATION = str.maketrans({"、": ", ", "。": ". ", "・": " ", "「": "“", "」": "”", "〜": "~"})


@lru_cache(4096)
def romanize(text: str, language: str) -> str | None:
    """Revised Romanization for `ko`, pinyin with tone marks for `zh`, and Hepburn for `ja`.

    None where the reading is not known, as for kanji that the bundled glossary does not have.
    """
    systems = {"ko": _korean, "zh": _chinese, "ja": _japanese}
    if (system := systems.get(language.partition("-")[0])) is None:
        raise SettingsError(f"language is {language!r}; it must be one of {', '.join(systems)}")
    said = " ".join(system(unicodedata.normalize("NFKC", text)).translate(PUNCTUATION).split())
    return None if any(letters.search(said) for letters in (HAN, HANGUL, KANA)) else said


def _korean(text: str) -> str:
    import koroman

    def spell(word: re.Match[str]) -> str:
        # In nouns, which signs are made of, ㅎ keeps its h after ㄱ, ㄷ and ㅂ: Mukho. The library merges
        # them, which is right for verbs, where the syllable is 히 or 혀.
        letters = unicodedata.normalize("NFD", word[0])
        parts = re.split(r"(?<=[\u11a8\u11ae\u11b8])(?=\u1112(?![\u1175\u1167](?![\u11a8-\u11c2])))", letters)
        return "".join(koroman.romanize(unicodedata.normalize("NFC", part)) for part in parts)

    return re.sub(r"[가-힣]+", spell, text)


def _chinese(text: str) -> str:
    from pypinyin import Style, lazy_pinyin

    # The phrases that tell háng from xíng are listed in simplified characters only.
    return " ".join(lazy_pinyin(_simplifier()(text), Style.TONE))


@cache
def _simplifier() -> Callable[[str], str]:
    import opencc

    return opencc.OpenCC("t2s").convert


def _japanese(text: str) -> str:
    gloss = _glossary().explain(text)
    return hepburn(gloss.words.get(READING, text) if gloss and "ja" in gloss.written_in else text)


def hepburn(text: str) -> str:
    """Spell the kana in a text, with macrons on long vowels. All else is left as it is."""
    import jaconv

    def spell(word: re.Match[str]) -> str:
        kana = re.sub("ん(?=[あいうえおやゆよ])", "n'", jaconv.kata2hira(word[0]))
        kana = re.sub("|".join(LOAN_SOUNDS), lambda sound: LOAN_SOUNDS[sound[0]], kana)
        said = jaconv.kana2alphabet(re.sub("っ+", "っ", kana).strip("っ")).replace("cch", "tch")
        said = re.sub("o[ou]|(?<=[yjskghf])uu", lambda long: long[0][0].translate(MACRONS), said)
        return re.sub("([aiueo])[-ー]+", lambda long: long[1].translate(MACRONS), said)

    return re.sub(r"[ぁ-ゖァ-ヶ][ぁ-ゖァ-ヶー]*", spell, text)


_glossary = cache(Glossary)
