"""Sources of words: the system's word lists, made-up words and numbers."""

from __future__ import annotations

import logging
import re
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path
from random import Random

log = logging.getLogger(__name__)

OTHER_SCRIPTS = {
    # fontconfig's language, with letters as often as they are used, and marks that may follow them.
    "ru": ("ааааббввгддеееежзииийккллммнннооооппррссттууфхцчшщыьэюяя", ""),
    "el": ("ααάβγδεεέζηήθιιίκλμνξοοόπρσςττυύφχψωώ", ""),
    "th": ("กขคงจชดตทนนบปพมยรรลวสหอาาเเแไโะ", "ัิีึืุู่้่้็์"),
    "ar": ("ااابتثجحخدذررزسشصطعغفقكلللممننهووييةأ", ""),
    "hi": ("कखगचजटडतथदधननपबभमयररलवशसहअआइए", "ाािीुूेैों्"),
    "he": ("אבגדההווזחטייכללממנסעפצקררששתתםן", ""),
}
OTHER_SHARES = (5, 3, 1.5, 1.3, 0.9, 0.6)
LOOKS_LATIN = set("авекмнорстухαβεζηικμνορτυχάέήίόύ ")


@dataclass(frozen=True)
class MadeUp:
    """Random strings. A letter that stands twice in the alphabet comes twice as often."""

    alphabet: str
    shortest: int
    longest: int

    def __call__(self, rng: Random) -> str:
        return "".join(rng.choices(self.alphabet, k=rng.randint(self.shortest, self.longest)))


@dataclass(frozen=True)
class OtherWords:
    """Made-up words from a row of OTHER_SCRIPTS."""

    letters: str
    marks: str

    def __call__(self, rng: Random) -> str:
        chosen = rng.choices(self.letters, k=rng.randint(3, 9))
        return "".join(
            c + (rng.choice(self.marks) if self.marks and rng.random() < 0.4 else "") for c in chosen
        )


def looks_latin(text: str) -> bool:
    """Whether too few of its letters show that a Cyrillic or Greek text is one."""
    return sum(c.isalpha() and c not in LOOKS_LATIN for c in text.lower()) < 1 + len(text) // 8


@dataclass(frozen=True)
class Numbers:
    """Forms in which `#` is any digit, `N` is not zero, `S` is 0 to 5 and `H` is an hour."""

    forms: tuple[str, ...]

    def __call__(self, rng: Random) -> str:
        ranges = {"#": (0, 9), "N": (1, 9), "S": (0, 5)}
        form = rng.choice(self.forms)
        form = re.sub("H", lambda _: f"{rng.randrange(24):02}", form)
        return re.sub("[#NS]", lambda match: str(rng.randint(*ranges[match[0]])), form)


@dataclass(frozen=True)
class WordList:
    """A file from a Debian package. `pattern` captures a row's word, and then its count if it has one."""

    path: Path
    package: str
    pattern: str
    encoding: str = "utf-8"

    def __call__(self, rng: Random) -> str:
        words, cumulative = _read(self)
        return rng.choices(words, cum_weights=cumulative)[0]

    def installed(self) -> bool:
        if not (found := self.path.is_file()):
            log.warning("made-up words stand in for %s: apt install %s", self.path, self.package)
        return found


@cache
def _read(source: WordList) -> tuple[list[str], list[float]]:
    rows = re.findall(source.pattern, source.path.read_text(encoding=source.encoding), re.MULTILINE)
    if isinstance(rows[0], str):
        return rows, list(range(1, len(rows) + 1))
    # The power tempers the counts: signs hold more names, and fewer particles, than prose does.
    return [word for word, _ in rows], list(accumulate(int(count) ** 0.75 for _, count in rows))


def encoded_alphabet(encoding: str, first_row: int, last_row: int) -> str:
    """The characters in some rows of an EUC code, whose first rows hold the everyday ones."""
    pairs = (bytes((row, cell)) for row in range(first_row, last_row + 1) for cell in range(0xA1, 0xFF))
    return "".join(pair.decode(encoding, "ignore") for pair in pairs)
