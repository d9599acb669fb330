"""The interface that every reader has."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple, Protocol

import numpy as np

from ..result import Script

# The first word of a character's Unicode name is its script, but for these.
UNICODE_ALIASES = {"cjk": "han", "ideographic": "han", "hiragana": "kana", "katakana": "kana"}


class Text(NamedTuple):
    text: str
    score: float
    """From 0 to 1: the reader's own confidence."""


NOTHING = Text("", 0.0)


class Reader(Protocol):
    def read(self, crop: np.ndarray, script: Script) -> Text:
        """Read one row of text, as `crops.straighten` cuts it. Safe to call from several threads."""


def script_of_character(character: str) -> str | None:
    """None for punctuation, symbols and spaces, which every script uses."""
    character = unicodedata.normalize("NFKC", character)[0]
    if character.isdecimal():
        return Script.DIGIT.value
    if not character.isalpha() or unicodedata.category(character) == "Lm":
        return None
    word = unicodedata.name(character, "unnamed").split()[0].lower()
    return UNICODE_ALIASES.get(word, word)
