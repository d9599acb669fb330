"""Results as the label files that training and labelling tools read."""

from __future__ import annotations

import json
import re
import shutil
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TextIO

from ..result import Line
from ..scripts import info_of
from .atomic import atomic_writer
from .geometry import whole_corners
from .records import corners
from .report import Failure, Report, successes
from .text import printable

IGNORE_MARKS = ("###", "*")
LABELME_VERSION = "5.5.0"
JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
JSON_WORD = re.compile("true|false|null")


def transcription(line: Line) -> str:
    """One row, and never a mark that tells a trainer to ignore the region."""
    text = printable(" ".join((line.text or "").split()))
    return "" if text in IGNORE_MARKS else text


def write_icdar(reports: Iterable[Report | Failure], out: TextIO) -> None:
    """ICDAR 2017 MLT, for one picture."""
    for report in successes(reports):
        for line in report.result.lines:
            script = info_of(line.script).label
            fields = [*chain(*whole_corners(line.quad, report.result)), script, transcription(line)]
            out.write(",".join(map(str, fields)) + "\n")


def write_labelme(reports: Iterable[Report | Failure], out: TextIO) -> None:
    """For one picture. A shape's label is its script, and its description is its text."""
    for report in successes(reports):
        shapes: list[dict[str, object]] = [
            {
                "label": str(line.script),
                "points": corners(line.quad),
                "group_id": None,
                "description": transcription(line),
                "shape_type": "polygon",
                "flags": {},
            }
            for line in report.result.lines
        ]
        document: dict[str, object] = {
            "version": LABELME_VERSION,
            "flags": {},
            "shapes": shapes,
            "imagePath": report.source,
            "imageData": None,
            "imageHeight": report.result.height,
            "imageWidth": report.result.width,
        }
        out.write(json.dumps(document, ensure_ascii=False, indent=2) + "\n")


def write_paddle(reports: Iterable[Report | Failure], out: TextIO) -> None:
    """PaddleOCR's Label.txt. It has no way to escape a path, so each must be `printable` as it is."""
    for report in successes(reports):
        boxes = [
            {
                "transcription": transcription(line),
                "points": whole_corners(line.quad, report.result),
                "difficult": False,
                "script": str(line.script),
            }
            for line in report.result.lines
        ]
        out.write(f"{report.source}\t{_paddle_json(boxes)}\n")


def _paddle_json(boxes: list[dict[str, object]]) -> str:
    """PPOCRLabel capitalises true, false and null even inside a string, unless a letter is an escape."""

    def escaped(string: re.Match[str]) -> str:
        return JSON_WORD.sub(lambda word: f"{word[0][:-1]}\\u{ord(word[0][-1]):04x}", string[0])

    return JSON_STRING.sub(escaped, json.dumps(boxes, ensure_ascii=False))


def cache_of(label_file: Path) -> Path | None:
    """Where PPOCRLabel keeps the labels that nobody has checked yet. None for a file that it never opens."""
    return label_file.with_name("Cache.cach") if label_file.name.lower() == "label.txt" else None


def seed_cache(label_file: Path) -> None:
    """PPOCRLabel keeps only the checked pictures in Label.txt, and takes the rest from its cache."""
    if cache := cache_of(label_file):
        with label_file.open("rb") as labels, atomic_writer(cache) as copy:
            shutil.copyfileobj(labels, copy)
