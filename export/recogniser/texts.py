"""Makes up the text of drawn lines, from word lists and the patterns of signs."""

from __future__ import annotations

import logging
import re
import string
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random

from edge_reader.errors import LabelError
from edge_reader.meaning.lists import read_list

from ..synth.chance import pick
from ..synth.scripts import COUNTERS, HANJA, JAPANESE_LISTS, JIEBA, NUMBER_FORMS, PARTICLES
from ..synth.words import Numbers
from . import alphabet
from .alphabet import fold

log = logging.getLogger(__name__)

LANGUAGES = {"en": 0.3, "ko": 0.24, "ja": 0.24, "zh-Hans": 0.1, "zh-Hant": 0.12}
"""The share of drawn lines in each. `en` stands for all that is written in Latin letters."""
LETTERS = {
    "en": string.ascii_letters * 3 + string.digits * 3 + alphabet.LATIN,
    "ko": alphabet.HANGUL,
    "ja": alphabet.KANJI + (alphabet.HIRAGANA + alphabet.KATAKANA) * 6,
    "zh-Hans": alphabet.SIMPLIFIED,
    "zh-Hant": alphabet.TRADITIONAL,
}
RANDOM_SHARE = {"en": 0.12, "ko": 0.22, "ja": 0.25, "zh-Hans": 0.45, "zh-Hant": 0.5}
"""Of words that are random characters, so that rare ones are learnt too."""
TEMPER = 0.55
"""The power of a word's count. Signs hold more names, and fewer particles, than prose does."""
COMMON_ENOUGH = 2e-5
"""A character beyond the everyday ones is learnt if it is this share of a language's text."""

DICT = Path("/usr/share/dict")
ACCENTED_WORD = r"^(?=.*[^\x00-\x7f])(\w{2,10})$"
SYSTEM_LISTS = (
    # Language, file, encoding, Debian's package, the pattern of a word, and the list's weight.
    ("en", DICT / "american-english", "utf-8", "wamerican", r"^([A-Za-z]{2,12})$", 0.4),
    ("en", DICT / "french", "utf-8", "wfrench", ACCENTED_WORD, 0.05),
    # Most accented French words have an é, and these accents would be too rare beside it.
    ("en", DICT / "french", "utf-8", "wfrench", r"^(?=.*[àèêëîïôùûç])(\w{2,8})$", 0.12),
    ("en", DICT / "spanish", "utf-8", "wspanish", ACCENTED_WORD, 0.07),
    ("en", DICT / "ngerman", "utf-8", "wngerman", ACCENTED_WORD, 0.05),
    ("ko", HANJA, "utf-8", "libhangul-data", r"^([가-힣]{2,4}):", 0.7),
    ("zh-Hans", JIEBA, "utf-8", "python3-jieba", r"^([\u4e00-\u9fff]{2,4}) \d{3,} ", 1),
    *(
        ("ja", source.path, source.encoding, source.package, source.pattern, weight)
        for source, weight in JAPANESE_LISTS.items()
    ),
)

NUMBERS = Numbers(
    (
        *NUMBER_FORMS, "N", "N", "#", "-N", "-N#", "-N#%", "+N#", "-N.#", "N#°C", "-N°C", "-N#°C", "N#.#°",
        "$N#", "$N.##", "€N#", "£N.#0", "¥N,##0", "₩N,000", "N#m", "N00m", "Nkm", "NF", "BN", "N#kg", "N×N",
        "No.N#", "1##########", "0##-###-####", "0N-###-####", "N###", "N####", "N#.##", "N##.#", "H:S#-H:S#",
        "Nam-Npm",
    )
)  # fmt: skip
LATIN_FORMS = (
    "{}.", "{}.", "{},", "{},", "{}!", "{}?", "{}:", "{}'s", "{}'s", "({})", '"{}"', "[{}]", "{} &", "{} &",
    "{} -", "{} /", "{};", "#{}", "*{}", "@{}", "<{}>", "{} +", "{} =", "{} ·", "{}.com", "www.{}.co",
)  # fmt: skip
SQUARE_FORMS = (
    "({})",
    "({})",
    "{}!",
    "{}?",
    "{}:",
    "{},",
    "{}·",
    "{}·",
    "{}.",
    "[{}]",
    "<{}>",
    "{}~",
    "※{}",
    "{}/",
)
IDEOGRAPHIC_FORMS = (
    "{}、",
    "{}、",
    "{}。",
    "{}。",
    "「{}」",
    "『{}』",
    "【{}】",
    "《{}》",
    "〒{}",
    *SQUARE_FORMS,
)


@dataclass(frozen=True)
class Words:
    name: str
    words: list[str]
    cumulative: list[float]
    weight: float

    @classmethod
    def of(cls, name: str, counts: Iterable[tuple[str, float]], weight: float | None = None) -> Words:
        """By default a short list has less weight, or its words would be learnt by heart."""
        rows = [(fold(word).strip(), count**TEMPER) for word, count in counts if any(map(str.isalpha, word))]
        weight = min(len(rows) / 30_000, 1) ** 0.6 if weight is None else weight
        return cls(name, [word for word, _ in rows], list(accumulate(count for _, count in rows)), weight)

    def draw(self, rng: Random, count: int = 1) -> list[str]:
        return rng.choices(self.words, cum_weights=self.cumulative, k=count)


def language_of(text: str) -> str:
    patterns = {"ko": "[가-힣]", "ja": "[ぁ-ヺ]", "zh-Hans": "[\u4e00-\u9fff]"}
    return next((language for language, pattern in patterns.items() if re.search(pattern, text)), "en")


