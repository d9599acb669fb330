"""Cuts a text into the smallest parts that a list can match: East Asian letters, other words, and numbers."""

from __future__ import annotations

import re
import unicodedata
from itertools import accumulate, count

from ..text import key_of

HAN = re.compile(r"[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff々]")
HANGUL = re.compile(r"[가-힣ㄱ-ㅣ]")
KANA = re.compile(r"[ぁ-ゖァ-ヺ]")
SLOT = re.compile(r"(\{[a-z]+\})")

_EAST_ASIAN = r"\u1100-\u11ff\u2e80-\U0003ffff"
_CIRCLED = "⓪①-⑳㉑-㉟❶-❿➀-➓"
# A number may be signed, have a letter before it (exit A3), and be a time, a range or a list.
_NUMBER = r"(?:(?<!\S)[-−])?(?:(?<![A-Za-z])[A-Z])?\d+(?:(?:[-–:./]| ?[,~〜·・] ?)\d+)*%?"
TOKEN = re.compile(
    rf"(?P<number>{_NUMBER})|(?P<circled>[{_CIRCLED}]+)|(?P<word>[^\W\d_{_EAST_ASIAN}{_CIRCLED}]+)|[^\W_]"
)
WIDTH_VARIANTS = re.compile(r"[\uff00-\uffef]+")
MOST_TOKENS = 120
"""A text with more is not explained. The reader's longest lines have fewer."""


class Tokens:
    """A text's tokens, with a list for each of their properties."""

    __slots__ = ("at_offset", "gaps", "key", "keys", "kinds", "offsets", "starts", "text", "texts")

    def __init__(self, text: str) -> None:
        self.text = text
        self.texts: list[str] = []
        self.keys: list[str] = []
        self.starts: list[int] = []
        self.kinds: list[str | None] = []
        """`number`, `circled`, `word`, or None for an East Asian letter."""
        self.gaps: list[str] = []
        """The spaces and marks before each token, and then those after the last."""
        reached = 0
        for token in TOKEN.finditer(text):
            (start, end), kind = token.span(), token.lastgroup
            self.texts.append(token[0])
            self.keys.append(key_of(token[0]) if kind else token[0])
            self.starts.append(start)
            self.kinds.append(kind)
            self.gaps.append(text[reached:start])
            reached = end
        self.gaps.append(text[reached:])
        self.key, self.offsets = "".join(self.keys), [0, *accumulate(map(len, self.keys))]
        self.at_offset = dict(zip(self.offsets, count()))
        """The token that starts at each offset of `key`."""

    def __len__(self) -> int:
        return len(self.keys)

    def text_of(self, first: int, end: int) -> str:
        return self.text[self.starts[first] : self.starts[end - 1] + len(self.texts[end - 1])]

    def number_at(self, index: int) -> str | None:
        """The token in plain digits, if it is a number. ①② is a list of two."""
        if self.kinds[index] == "circled":
            return ", ".join(f"{unicodedata.numeric(mark):.0f}" for mark in self.texts[index])
        return self.texts[index] if self.kinds[index] == "number" else None


def entry_key(spelling: str) -> str:
    """The keys of a spelling's tokens, joined, with its slots left in their places."""
    if spelling.replace(" ", "").isalnum():
        return key_of(spelling)
    parts = SLOT.split(as_read(spelling))
    return "".join(
        part if index % 2 else "".join(key_of(token[0]) for token in TOKEN.finditer(part))
        for index, part in enumerate(parts)
    )


def as_read(text: str) -> str:
    """A text as the reader would give it: composed, and with no full-width or half-width forms."""
    text = WIDTH_VARIANTS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    return unicodedata.normalize("NFC", text)
