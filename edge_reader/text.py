"""Says when two texts are the same, and how nearly.

`fold`, `key_of` and `letters` each give a form in which more spellings fall together. `distance`,
`similarity`, `contains` and `shared_runs` compare just what they are given, so pass them one of those forms.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

_CURRENCY = "$¢£¤¥฿៛\u20a0-\u20cf"
# Dashes and tildes, the slash with which NFKC writes ½, and the dots that part a list.
_MARK_VARIANTS = str.maketrans("‐‒–—―−~〜⁄∕·・、", "--------//,,,")
_COUNTED = re.compile(
    rf"""[^\W_]+ | [{_CURRENCY}%]
    | (?<!-)-(?=[{_CURRENCY}]?\.?\d)    # a minus, or the hyphen of a range or an address
    | (?<![^-\d{_CURRENCY}])\.(?=\d)    # a decimal point, but not a leader dot or the point of "No."
    | (?<=\d)[:/](?=\d)
    | (?<=\d),(?=\d)(?!\d{{3}}(?!\d))   # a decimal comma or a list, but not a separator of thousands
    """,
    re.VERBOSE,
)
NUMBER = re.compile(rf"[-.{_CURRENCY}]*\d(?:[-.,:/]?\d)*[{_CURRENCY}%]?")


class Run(NamedTuple):
    """Characters that two texts share."""

    start: int
    other_start: int
    length: int


def fold(text: str | None) -> str:
    """Return the text without case, spaces, character width or Hangul composition, as a search needs it."""
    return "".join(unicodedata.normalize("NFKC", text or "").casefold().split())


@lru_cache(1 << 10)
def key_of(text: str | None) -> str:
    """Return what two readings of one text share: letters, digits, and the marks that change a number.

    "Exit 2." and "EXIT2" have one key. "$1.50" and "$150" have two, as do "Block 1-12" and "Block 11-2".
    """
    if (folded := fold(text)).isalnum():
        return folded
    return "".join(_COUNTED.findall(folded.translate(_MARK_VARIANTS)))


def letters(text: str | None) -> str:
    """Return the folded letters and digits alone, to compare with label files, which often lack marks."""
    return "".join(filter(str.isalnum, fold(text)))


def are_same(one: str | None, other: str | None) -> bool:
    """Say whether two texts have the same key."""
    return key_of(one) == key_of(other)


def numbers_in(key: str) -> list[str]:
    """Return the numbers in a key, each with its marks: "-1", "$1.50" or "05:30"."""
    return NUMBER.findall(key)


def distance(one: str, other: str) -> int:
    """Count the characters that must be added, dropped or replaced to make one text of the other."""
    return Levenshtein.distance(one, other)


def similarity(one: str, other: str) -> float:
    """Return the share of both texts' characters that they have in common, in order, from 0 to 1."""
    return Indel.normalized_similarity(one, other)


def contains(whole: str, part: str, errors: int = 0) -> bool:
    """Say whether some stretch of `whole` is within a `distance` of `errors` from `part`."""
    return part in whole or any(
        distance(whole[start : start + length], part) <= errors
        for length in range(max(len(part) - errors, 0), len(part) + errors + 1)
        for start in range(len(whole) - length + 1)
    )


def shared_runs(one: str, other: str) -> list[Run]:
    """Return a longest common subsequence, as its unbroken runs from left to right."""
    blocks = Indel.editops(one, other).as_matching_blocks()
    return [Run(block.a, block.b, block.size) for block in blocks if block.size]
