"""Pictures whose NAME.json lists their `texts` with no boxes, and the measure for them."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from edge_reader.images import SUFFIXES
from edge_reader.scripts import script_of_text, scripts_in
from edge_reader.text import letters

from ..evaluate.texts import TextTally
from ..labels import blame

HANGUL = "hangul"


def read_listed(folder: str | Path) -> dict[Path, list[str]]:
    """Return the texts of each picture in the folder that has such a list."""
    listed = {}
    for picture in sorted(Path(folder).rglob("[!.]*")):
        if picture.suffix.lower() in SUFFIXES and (file := picture.with_suffix(".json")).is_file():
            with blame(file):
                document = json.loads(file.read_text(encoding="utf-8-sig"))
                if isinstance(document, dict) and (texts := document.get("texts")) is not None:
                    if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
                        raise ValueError('"texts" must be a list of strings')
                    listed[picture] = texts
    return listed


def script_counted(text: str) -> str:
    """One Hangul letter makes a text Hangul, since a reader without that script loses all of it."""
    return HANGUL if HANGUL in scripts_in(text) else str(script_of_text(text))


def compare_listed(wanted: Iterable[str], lines: Sequence[str | None]) -> TextTally:
    """A text is read exactly if the lines, joined in the reader's order, hold all its letters and digits."""
    tally, said = TextTally(), "".join(map(letters, lines))
    for text in filter(letters, wanted):
        tally.labels[script_counted(text)] += 1
        tally.right[script_counted(text)] += letters(text) in said
    return tally
