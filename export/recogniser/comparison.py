"""Compares a new recogniser with the one that it came from, on lines that training has not seen."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge_reader import Detector
from edge_reader.text import letters

OWN, DRAWN = "your photos", "drawn lines"
SLACK = {OWN: 0.01, DRAWN: 0.03}
"""The share of lines by which the new one may fall behind. It may always lose one line."""


class KnownLine(NamedTuple):
    pixels: np.ndarray
    text: str
    """Empty where there is nothing that we read."""
    quad: np.ndarray | None = None
    """None if the line is the whole picture."""


class Standing(NamedTuple):
    """The lines of one kind, and how many of them each recogniser read exactly."""

    name: str
    lines: int
    old: int
    new: int

    def __str__(self) -> str:
        return f"{self.name}: {self.old} -> {self.new} of {self.lines} lines are read exactly"


def read_exactly(detector: Detector, lines: Sequence[KnownLine]) -> int:
    results = (detector.read(line.pixels, None if line.quad is None else [line.quad]) for line in lines)
    return sum(
        letters(got.lines[0].text) == letters(line.text) for got, line in zip(results, lines, strict=True)
    )


def compare(old: Path, new: Path, tests: Mapping[str, Sequence[KnownLine]]) -> list[Standing]:
    before, after = (Detector(read=True, model=folder) for folder in (old, new))
    return [
        Standing(name, len(lines), read_exactly(before, lines), read_exactly(after, lines))
        for name, lines in tests.items()
        if lines
    ]


def losses_of(standings: Sequence[Standing]) -> Iterator[str]:
    return (str(each) for each in standings if each.old - each.new > max(SLACK[each.name] * each.lines, 1))
