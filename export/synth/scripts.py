"""The words and the punctuation with which each script and language is written on drawn signs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from edge_reader.scripts import info_of

from .chance import Urn
from .fonts import SEGMENTS
from .words import MadeUp, Numbers, WordList, WordSource, encoded_alphabet


@dataclass(frozen=True, eq=False)
class Writing:
    script: str
    """Its row in `edge_reader.scripts` has its fonts' packages, and whether it is square."""
    words: Mapping[WordSource, float]
    """Each source of words, with its weight."""
    language: str = "en"
    """The tag by which its fonts are chosen."""
    spaced: float = 1.0
    """The share of lines that have spaces between their words."""
    punctuation: tuple[str, ...] = ()
    """Forms into which a word is sometimes put."""
    endings: tuple[str, ...] = ()
    """Particles, which often follow a word."""
    counters: tuple[str, ...] = ()
    """Units, which often follow a number."""
    share: float = 1.0
    """How often it is chosen where a layout leaves the choice open."""
    families: re.Pattern[str] | None = None
    """The only font families that will do."""
    shaped: bool = False
    """Its letters join, carry marks or run leftwards, so they cannot be set one by one."""
    variants: Mapping[Writing, float] = field(default_factory=dict)
    """Further ways to write the script. Each weight is against 1 for this way, if it has any words."""

    @property
    def font_packages(self) -> str:
        return info_of(self.script).font_packages or "fonts-noto-core"

    @property
    def square(self) -> bool:
        return info_of(self.script).square

    @cached_property
    def sources(self) -> Urn[WordSource]:
        """Those of `words` that this machine has."""
        missing = [each for each in self.words if isinstance(each, WordList) and not each.is_installed()]
        return Urn({source: weight for source, weight in self.words.items() if source not in missing})


def _each(listed: str) -> tuple[str, ...]:
    return tuple(listed.split())


def _dictionary(name: str, package: str, pattern: str = r"^(?=.*[^\x00-\x7f])(\w{2,10})$") -> WordList:
    """By default, its words with an accent."""
    return WordList(Path("/usr/share/dict", name), package, pattern)


def _hunspell(locale: str, word: str, encoding: str = "utf-8") -> WordList:
    path = Path(f"/usr/share/hunspell/{locale}.dic")
    return WordList(path, f"hunspell-{locale[:2]}", rf"^({word})(?:/|$)", encoding)


def _ipadic(name: str, pattern: str) -> WordList:
    return WordList(Path("/usr/share/mecab/dic/ipadic", name), "mecab-ipadic", pattern, "euc-jp")


_hanja = partial(WordList, Path("/usr/share/libhangul/hanja/hanja.txt"), "libhangul-data")
_jieba = partial(WordList, Path("/usr/lib/python3/dist-packages/jieba/dict.txt"), "python3-jieba")

# Each national standard's first level holds its everyday characters.
SYLLABLES = encoded_alphabet("euc-kr", 0xB0A1, 0xC8FE)
HANZI = encoded_alphabet("gb2312", 0xB0A1, 0xD7FE)
TRADITIONAL_HANZI = encoded_alphabet("big5", 0xA440, 0xC67E)
KANJI = encoded_alphabet("euc-jp", 0xB0A1, 0xCFFE)
HIRAGANA = encoded_alphabet("euc-jp", 0xA4A1, 0xA4FE)
KATAKANA = encoded_alphabet("euc-jp", 0xA5A1, 0xA5FE) + "ー"
# The dictionary has only words of Chinese origin. These syllables are common in native and borrowed ones.
OTHER_SYLLABLES = (
    "스트리드크프르이아라마나카타파코토포로오디티피커터퍼머버러레네메베세데테페케에"
    "는은을를의들음집길곳빵꽃떡닭밥쌀옷앞옆밖층점센텔럽린랜플클블슈쉬즈츠킹링샵숍빌딩뷰워웨"
    "니다요서고기지하어한해게도가사우입습있없않많좋쪽깨끗맛큰새늘름람갈올"
)
# Characters this plain are easily taken for pictograms, and signs are full of them.
FEW_STROKES = (
    "一二三十人入八九大小上下山川口日月田回中工土王天子女门出内外开关东西南北"
    "左右广厂井止正心水火车市区号厅卡公用本平行由目白品吕凹凸"
)

