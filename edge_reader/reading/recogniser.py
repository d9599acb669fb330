"""The recogniser: its folder, and what its networks see in strips.

`columns.onnx` describes each column of a strip. Only where a character may stand does `classes.onnx`
compare that description with the whole alphabet, which makes a large alphabet affordable.
"""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..errors import ModelError
from ..network import Network
from ..scripts import Script
from ._decode import likeliest, likelihood
from .language import Grams, Steering
from .strips import MID_GREY, Kind

FORMAT = 3
IMPLIED_BY_FORMAT_2 = {
    "height": 32,
    "stride": 4,
    "channels": 1,
    "padding": 8,
    "scripts": ["latin", "digit", "hangul", "han", "kana"],
}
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
UNKNOWN = "\ufffd"
"""The class of every character outside the alphabet. It is never written."""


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
        """Where each character stands, in shares of the strip's length."""
        present = 1 - np.exp(self.blank)
        is_there = np.concatenate([[False], present > 0.3])
        starts = np.flatnonzero(is_there[1:] > is_there[:-1])
        weights = present * is_there[1:]
        moments = weights * (np.arange(len(weights)) + 0.5) / len(weights)
        return np.add.reduceat(moments, starts) / np.add.reduceat(weights, starts)


def holds_recogniser(folder: Path) -> bool:
    """Also where only some of its files are there, so that a damaged one is reported and not passed over."""
    return any((folder / name).exists() for name in FILES)


def _load_manifest(path: Path) -> dict[str, Any]:
    """The manifest, converted to today's format."""
    manifest = json.loads(path.read_bytes())
    if manifest["format"] == 2:
        return manifest | IMPLIED_BY_FORMAT_2
    if manifest["format"] != FORMAT:
        raise ModelError(
            f"{path.parent} is in reader format {manifest['format']}, and this version reads 2 and {FORMAT}"
        )
    return manifest


class Recogniser:
    """Safe to share between threads."""

    def __init__(self, folder: Path = BUNDLED) -> None:
        part = folder / MANIFEST
        try:
            manifest = _load_manifest(part)
            self.height, self.stride, self.channels, self._padding = (
                int(manifest[name]) for name in ("height", "stride", "channels", "padding")
            )
            self.scripts = frozenset(map(Script, manifest["scripts"]))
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
        # The network of format 2 has no axis for channels.
        self._shape = (1, self.height, -1, self.channels)[: len(self._columns.takes)]
        _, height, _, channels, *_ = *self._columns.takes, 1
        if (height, channels, self._columns.gives[-1], self._classes.gives[-1], len(self.grams.symbols)) != (
            self.height,
            self.channels,
            VECTOR.start + int(self._classes.takes[-1]),
            len(self.alphabet),
            len(self.alphabet),
        ):
            raise ModelError(f"the files of the recogniser in {folder} come from different models")
        index = {character: k for k, character in enumerate(self.alphabet)}
        self.classes_of = lru_cache(256)(lambda text: np.array([index.get(c, -1) for c in text], np.int32))
        """A text's classes. A character outside the alphabet is -1."""

    def search(self, view: View, most: int) -> tuple[str, ...]:
        """The view's best texts, the best first."""
        found = self.language.search(view.blank, view.classes, view.chances)[:most]
        texts = ("".join([self.alphabet[k] for k in classes]).replace(UNKNOWN, "") for classes, _ in found)
        return tuple(dict.fromkeys(" ".join(text.split()) for text in texts))

    def look(self, strips: Sequence[np.ndarray]) -> list[View]:
        """The view of each normalised strip, which does not depend on the other strips."""
        parts = [self._describe(strip) for strip in strips]
        columns = np.concatenate(parts)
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
            for s in (slice(*ends) for ends in pairwise(accumulate(map(len, parts), initial=0)))
        ]

    def _describe(self, strip: np.ndarray) -> np.ndarray:
        count, first = strip.shape[1] // self.stride, self._padding // self.stride
        strip = strip[:, : count * self.stride]
        padded = cv2.copyMakeBorder(
            strip, 0, 0, self._padding, self._padding, cv2.BORDER_CONSTANT, value=(MID_GREY,) * 4
        )
        return self._columns(padded.reshape(self._shape))[first : first + count]
