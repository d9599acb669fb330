"""Names outputs so that none takes the place of another, or of an input."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

OVERLAY = ".overlay.jpg"
CROP = ".line-{:02}.png"
STAGE = ".stage-{}-{}.jpg"
PAGE = ".page-{}"

DRAWING = re.compile(r"\.(overlay\.jpg|line-\d+\.png|stage-\d+-[\w-]+\.jpg)$")
ANY_OUTPUT = re.compile(rf"(\.page-\d+)?({DRAWING.pattern}|\.txt$|\.json$)")
ENDS_LIKE_A_PAGE = re.compile(r"\.page-\d+$")


def unique_names(files: Sequence[tuple[str, str]]) -> list[str]:
    """For each file's path and the name that it would like, a name of its own without the suffix.

    Files of one name in different folders are told apart by those folders, and in one folder by their
    suffixes. What is still alike gets a number.
    """
    names = [name for _, name in files]
    paths = [os.path.abspath(path) for path, _ in files]  # noqa: PTH100 (it must drop "..", but keep links)
    places = {(fold(stem(name)), os.path.dirname(path)) for name, path in zip(names, paths, strict=True)}  # noqa: PTH120
    if len(places) > len({name for name, _ in places}):
        top = os.path.commonpath([folder for _, folder in places])
        names = [os.path.relpath(path, top) for path in paths]

    # An input that is called like an output bars that name in every folder, wherever links may lead.
    real_names = (fold(Path(each).name) for path in paths for each in (path, os.path.realpath(path)))
    barred = {name[: match.start()] for name in real_names if (match := ANY_OUTPUT.search(name))}
    stems = Counter(fold(stem(name)) for name in names)
    taken: set[str] = set()
    numbers: Counter[str] = Counter()

    def is_free(name: str) -> bool:
        key = fold(name)
        return not (key in taken or Path(key).name in barred or ENDS_LIKE_A_PAGE.search(key))

    def claim(name: str) -> str:
        choice, key = stem(name), fold(name)
        if stems[fold(choice)] > 1 or not is_free(choice):
            choice = name
            while fold(choice) in stems or not is_free(choice):
                numbers[key] += 1
                choice = f"{name}~{numbers[key] + 1}"
        taken.add(fold(choice))
        return choice

    return [claim(name) for name in names]


def stem(name: str) -> str:
    return name.removesuffix(Path(name).suffix)


def fold(name: str) -> str:
    """A memory card or a Mac takes names that differ in case or in Unicode's form for the same."""
    return unicodedata.normalize("NFC", name).casefold()
