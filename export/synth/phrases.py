"""Makes up the text of one line, from a language's words and the patterns of signs."""

from __future__ import annotations

import string
from collections.abc import Callable
from random import Random

from .chance import Urn
from .scripts import DIGIT, LATIN, Writing
from .words import Numbers, WordSource

CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
ARROWS = "→→→→↔↔←↑↓"
SHORT_NUMBERS = Numbers(("N", "N", "N#", "N#", "N#", "N##", "N#0", "N-N", "N.#", "N###"))
CASES = Urn[Callable[[str], str]]({str.upper: 4.5, string.capwords: 3.2, str.capitalize: 0.8, str: 1.5})
# Shares of the words.
ENDING_SHARE, PUNCTUATED_SHARE = 0.25, 0.08
# Shares of the lines.
JOINED_SHARE, ARROW_SHARE = 0.05, 0.03
EXTRAS = Urn({"": 76, "short number": 11, "long number": 3, "latin": 7, "circled": 3})


def words(rng: Random, writing: Writing, count: int = 0) -> str:
    """Words alone, with their punctuation: `count` of them, or for 0 as many as a line usually has."""
    count = 1 if writing.script == "digit" else count or rng.choice((1, 1, 1, 2, 2, 2, 3))
    parts = []
    for _ in range(count):
        word = writing.sources(rng)(rng)
        if writing.endings and rng.random() < ENDING_SHARE:
            word += rng.choice(writing.endings)
        if writing.punctuation and rng.random() < PUNCTUATED_SHARE:
            word = rng.choice(writing.punctuation).format(word)
        parts.append(word)
    between = " " * (rng.random() < writing.spaced)
    if writing.punctuation and (chance := rng.random()) < ARROW_SHARE + JOINED_SHARE:
        between = f"{between}{rng.choice(ARROWS)}{between}" if chance < ARROW_SHARE else rng.choice("--/·&._")
    return between.join(parts) if writing.square else CASES(rng)(between.join(parts))


def phrase(
    rng: Random, writing: Writing, count: int = 0, number: WordSource | None = None, latin: Writing = LATIN
) -> str:
    """Words, and at times a number beside them, or a word of `latin` among square characters.

    With `number`, the line has one of those.
    """
    text, kind = words(rng, writing, count), EXTRAS(rng)
    if number:
        extra = number(rng)
    elif writing.script == "digit" or not kind or (kind == "latin" and not writing.square):
        return text
    elif kind == "short number":
        extra = SHORT_NUMBERS(rng) + rng.choice(writing.counters or ("",)) * (rng.random() < 0.7)
    elif kind == "circled":
        extra = rng.choice(CIRCLED[: rng.choice((9, 20))])
    else:
        extra = words(rng, latin, 1)[:7] if kind == "latin" else words(rng, DIGIT)
    space = " " if not writing.square or rng.random() < 0.5 else ""
    return space.join([text, extra][:: rng.choice((1, -1))])
