"""The recogniser: its folder, and one run of its networks over a batch of strips.

`columns.onnx` describes each column of a strip. Only where a character may stand does `classes.onnx`
compare that description with the whole alphabet, which makes ten thousand characters affordable.
"""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from ..errors import ModelError
from ..network import Network
from ._decode import likeliest, likelihood
from .language import Grams, Steering
from .strips import HEIGHT, STRIDE, Kind, join

FORMAT = 2
FILES = MANIFEST, COLUMNS, CLASSES, LANGUAGE = "reader.json", "columns.onnx", "classes.onnx", "language.npz"
BUNDLED = Path(__file__).parents[1] / "models" / "reader"

# The parts of a column's output.
PRESENT, EDGES, KINDS = 0, slice(1, 3), slice(3, 3 + len(Kind))
VECTOR = slice(KINDS.stop, None)

KEPT = 24
"""Classes kept for each column."""
LEAST_PRESENT = -2.0
"""The log odds of a character below which a column is not compared with the alphabet."""
UNCOMPARED = -5.0
"""The log chance that such a column's character, if it has one, is any given one."""
BATCH_WIDTH = 2048
"""Pixels of strips in one run. More would no longer fit the processor's cache."""


@dataclass(frozen=True, slots=True)
class View:
    """What the recogniser saw in one strip, column by column. Chances are natural logarithms."""

    blank: np.ndarray
    classes: np.ndarray
    chances: np.ndarray
    """(columns, KEPT), as `classes` is: see `_decode.pyx`."""
    edges: np.ndarray
    """(columns, 2): the top and the bottom of the ink, in shares of the strip's height."""
    kinds: np.ndarray
    """The mean log chance of each `Kind`."""

    def likelihood(self, classes: np.ndarray) -> float:
        return likelihood(self.blank, self.classes, self.chances, classes)

    @property
    def centres(self) -> np.ndarray:
        """The x of each character, in pixels of the strip."""
        present = 1 - np.exp(self.blank)
        is_there = np.concatenate([[False], present > 0.3])
        starts = np.flatnonzero(is_there[1:] > is_there[:-1])
        weights = present * is_there[1:]
        moments = weights * STRIDE * (np.arange(len(weights)) + 0.5)
        return np.add.reduceat(moments, starts) / np.add.reduceat(weights, starts)


def holds_recogniser(folder: Path) -> bool:
    """Also where only some of its files are there, so that a damaged one is reported and not passed over."""
    return any((folder / name).exists() for name in FILES)


class Recogniser:
    """Safe to share between threads."""

    def __init__(self, folder: Path = BUNDLED) -> None:
        part = folder / MANIFEST
        try:
            manifest = json.loads(part.read_bytes())
            if manifest["format"] != FORMAT:
                raise ModelError(
                    f"{folder} is in reader format {manifest['format']}, and this version reads {FORMAT}"
                )
            self.alphabet: str = manifest["alphabet"]
            self.calibration = {name: float(weight) for name, weight in manifest["calibration"].items()}
            self.steering, space = Steering(**manifest["steering"]), self.alphabet.index(" ")
            self.grams = Grams.load(part := folder / LANGUAGE)
            self.language = self.grams.steered(self.steering, space)
        except (
            OSError,
            EOFError,
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise ModelError(f"the recogniser's {part} is missing or damaged") from error
        self._columns, self._classes = Network.load(folder / COLUMNS), Network.load(folder / CLASSES)
        described = (*self._columns.takes[1:2], *self._columns.gives[1:])
        if described != (HEIGHT, VECTOR.start + int(self._classes.takes[-1])) or not (
            self._classes.gives[-1] == len(self.alphabet) == len(self.grams.symbols)
        ):
            raise ModelError(f"the files of the recogniser in {folder} come from different models")
        index = {character: k for k, character in enumerate(self.alphabet)}
        self.classes_of = lru_cache(256)(lambda text: np.array([index.get(c, -1) for c in text], np.int32))
        """A text's classes. A character outside the alphabet is -1."""

    def search(self, view: View, most: int) -> tuple[str, ...]:
        """The view's best texts, the best first."""
        found = self.language.search(view.blank, view.classes, view.chances)[:most]
        texts = ("".join([self.alphabet[k] for k in classes]) for classes, _ in found)
        return tuple(dict.fromkeys(" ".join(text.split()) for text in texts))

    def look(self, strips: Sequence[np.ndarray]) -> list[View]:
        """`strips` are normalised."""
        joined, spans = join(strips)
        columns = self._columns(joined[None])
        odds = columns[:, PRESENT]
        blank = -np.logaddexp(0, odds)
        classes = np.full((len(columns), KEPT), -1, np.int32)
        chances = np.full((len(columns), KEPT), UNCOMPARED, np.float32)
        compared = np.flatnonzero(odds > LEAST_PRESENT)
        if len(compared):
            scores = self._classes(columns[compared, VECTOR])
            classes[compared], chances[compared] = likeliest(scores, KEPT)
        chances += (blank + odds)[:, None]
        kinds = columns[:, KINDS] - np.logaddexp.reduce(columns[:, KINDS], axis=1, keepdims=True)
        # Copies, so that a view that is kept does not keep its whole batch.
        return [
            View(
                blank[s].copy(),
                classes[s].copy(),
                chances[s].copy(),
                columns[s, EDGES].copy(),
                kinds[s].mean(axis=0),
            )
            for s in spans
        ]