def read_lists(folder: Path) -> Iterator[tuple[str, Words]]:
    """NAME-LANGUAGE.txt has a word, and perhaps its count, on each row. A CSV is as a glossary is."""
    if not folder.is_dir():
        raise LabelError(f"{folder} is not a folder")
    for path in sorted(folder.glob("[!.]*.csv")):
        entries = read_list(path)
        for language in LANGUAGES:
            if names := [(entry[language], 1) for entry in entries if language in entry]:
                yield language, Words.of(path.name, names)
    for path in sorted(folder.glob("[!.]*.txt")):
        named = [
            language for language in LANGUAGES if f"-{path.stem}".lower().endswith(f"-{language}".lower())
        ]
        if not named:
            raise LabelError(
                f"{path} names no language, as shops-ko.txt does; they are {', '.join(LANGUAGES)}"
            )
        try:
            rows = path.read_text(encoding="utf-8-sig").splitlines()
        except UnicodeDecodeError:
            raise LabelError(f"{path} is not UTF-8; save it with that encoding") from None
        matches = filter(None, (re.fullmatch(r"(.+?)(?:\s+(\d{1,15}))?", row.strip()) for row in rows))
        yield named[0], Words.of(path.name, ((match[1], max(int(match[2] or 1), 1)) for match in matches))


def system_lists() -> Iterator[tuple[str, Words]]:
    for language, path, encoding, package, pattern, weight in SYSTEM_LISTS:
        if path.is_file():
            words = re.findall(pattern, path.read_text(encoding=encoding), re.MULTILINE)
            yield language, Words.of(package, ((word, 1) for word in words), weight)
        else:
            log.warning("training without the words of %s: apt install %s", path, package)


def transcript_lists(texts: Iterable[str]) -> Iterator[tuple[str, Words]]:
    """What real signs say is the best guide to what others will."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        counts[language_of(text)][text] += 1
    return ((language, Words.of("transcripts", counted.items())) for language, counted in counts.items())


class Texts:
    def __init__(self, lists: Iterable[tuple[str, Words]], further: str = "") -> None:
        """`further` are characters beyond the everyday ones, which are then drawn often."""
        self.lists: dict[str, dict[int, float]] = {language: {} for language in LANGUAGES}
        self._words: list[Words] = []
        for language, words in lists:
            if words.words:
                self.lists[language][len(self._words)] = words.weight
                self._words.append(words)
        self.names = sorted({words.name for words in self._words})
        self._letters = dict(LETTERS)
        for language in LANGUAGES:
            kin = ("ja", "zh-Hans") if language == "ja" else (language.replace("Hant", "Hans"),)
            own = "".join(c for c in further if language_of(c) in kin)
            self._letters[language] += own * max(len(LETTERS[language]) // (5 * len(own) or 1), 1)

    def common_characters(self) -> str:
        """The Han and Hangul that the lists use often."""
        rng, common = Random(0), set()
        for language in LANGUAGES:
            counts = Counter("".join(self._word(rng, language, 0) for _ in range(100_000)))
            least = COMMON_ENOUGH * counts.total()
            common |= {c for c, count in counts.items() if count >= least and language_of(c) != "en"}
        return "".join(sorted(common))

    def line(self, rng: Random, language: str, *, random: bool = True) -> str:
        """Without `random`, all words are from the lists."""
        share = RANDOM_SHARE[language] * random
        if language == "en" and rng.random() < 0.17:
            return " ".join(NUMBERS(rng) for _ in range(rng.choice((1, 1, 1, 2))))
        parts = [self._part(rng, language, share) for _ in range(rng.choice((1, 1, 1, 2, 2, 2, 3)))]
        if language == "en":
            return _cased(rng, (" " if rng.random() < 0.94 else rng.choice("--/._&")).join(parts))
        spaced = rng.random() < (0.65 if language == "ko" else 0.15)
        line = parts[0]
        for part in parts[1:]:
            at_latin = line[-1].isascii() or part[0].isascii()
            line += " " * (spaced or (at_latin and rng.random() < 0.6)) + part
        return line

    def _part(self, rng: Random, language: str, random_share: float) -> str:
        chance = rng.random()
        if chance < 0.04:
            return NUMBERS(rng)
        if chance < 0.07:
            return f"{rng.randint(1, 10 ** rng.randint(1, 3))}{rng.choice(COUNTERS[language])}"
        if chance < 0.12 and language != "en":
            initials = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 3)))
            return initials if chance < 0.09 else _cased(rng, self._word(rng, "en", 0))
        word = self._word(rng, language, random_share)
        if language == "ja" and rng.random() < 0.2:
            word += rng.choice(PARTICLES)
        if rng.random() < 0.09:
            return rng.choice(
                {"en": LATIN_FORMS, "ko": SQUARE_FORMS}.get(language, IDEOGRAPHIC_FORMS)
            ).format(word)
        return word

    def _word(self, rng: Random, language: str, random_share: float) -> str:
        if rng.random() < random_share or not self.lists[language]:
            return "".join(
                rng.choices(self._letters[language], k=rng.randint(1, 6 if language == "en" else 4))
            )
        return self._words[pick(rng, self.lists[language])].draw(rng)[0]


def _cased(rng: Random, text: str) -> str:
    ways: Sequence = (str.upper, string.capwords, str.capitalize, str)
    return rng.choices(ways, (4.5, 3, 0.8, 1.7))[0](text)
