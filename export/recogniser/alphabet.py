"""The characters that a recogniser reads, and which language writes each."""

from __future__ import annotations

import re
import string
import unicodedata

from edge_reader.reading.recogniser import UNKNOWN
from edge_reader.scripts import Script, script_of_character

from ..synth.phrases import ARROWS, CIRCLED
from ..synth.scripts import HANZI, HIRAGANA, KANJI, KATAKANA, SYLLABLES, TRADITIONAL_HANZI

SCRIPTS = Script.LATIN, Script.DIGIT, Script.HANGUL, Script.HAN, Script.KANA
PUNCTUATION = " !\"#$%&'()*+,-./:;<=>?@[]_~°·×€£¥₩、。「」『』【】《》〒※"
EUROPEAN = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýāēīōūăąćčďęěğłńňőœřśşšťůűźżž"
VIETNAMESE = "đơưĩũ" + "".join(map(chr, range(0x1EA1, 0x1EFA, 2)))
ACCENTED = EUROPEAN + VIETNAMESE + (EUROPEAN + VIETNAMESE).upper() + "ß"
# Written Cantonese, and the dishes and places of Hong Kong and Taiwan. The list is model-written.
CANTONESE = (
    "冇佢哋嘅咗喺嚟啲嘢嗰唔咁噉咩嘞喎啱嘥攞搵揾睇瞓諗攰冧氹冚嬲孭揸撳掂嚿喐嘭嚫嗮啩嘜咪啫喇囉啦噃吖嗱餸焗煲"
    "腩滷鹵糭粿粄蚵魩鯪鱲鮋鱸䱽鰂蠔蜆蟶魷腸膶脷肶髀餅撻菠焯灼燜炆燴煀㷛揼埗氹磡涌邨滘鱟砵啤鮓舖咭軚𨋢"
    "焿羹爌焢嗲芫荽蕹苋莧椏埕廍塭硘礐粩糍麵麪綫裏衞着峯羣牀"
)
# Syllables beyond KS X 1001 that loanwords, dialect and the names of shops use.
RARER_SYLLABLES = (
    "똠똔똥쌰쎼쓔쬬뢔쨰쳬컈펲햏뷁븨믜킈틔긔듸싀샾숖웤웍갘뎊돜떄랲맠붴뾲셒쏀잌젘챦캪쿀킼텦틐팤퐈퓽픠핳헿홥훃힠"
)

HANGUL_RANGE, HAN_RANGE = range(0xAC00, 0xD7A4), range(0x4E00, 0x9FA6)
ENCODINGS = {"ja": "shift_jis", "zh-Hans": "gb2312", "zh-Hant": "big5"}
SAME_MARK = str.maketrans("・•‧–—−‘’“”〜", "···---''\"\"~")


def _open_syllables() -> str:
    """Every syllable with no final consonant, and those of the plainer vowels with the commonest finals."""
    vowels, finals = (0, 1, 2, 4, 5, 6, 8, 9, 12, 13, 14, 17, 18, 20), (1, 4, 8, 16, 21)
    return "".join(
        chr(code)
        for number, code in enumerate(HANGUL_RANGE)
        if number % 28 == 0 or (number // 28 % 21 in vowels and number % 28 in finals)
    )


EVERYDAY = "".join(
    dict.fromkeys(
        (PUNCTUATION + UNKNOWN + ARROWS + CIRCLED + string.digits + string.ascii_letters + ACCENTED)
        + (HIRAGANA + KATAKANA + SYLLABLES + _open_syllables() + RARER_SYLLABLES)
        + (HANZI + KANJI + "々〇" + TRADITIONAL_HANZI + CANTONESE)
    )
)
"""Training adds the further Han and Hangul that its word lists use."""


def as_read(text: str) -> str:
    """Text as the recogniser writes it. Marks that look alike, and full-width forms, are one character."""
    plain = re.sub(f"[^{CIRCLED}]+", lambda part: unicodedata.normalize("NFKC", part[0]), text)
    return plain.translate(SAME_MARK)


def is_foreign(character: str) -> bool:
    """Whether it is a letter of a script that the recogniser only tells apart, and does not read."""
    return script_of_character(character) not in (None, *SCRIPTS)


def languages_of(character: str) -> tuple[str, ...]:
    """Those that write a letter. Han that no national standard holds counts as Chinese."""
    if ord(character) in HANGUL_RANGE:
        return ("ko",)
    if unicodedata.east_asian_width(character) != "W":
        return ("en",)
    if character in HIRAGANA + KATAKANA:
        return ("ja",)
    languages = tuple(language for language, code in ENCODINGS.items() if character.encode(code, "ignore"))
    return languages or ("zh-Hans", "zh-Hant")


def language_of(text: str) -> str:
    """The language that writes most of a text's square characters, or `en` if it has none."""
    votes = [language for c in text if c.isalpha() for language in languages_of(c) if language != "en"]
    return max(("zh-Hant", "zh-Hans", "ja", "ko"), key=votes.count) if votes else "en"
