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
"""The share of lines by which the new one may fall behind."""
DEVIATIONS = 2.5
"""Standard deviations of a loss by chance, which is no ground for a refusal."""


class KnownLine(NamedTuple):
    pixels: np.ndarray
    text: str
    """Empty where there is nothing that we read."""
    quad: np.ndarray | None = None
    """None if the line is the whole picture."""


class Standing(NamedTuple):
    """Which of the lines of one kind each recogniser read exactly."""

    name: str
    old: np.ndarray
    new: np.ndarray

    def __str__(self) -> str:
        return f"{self.name}: {self.old.sum()} -> {self.new.sum()} of {len(self.old)} lines are read exactly"

    @property
    def is_worse(self) -> bool:
        """Lines on the edge of legibility flip either way, so the loss must also pass McNemar's test."""
        chance = DEVIATIONS * np.sqrt((self.old != self.new).sum())
        return bool(self.old.sum() - self.new.sum() > max(SLACK[self.name] * len(self.old), chance))


def read_exactly(detector: Detector, lines: Sequence[KnownLine]) -> np.ndarray:
    texts = (detector.read(pixels, None if quad is None else [quad]).text for pixels, _, quad in lines)
    return np.array([letters(text) == letters(line.text) for text, line in zip(texts, lines, strict=True)])


def compare(old: Path, new: Path, tests: Mapping[str, Sequence[KnownLine]]) -> list[Standing]:
    before, after = (Detector(read=True, model=folder) for folder in (old, new))
    return [
        Standing(name, read_exactly(before, lines), read_exactly(after, lines))
        for name, lines in tests.items()
        if lines
    ]


def losses_of(standings: Sequence[Standing]) -> Iterator[str]:
    return (str(each) for each in standings if each.is_worse)
