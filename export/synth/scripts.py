"""The words and the spacing with which each script is written on synthetic signs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from edge_reader.scripts import info_of

from .words import OTHER_SCRIPTS, OTHER_SHARES, MadeUp, Numbers, OtherWords, WordList, encoded_alphabet

WordSource = Callable[[Random], str]


@dataclass(frozen=True, eq=False)
class Writing:
    script: str
    """Its row in `edge_reader.scripts` has its label, its fonts and whether it is square."""
    words: Mapping[WordSource, float]
    """Each source of words, with its weight."""
    word_counts: tuple[int, ...] = (1, 1, 1, 2, 2, 3)
    """The words in a line: one of these."""
    space: str = " "
    punctuation: str = ""
    share: float = 1.0
    """How often it is chosen where a layout leaves the choice open."""
    endings: tuple[str, ...] = ()
    """Particles, which often follow a word."""
    counters: tuple[str, ...] = ()
    """Units, which often follow a number."""
    font_language: str = ""
    """As fontconfig names it, where it is not that of the script's row."""
    families: str = ""
    """A pattern for the only font families that will do."""
    shaped: bool = False
    """Its letters join, carry marks or run leftwards, so they cannot be set one by one."""
    variants: Mapping[Writing, float] = field(default_factory=dict)
    """Further ways to write the script. Each weight is against 1 for this way, if it has any words."""

    @property
    def label(self) -> str:
        return info_of(self.script).label

    @property
    def language(self) -> str:
        return self.font_language or info_of(self.script).language

    @property
    def font_packages(self) -> str:
        return info_of(self.script).font_packages or "fonts-noto-core"

    @property
    def square(self) -> bool:
        return info_of(self.script).square


HANJA = Path("/usr/share/libhangul/hanja/hanja.txt")
JIEBA = Path("/usr/lib/python3/dist-packages/jieba/dict.txt")
IPADIC = Path("/usr/share/mecab/dic/ipadic")
JAPANESE_LISTS = {
    WordList(IPADIC / name, "mecab-ipadic", pattern, "euc-jp"): weight
    for name, pattern, weight in (
        ("Noun.csv", r"^(\w{1,8}),\d+,\d+,[0-5]?\d{3},", 0.6),  # A common word has a low cost.
        ("Noun.verbal.csv", r"^(\w{2,8}),", 0.25),
        ("Noun.place.csv", r"^(\w{2,4}),", 0.1),
        ("Noun.org.csv", r"^(\w{2,8}),", 0.15),
    )
}
COUNTERS = {
    "en": ("st", "nd", "th", "h", "g", "ml", "min", "A", "B"),
    "ko": ("번", "층", "호", "원", "호선", "시", "분", "년", "월", "일", "동", "길", "가"),
    "ja": ("円", "番", "階", "号", "時", "分", "年", "月", "日", "丁目", "番線", "名"),
    "zh-Hans": ("元", "号", "层", "楼", "路", "年", "月", "日", "米", "折", "号线"),
    "zh-Hant": ("元", "號", "樓", "巷", "段", "年", "月", "日", "折"),
}
PARTICLES = ("の", "の", "を", "は", "に", "で", "と", "が", "へ", "です", "します", "ください", "する", "な")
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
)
SIGNED_FORMS = ("-N", "-N#", "-N#%", "+N#", "-N.#", "-N#°", "+N#.#")
SEGMENT_FORMS = ("H:S#", "H:S#", "N#", "N##", "N#.#", "N.##", "N###", "-N#")
KANJI = MadeUp(encoded_alphabet("euc-jp", 0xB0, 0xCF), 1, 3)
OTHERS = {
    Writing(
        "other",
        {OtherWords(*OTHER_SCRIPTS[language]): 1},
        word_counts=(1, 1, 2, 2, 3),
        font_language=language,
        shaped=language not in ("ru", "el"),
    ): share**0.5  # Flatter than for the recogniser: here each script has its own kind of blob.
    for language, share in zip(OTHER_SCRIPTS, OTHER_SHARES, strict=True)
}

SCRIPTS = {
    "latin": Writing(
        "latin",
        {
            WordList(Path("/usr/share/dict/american-english"), "wamerican", r"^([A-Za-z]{2,6})$"): 5,
            WordList(Path("/usr/share/dict/american-english"), "wamerican", r"^([A-Za-z]{7,12})$"): 3.5,
            MadeUp("aaabcddeeefggghhiijklmnnnooopqrrssttuuvwxyyz", 2, 8): 1.5,
            MadeUp("AABBCCDEFGHJKLMNPPRSSTUVWXYZ", 1, 3): 1,  # Gates, zones and initials.
            MadeUp("aáàâäåbcçdeeéèêiíîlmnñoóôöørsštuúüz", 3, 9): 0.7,
        },
        counters=COUNTERS["en"],
        punctuation=".,'!&-",
        share=1.25,
    ),
    "hangul": Writing(
        "hangul",
        {
            WordList(HANJA, "libhangul-data", r"^([가-힣]{2,5}):"): 5.5,
            MadeUp(OTHER_SYLLABLES, 1, 4): 3.5,
            MadeUp(encoded_alphabet("euc-kr", 0xB0, 0xC8), 2, 3): 1,
        },
        punctuation=".,!",
        counters=COUNTERS["ko"],
    ),
    "han": Writing(
        "han",
        {
            WordList(JIEBA, "python3-jieba", r"^([\u4e00-\u9fff]{2,4}) (\d{2,}) "): 7,
            WordList(HANJA, "libhangul-data", r"^[가-힣]+:([\u4e00-\u9fff]{2,4}):"): 2.5,  # Traditional.
            MadeUp(encoded_alphabet("gb2312", 0xB0, 0xD7), 1, 3): 0.5,
            MadeUp(FEW_STROKES, 2, 3): 1,
        },
        word_counts=(1, 1, 1, 2, 2, 3, 4),
        space="",
        share=1.1,
        counters=COUNTERS["zh-Hans"],
        # Many Japanese signs have no kana, and Japanese fonts include the best brushes.
        variants={
            Writing("han", {KANJI: 1}, (1, 2, 2, 3), "", counters=COUNTERS["ja"], font_language="ja"): 0.3
        },
    ),
    "digit": Writing(
        "digit",
        {Numbers(NUMBER_FORMS): 1, Numbers(SIGNED_FORMS): 0.08},
        word_counts=(1,),
        share=0.75,
        variants={
            Writing("digit", {Numbers(SEGMENT_FORMS): 1}, (1,), families="DSEG7 (Classic|Modern)"): 0.1
        },
    ),
    "kana": Writing(
        "kana",
        {
            **dict(JAPANESE_LISTS.items()),
            KANJI: 0.3,
            MadeUp(encoded_alphabet("euc-jp", 0xA4, 0xA4) + "いうかしのりん" * 3, 2, 4): 0.15,
            MadeUp(encoded_alphabet("euc-jp", 0xA5, 0xA5) + "イストラルンーー" * 3, 3, 6): 0.15,
        },
        word_counts=(1, 1, 2, 2, 3),
        space="",
        share=1.2,
        endings=PARTICLES,
        counters=COUNTERS["ja"],
    ),
    "other": Writing("other", {}, share=0.6, variants=OTHERS),
    "cyrillic": Writing(
        "cyrillic",
        {OtherWords(*OTHER_SCRIPTS["ru"]): 1},
        punctuation=".,!-",
    ),
}
DEFAULT_SCRIPTS = ("latin", "hangul", "han", "digit", "kana", "other")
DIGIT = SCRIPTS["digit"]
