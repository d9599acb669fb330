"""Sources of words: word lists, made-up words and numbers. Each is called with a `Random` for one word."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random

from .chance import Urn

log = logging.getLogger(__name__)

WordSource = Callable[[Random], str]

TEMPER = 0.55
"""The power of a word's count. Signs hold more names, and fewer particles, than prose does."""


@dataclass(frozen=True)
class MadeUp:
    """Random strings. A letter that stands twice in the alphabet comes twice as often."""

    alphabet: str
    shortest: int
    longest: int
    marks: str = ""
    """Combining marks, one of which often follows a letter."""

    def __call__(self, rng: Random) -> str:
        letters = rng.choices(self.alphabet, k=rng.randint(self.shortest, self.longest))
        marked = (c + rng.choice(self.marks) if self.marks and rng.random() < 0.4 else c for c in letters)
        return "".join(marked)


@dataclass(frozen=True)
class Numbers:
    """Forms in which `#` is any digit, `N` is not zero, `S` is 0 to 5, `H` is an hour and `@` a capital."""

    forms: tuple[str, ...]

    def __call__(self, rng: Random) -> str:
        ranges = {"#": (0, 9), "N": (1, 9), "S": (0, 5)}
        form = re.sub("H", lambda _: f"{rng.randrange(24):02}", rng.choice(self.forms))
        form = re.sub("@", lambda _: rng.choice("AABBBCDEFGIJKLMOPQRTUVWXYZ"), form)
        return re.sub("[#NS]", lambda match: str(rng.randint(*ranges[match[0]])), form)


@dataclass(frozen=True)
class WordList:
    """A file from a Debian package. `pattern` captures a row's word, and then its count if it has one."""

    path: Path
    package: str
    pattern: str
    encoding: str = "utf-8"

    def __call__(self, rng: Random) -> str:
        return self.load()(rng)

    @cache  # noqa: B019
    def load(self) -> Urn[str]:
        rows = re.findall(self.pattern, self.path.read_text(encoding=self.encoding), re.MULTILINE)
        return counted((row, 1) if isinstance(row, str) else (row[0], int(row[1])) for row in rows)

    @cache  # noqa: B019
    def is_installed(self) -> bool:
        if not (found := self.path.is_file()):
            log.warning("drawing without the words of %s: apt install %s", self.path, self.package)
        return found


def counted(counts: Iterable[tuple[str, float]]) -> Urn[str]:
    """A source of these words, in which the common ones come more often."""
    totals: Counter[str] = Counter()
    for word, count in counts:
        totals[word] += count  # type: ignore[assignment]
    return Urn({word: count**TEMPER for word, count in totals.items()})


def encoded_alphabet(encoding: str, first: int, last: int) -> str:
    """The characters from one two-byte code to another. A code that is not in use gives none."""
    decoded = "".join(code.to_bytes(2).decode(encoding, "ignore") for code in range(first, last + 1))
    return "".join(c for c in decoded if not c.isascii())
