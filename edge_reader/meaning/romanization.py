"""How to say a text, in Latin letters. Each language's library is loaded when it is first needed."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from .dictionary import pinyin, simplified
from .kana import hepburn
from .lexicon import lexicon
from .parsing import REMEMBERED_TEXTS, Term
from .tokens import HAN, HANGUL, KANA

PUNCTUATION = str.maketrans({"、": ", ", "。": ". ", "・": " ", "「": "“", "」": "”", "〜": "~"})

# koroman follows two rules of speech that names do not. Both are undone by romanising the parts apart.
KEPT_H = re.compile(r"(?<=[\u11a8\u11ae\u11b8])(?=\u1112(?![\u1175\u1167](?![\u11a8-\u11c2])))")
"""In nouns ㅎ keeps its h after ㄱ, ㄷ and ㅂ: Mukho. Before a verb's 히 or 혀, they merge."""
BEFORE_Y = re.compile("([\u11a8\u11af])\u110b(?=[\u1163\u1164\u1167\u1168\u116d\u1172])")
"""ㄱ and ㄹ just carry over to a syllable that starts with y: 월요일 is woryoil."""
INITIALS = {"\u11a8": "\u1100", "\u11af": "\u1105"}
ADDS_N = re.compile("여울|역$|약$|잎")
"""At the start of these words an n is added all the same: 학여울 is Hangnyeoul."""
ADDRESS = re.compile(r"(?<=[가-힣]{2})[로면리]$")
"""The sounds before a road's 로 and a district's 면 or 리 do not change: Yulgok-ro."""
HAN_RUN = re.compile(f"{HAN.pattern}+")


@lru_cache(REMEMBERED_TEXTS)
def spoken(text: str, language: str, terms: tuple[Term, ...]) -> str | None:
    """A text's romanisation, or None if any of it cannot be read. `terms` are its words."""
    parts, reached = [], 0
    for term in terms:
        if language == "ja" or (language == "zh" and term.reading):
            parts += [_by_letters(text[reached : term.start], language) or " ", _word(term, language)]
            reached = term.start + len(term.text)
    rest = _by_letters(text[reached:], language)
    return _tidied(" ".join([*parts, rest]) if language == "zh" else "".join([*parts, rest]))


@lru_cache(REMEMBERED_TEXTS)
def spoken_word(term: Term, language: str) -> str | None:
    """None for a number or a Latin word too, which need none."""
    needs_none = term.text.isascii() or not any(map(str.isalpha, term.text))
    return None if needs_none else _tidied(_word(term, language))


def _word(term: Term, language: str) -> str:
    if language == "ja":
        return hepburn(term.reading or term.text.replace(" ", ""), term.text)
    if language == "zh" and term.reading:
        return term.reading
    return _by_letters(term.text, language)


def _by_letters(text: str, language: str) -> str:
    """Hangul and Chinese can be said without knowing the words."""
    text = unicodedata.normalize("NFKC", text)
    if language == "zh":
        return HAN_RUN.sub(_chinese, text)
    return re.sub("[가-힣]+", _korean, text) if language == "ko" else text


def _tidied(said: str) -> str | None:
    said = " ".join(unicodedata.normalize("NFKC", said).translate(PUNCTUATION).split())
    return None if any(letters.search(said) for letters in (HAN, HANGUL, KANA)) else said


def _korean(word: re.Match[str]) -> str:
    import koroman

    text = word[0]
    if ADDRESS.search(text) and _is_address(text):
        return f"{re.sub('.+', _korean, text[:-1])}-{koroman.romanize(text[-1])}"
    jamo = unicodedata.normalize("NFD", text)

    def carry_over(final: re.Match[str]) -> str:
        rest = unicodedata.normalize("NFC", jamo[final.start() + 1 :])
        return final[0] if ADDS_N.match(rest) else INITIALS[final[1]]

    parts = KEPT_H.split(BEFORE_Y.sub(carry_over, jamo))
    return "".join(koroman.romanize(unicodedata.normalize("NFC", part)) for part in parts)


def _is_address(text: str) -> bool:
    """Whether the last syllable follows a consonant, and ends no word that the lexicon has as a whole."""
    if (ord(text[-2]) - ord("가")) % 28 == 0:
        return False
    senses = (sense for start in range(len(text) - 1) for sense in lexicon("ko").senses_of(text[start:]))
    return all("-r" in (sense.gloss or "") for sense in senses)


def _chinese(run: re.Match[str]) -> str:
    return f" {' '.join(pinyin(run[0].translate(simplified())))} "
