"""The words and the spacing with which each script is written on synthetic signs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from random import Random

from edge_reader.scripts import info_of

from .words import MadeUp, Numbers, WordList, encoded_alphabet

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

    @property
    def label(self) -> str:
        return info_of(self.script).label

    @property
    def language(self) -> str:
        return info_of(self.script).language

    @property
    def font_packages(self) -> str:
        return info_of(self.script).font_packages

    @property
    def square(self) -> bool:
        return info_of(self.script).square


HANJA = Path("/usr/share/libhangul/hanja/hanja.txt")
JIEBA = Path("/usr/lib/python3/dist-packages/jieba/dict.txt")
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

SCRIPTS = {
    "latin": Writing(
        "latin",
        {
            WordList(Path("/usr/share/dict/american-english"), "wamerican", r"^([A-Za-z]{2,6})$"): 5,
            WordList(Path("/usr/share/dict/american-english"), "wamerican", r"^([A-Za-z]{7,12})$"): 3.5,
            MadeUp("aaabcddeeefggghhiijklmnnnooopqrrssttuuvwxyyz", 2, 8): 1.5,
            MadeUp("AABBCCDEFGHJKLMNPPRSSTUVWXYZ", 1, 3): 1,  # Gates, zones and initials.
        },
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
        share=1.2,
    ),
    "digit": Writing("digit", {Numbers(NUMBER_FORMS): 1}, word_counts=(1,), share=0.75),
    "kana": Writing(
        "kana",
        {
            MadeUp(encoded_alphabet("euc-jp", 0xA4, 0xA4) + "いうかしのりん" * 3, 2, 5): 1,
            MadeUp(encoded_alphabet("euc-jp", 0xA5, 0xA5) + "イストラルン" * 3, 3, 6): 1,
        },
        word_counts=(1, 1, 2),
        space="",
    ),
    "cyrillic": Writing(
        "cyrillic",
        {MadeUp("ааааббввгддеееежзииийккллммнннооооппррссттууфхцчшщыьэюяя", 3, 10): 1},
        punctuation=".,!-",
    ),
}
DEFAULT_SCRIPTS = ("latin", "hangul", "han", "digit")
DIGIT = SCRIPTS["digit"]
