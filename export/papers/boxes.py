"""Reads labelled character boxes: NAME.csv for the picture NAME, one `x,y,width,height,character` a row."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge_reader.errors import LabelError

from ..labels import MOST_PIXELS, script_of

HEADER = ["x", "y", "width", "height"]


@dataclass(frozen=True, slots=True)
class Characters:
    boxes: np.ndarray
    """(n, 4): left, top, right, bottom."""
    scripts: list[str | None]
    """None for punctuation and symbols, which count neither way."""


def read_characters(folder: Path, picture: Path) -> Characters:
    path = folder / f"{picture.stem}.csv"
    try:
        rows = path.read_text(encoding="utf-8-sig").split("\n")
    except FileNotFoundError:
        raise LabelError(f"{picture} has no character boxes: {path} is not there") from None
    except UnicodeDecodeError:
        raise LabelError(f"{path} is not UTF-8; save it with that encoding") from None
    boxes, scripts = [], []
    for number, row in enumerate(rows, 1):
        fields = row.split(max(";\t,", key=row.count), 4)
        if not row.strip(",; \t") or [field.strip(' "').lower() for field in fields[:4]] == HEADER:
            continue
        try:
            x, y, width, height = numbers = [float(field.strip(' "')) for field in fields[:4]]
            is_box = all(abs(value) < MOST_PIXELS for value in numbers) and min(width, height) > 0
        except ValueError:
            is_box = False
        if not is_box or len(fields) < 5:
            raise LabelError(
                f"{path}, row {number}: expected x,y,width,height,character but found {row[:60]!r}"
            )
        boxes.append((x, y, x + width, y + height))
        scripts.append(script_of(fields[4]))
    return Characters(np.reshape(boxes, (-1, 4)), scripts)


def boxes_around(quads: np.ndarray) -> np.ndarray:
    return np.concatenate([quads.min(1), quads.max(1)], 1)


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2:] - boxes[..., :2]).clip(0).prod(-1)


def overlaps(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The area that each pair shares. The boxes' leading axes broadcast."""
    return (np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])).clip(0).prod(-1)


def ious(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    both = overlaps(a, b)
    return both / (areas(a) + areas(b) - both)