NUMBER_FORMS = (
    *("N#", "N#", "N##", "N##", "N0#", "N###", "N###", "N-N", "N#-N", "N##-N#", "N#.#", "N#%", "N~N#"),
    *("H:S#", "H:S#", "H:S0~H:S0", "H:S0-H:S0", "20##.0N.1#", "N#/N#", "N,#00", "N#,000", "N.##", "N#.99"),
    *("N##-####", "N##-####", "N###-####", "0N#-N##-####", "(0N)N##-####", "0N# N### ####", "N#######"),
    *("1##########", "0##-###-####", "N/N", "N#.##", "N##.#", "N# N# N#", "N", "N", "#"),
)
SIGNED_FORMS = (
    *("-N", "-N#", "-N#%", "+N#", "-N.#", "-N#°", "+N#.#", "N×N"),
    *("$N#", "$N.##", "$N#.##", "€N#", "£N.#0", "¥N#", "¥N,##0", "₩N,000"),
)
SEGMENT_FORMS = ("H:S#", "H:S#", "N#", "N##", "N#.#", "N.##", "N###", "-N#")

LATIN_PUNCTUATION = (
    *_each("""{}. {}. {}, {}, {}! {}? {}: {}; {}'s {}'s ({}) "{}" [{}] <{}> #{} *{} @{} {}.com www.{}.co"""),
    *("{} &", "{} &", "{} -", "{} /", "{} +", "{} =", "{} ·"),
)
SQUARE_PUNCTUATION = _each("({}) ({}) ({}) {}! {}? {}: {}, {}· {}· {}. [{}] <{}> {}~ ※{} {}/ {}/ {}+ {}& {}-")
HAN_PUNCTUATION = SQUARE_PUNCTUATION + _each("{}、 {}、 {}。 {}。 「{}」 『{}』 【{}】 《{}》 〒{}")
JAPANESE_COUNTERS = _each("円 円 番 階 号 時 分 年 月 日 丁目 番線 名 両 人前")
_with_han = partial(Writing, spaced=0.15, punctuation=HAN_PUNCTUATION)

