"""All that we know about each script, in one table, and how to tell which script a text is in."""

from __future__ import annotations

import colorsys
import unicodedata
import zlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache


class Script(StrEnum):
    """A writing system. A model may know more than these: `Script("cyrillic")` names one of those."""

    LATIN = "latin"
    HANGUL = "hangul"
    HAN = "han"
    DIGIT = "digit"
    KANA = "kana"
    """A line with any kana. Han characters alone are HAN."""
    OTHER = "other"
    """Text in a script that the model does not read."""

    @classmethod
    def _missing_(cls, value: object) -> Script | None:
        if not (isinstance(value, str) and value.isidentifier() and value.islower()):
            return None
        script = str.__new__(cls, value)
        script._name_, script._value_ = value.upper(), value
        return script

    def __reduce_ex__(self, protocol: object) -> tuple[type[Script], tuple[str]]:
        """Python 3.11.2 pickles a member by its name, which fails for a script that is not listed above."""
        return Script, (self.value,)


@dataclass(frozen=True, slots=True)
class ScriptInfo:
    """One row of the table."""

    label: str
    """The script's name in a label file."""
    iso_15924: str
    colour: tuple[int, int, int] | None = None
    """Blue, green, red. Use `colour_of`, which has one for every script."""
    names: Mapping[str, str] = field(default_factory=dict)
    """What to call it in front of a reader of each of the kiosk page's languages."""
    sample: str = ""
    """One character that stands for the script."""
    font_packages: str = ""
    """Debian's packages of fonts that draw it."""
    square: bool = False
    """Its characters fill squares, so they are often stacked, spaced out or set alone."""
    fewest_characters: int = 20
    """A recogniser that knows fewer does not read the script. Every dictionary has a few strays."""
    unicode_words: tuple[str, ...] = ()
    """The Unicode names of its letters start with one of these words, or with the script's own name."""
    aliases: tuple[str, ...] = ()
    """Further names that label files use for it."""


_LATIN_FONTS = "fonts-liberation2 fonts-roboto-unhinted fonts-open-sans"

# The colours are from Okabe and Ito's palette, which colour-blind readers can tell apart.
SCRIPTS: dict[str, ScriptInfo] = {
    "latin": ScriptInfo(
        "Latin",
        "Latn",
        colour=(233, 180, 86),
        names={
            "en": "Latin",
            "ko": "로마자",
            "ja": "ラテン文字",
            "zh-Hans": "拉丁字母",
            "zh-Hant": "拉丁字母",
        },
        sample="A",
        font_packages=_LATIN_FONTS,
        aliases=("english",),
    ),
    "hangul": ScriptInfo(
        "Korean",
        "Hang",
        colour=(0, 159, 230),
        names={"en": "Hangul", "ko": "한글", "ja": "ハングル", "zh-Hans": "韩文", "zh-Hant": "韓文"},
        sample="가",
        font_packages="fonts-noto-cjk fonts-nanum fonts-nanum-extra fonts-woowa-bm fonts-baekmuk",
        square=True,
        fewest_characters=500,
    ),
    "han": ScriptInfo(
        "Chinese",
        "Hani",
        colour=(115, 158, 0),
        names={"en": "Chinese", "ko": "한자", "ja": "漢字", "zh-Hans": "汉字", "zh-Hant": "漢字"},
        sample="字",
        font_packages="fonts-noto-cjk fonts-wqy-microhei fonts-arphic-ukai fonts-arphic-uming "
        "fonts-lxgw-wenkai",
        square=True,
        fewest_characters=500,
        unicode_words=("cjk",),
    ),
    "digit": ScriptInfo(
        "Digit",
        "Zyyy",
        colour=(167, 121, 204),
        names={"en": "Digits", "ko": "숫자", "ja": "数字", "zh-Hans": "数字", "zh-Hant": "數字"},
        sample="#",
        font_packages=_LATIN_FONTS,
        fewest_characters=10,
        aliases=("digits",),
    ),
    "kana": ScriptInfo(
        "Japanese",
        "Jpan",
        colour=(0, 94, 213),
        names={"en": "Japanese", "ko": "일본어", "ja": "日本語", "zh-Hans": "日文", "zh-Hant": "日文"},
        sample="あ",
        font_packages="fonts-noto-cjk",
        square=True,
        unicode_words=("hiragana", "katakana"),
    ),
    "other": ScriptInfo(
        "Other",
        "Zzzz",
        colour=(190, 190, 190),
        names={
            "en": "Another script",
            "ko": "기타 문자",
            "ja": "その他の文字",
            "zh-Hans": "其他文字",
            "zh-Hant": "其他文字",
        },
        sample="?",
    ),
    "cyrillic": ScriptInfo("Cyrillic", "Cyrl", font_packages=_LATIN_FONTS),
    "greek": ScriptInfo("Greek", "Grek", font_packages="fonts-open-sans"),
    "arabic": ScriptInfo("Arabic", "Arab"),
    "hebrew": ScriptInfo("Hebrew", "Hebr"),
    "thai": ScriptInfo("Thai", "Thai"),
    "devanagari": ScriptInfo("Devanagari", "Deva", aliases=("hindi",)),
    "bengali": ScriptInfo("Bengali", "Beng", aliases=("bangla",)),
    "tamil": ScriptInfo("Tamil", "Taml"),
    "georgian": ScriptInfo("Georgian", "Geor"),
    "armenian": ScriptInfo("Armenian", "Armn"),
}