CODES = Numbers(_each("@@ @@@ @@@ @@@ N@ @N @N# N#@ @### @@### N@# N@## N@-N## N@.## @-N# @N@ @@N#@@ #@#@##"))
"""Gates, rooms, flights, trains and initials, in which no spelling tells B from 8 or Latin from Cyrillic."""
LATIN = Writing(
    "latin",
    {
        _dictionary("american-english", "wamerican", r"^([A-Za-z]{2,6})$"): 4,
        _dictionary("american-english", "wamerican", r"^([A-Za-z]{7,12})$"): 3,
        _dictionary("french", "wfrench"): 0.2,
        # Most accented French words have an é, and these accents would be too rare beside it.
        _dictionary("french", "wfrench", r"^(?=.*[àèêëîïôùûç])(\w{2,8})$"): 0.5,
        _dictionary("spanish", "wspanish"): 0.3,
        _dictionary("ngerman", "wngerman"): 0.3,
        _hunspell("vi_VN", r"\w{2,7}"): 0.6,
        MadeUp("aaabcddeeefggghhiijklmnnnooopqrrssttuuvwxyyz", 2, 8): 1.5,
        MadeUp("AABBCCDEFGHJKLMNPPRSSTUVWXYZ", 1, 3): 1,  # Gates, zones and initials.
    },
    punctuation=LATIN_PUNCTUATION,
    counters=_each("st nd th h g kg ml min m km am pm F A B °C"),
    share=1.25,
)
KOREAN = Writing(
    "hangul",
    {_hanja(r"^([가-힣]{2,4}):"): 5.5, MadeUp(OTHER_SYLLABLES, 1, 4): 3.5, MadeUp(SYLLABLES, 2, 3): 1},
    "ko",
    spaced=0.7,
    punctuation=SQUARE_PUNCTUATION,
    counters=_each("번 층 호 원 ,000원 호선 시 분 년 월 일 동 길 가 인분"),
)
JAPANESE = _with_han(
    "kana",
    {
        _ipadic("Noun.csv", r"^(\w{1,8}),\d+,\d+,[0-5]?\d{3},"): 4,  # A common word has a low cost.
        _ipadic("Noun.verbal.csv", r"^(\w{2,8}),"): 1.6,
        _ipadic("Noun.place.csv", r"^(\w{2,4}),"): 1.2,
        _ipadic("Noun.org.csv", r"^(\w{2,8}),"): 1,
        _ipadic("Noun.name.csv", r"^(\w{2,4}),"): 0.4,
        MadeUp(KANJI, 1, 3): 1.5,
        MadeUp(HIRAGANA + "いうかしのりん" * 3, 2, 4): 1,
        MadeUp(KATAKANA + "イストラルンーー" * 3, 3, 6): 1,
    },
    "ja",
    endings=_each("の の を は に で と が へ です します ください する な"),
    counters=JAPANESE_COUNTERS,
    share=1.2,
)
TRADITIONAL = _with_han(
    "han",
    {_hanja(r"^[가-힣]+:([\u4e00-\u9fff]{2,4}):"): 1, MadeUp(TRADITIONAL_HANZI, 1, 3): 1},
    "zh-Hant",
    counters=_each("元 元 號 樓 巷 段 年 月 日 折 元/份 元起"),
)
SIMPLIFIED = _with_han(
    "han",
    {_jieba(r"^([\u4e00-\u9fff]{2,4}) (\d{2,}) "): 7, MadeUp(HANZI, 1, 3): 0.7, MadeUp(FEW_STROKES, 2, 3): 1},
    "zh-Hans",
    counters=_each("元 元 元 号 层 楼 路 年 月 日 米 折 号线 元/份 元/碗 元/斤"),
    share=1.1,
    # Many Japanese signs have no kana, and Japanese fonts include the best brushes.
    variants={
        TRADITIONAL: 0.45,
        Writing("han", {MadeUp(KANJI, 1, 3): 1}, "ja", spaced=0.15, counters=JAPANESE_COUNTERS): 0.4,
    },
)
SEGMENTED = Writing("digit", {Numbers(SEGMENT_FORMS): 1}, "und", families=SEGMENTS)
DIGIT = Writing(
    "digit", {Numbers(NUMBER_FORMS): 1, Numbers(SIGNED_FORMS): 0.25}, share=0.75, variants={SEGMENTED: 0.1}
)

RUSSIAN_WORDS: dict[WordSource, float] = {
    _hunspell("ru_RU", r"\w{3,9}"): 6,
    # Only their spelling, and the shapes of a few small letters, tell these from Latin.
    _hunspell("ru_RU", "[авекмнорстух]{5,8}"): 2,
    MadeUp("ааббввгддееежзииийкклллмннооппррссттууфхцчшщыьэюяя", 5, 9): 1,
}
GREEK_WORDS: dict[WordSource, float] = {
    _hunspell("el_GR", r"\w{5,9}", "iso8859-7"): 6,
    MadeUp("αάβγγδδεέζηήθιίκλλμνξοόππρσςτυύφχψωώ", 5, 9): 1,
}
OTHERS = {
    Writing("other", RUSSIAN_WORDS, "ru"): 4,
    Writing("other", GREEK_WORDS, "el"): 2,
    **{
        Writing("other", {MadeUp(letters, 3, 9, marks): 1}, language, shaped=True): share
        for language, share, letters, marks in (
            ("th", 1.3, "กขคงจชดตทนนบปพมยรรลวสหอาาเเแไโะ", "ัิีึืุู่้่้็์"),
            ("ar", 1.2, "ااابتثجحخدذررزسشصطعغفقكلللممننهووييةأ", ""),
            ("hi", 0.9, "कखगचजटडतथदधननपबभमयररलवशसहअआइए", "ाािीुूेैों्"),
            ("he", 0.7, "אבגדההווזחטייכללממנסעפצקררששתתםן", ""),
        )
    },
}

SCRIPTS = {
    "latin": LATIN,
    "hangul": KOREAN,
    "han": SIMPLIFIED,
    "digit": DIGIT,
    "kana": JAPANESE,
    "other": Writing("other", {}, share=0.6, variants=OTHERS),
    "cyrillic": Writing("cyrillic", RUSSIAN_WORDS, "ru", punctuation=("{}.", "{},", "{}!")),
}
DEFAULT_SCRIPTS = ("latin", "hangul", "han", "digit", "kana", "other")