_BY_LABEL = {
    word.lower(): Script(name) for name, row in SCRIPTS.items() for word in (name, row.label, *row.aliases)
}
_BY_UNICODE_WORD = {
    word: Script(name) for name, row in SCRIPTS.items() for word in (name, *row.unicode_words)
}


def info_of(script: str) -> ScriptInfo:
    """The script's row. A script that only a user's model knows gets a plain one."""
    return SCRIPTS.get(script) or ScriptInfo(script.capitalize(), "Zzzz")


def colour_of(script: str) -> tuple[int, int, int]:
    """Blue, green, red. A script with no colour in the table gets a hue from its name."""
    if colour := info_of(script).colour:
        return colour
    red, green, blue = colorsys.hsv_to_rgb(zlib.crc32(script.encode()) % 360 / 360, 0.55, 1)
    return round(255 * blue), round(255 * green), round(255 * red)


def script_of_label(label: str) -> Script | None:
    """The script that a label file or a user means by `Korean`, `Japanese` or `latin`. None if unknown."""
    return _BY_LABEL.get(label.strip().lower())


@lru_cache(maxsize=1 << 14)
def script_of_character(character: str) -> Script | None:
    """None for punctuation, symbols and spaces, which every script uses, and OTHER for an unlisted letter."""
    plain = unicodedata.normalize("NFKC", character)[0]
    if plain in "々〇":  # Unicode files these two as a modifier and a number.
        return Script.HAN
    if plain.isdecimal():
        return Script.DIGIT
    if not plain.isalpha() or unicodedata.category(plain) == "Lm":
        return None
    return _BY_UNICODE_WORD.get(unicodedata.name(plain, "unnamed").split()[0].lower(), Script.OTHER)


def is_square(character: str) -> bool:
    """Whether it fills a square: Hangul, Han, kana, and the marks and full-width forms that go with them."""
    return unicodedata.east_asian_width(character) in ("W", "F")


def scripts_in(text: str) -> Counter[Script]:
    """How many characters of each script a text has. Beside any kana, Han characters count as kana."""
    counts = Counter(filter(None, map(script_of_character, unicodedata.normalize("NFC", text))))
    if Script.KANA in counts:
        counts[Script.KANA] += counts.pop(Script.HAN, 0)
    return counts


def script_of_text(text: str) -> Script | None:
    """The script of a line, or None if it has no letter or digit.

    A line with any kana is KANA, and it is DIGIT only if it has no letter. Among several other scripts, the
    one that takes up most of the line wins: a square character counts as two letters.
    """
    counts = scripts_in(text)
    if Script.KANA in counts:
        return Script.KANA
    widths = {script: count * (1 + info_of(script).square) for script, count in counts.items()}
    digits = Script.DIGIT if widths.pop(Script.DIGIT, 0) else None
    return max(widths, key=widths.__getitem__, default=digits)
