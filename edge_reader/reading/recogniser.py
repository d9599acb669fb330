"""The recogniser: its folder, and what its networks see in strips.

`columns.onnx` describes each column of a strip. Only where a character may stand does `classes.onnx`
compare that description with the whole alphabet, which makes a large alphabet affordable.
"""

from __future__ import annotations

import json
import math
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ModelError, SettingsError
from ..network import Network
from ..scripts import Script
from ._decode import align, centres, likeliest, likelihood
from .language import Grams, Steering
from .score import DEFAULT_WEIGHTS
from .strips import MID_GREY, Kind

FORMAT = 3
IMPLIED_BY_FORMAT_2 = {
    "height": 32,
    "stride": 4,
    "channels": 1,
    "padding": 8,
    "score_step": 0.2,
    "stretches": [1, 1],
    "scripts": ["latin", "digit", "hangul", "han", "kana"],
}
STRETCHES = 0.88, 0.8
"""A first strip of letters, and one of square characters, is narrowed so unless the manifest says otherwise.
That costs less and reads as well. Letters bear less of it, since pairs such as "ri" merge."""
FILES = MANIFEST, COLUMNS, CLASSES, LANGUAGE = "reader.json", "columns.onnx", "classes.onnx", "language.npz"
BUNDLED = Path(__file__).parents[1] / "models" / "reader"

# The parts of a column's output.
PRESENT, EDGES, KINDS = 0, slice(1, 3), slice(3, 3 + len(Kind))
VECTOR = slice(KINDS.stop, None)

KEPT = 24
"""Classes kept for each column."""
COMPARED_AT_ONCE = 96
"""Columns. Their scores for the whole alphabet must stay in the processor's cache."""
LEAST_PRESENT = -2.0
"""The log odds of a character below which a column is not compared with the alphabet."""
UNCOMPARED = -5.0
"""The log chance that such a column's character, if it has one, is any given one."""
UNKNOWN = "\ufffd"
"""The class of every character outside the alphabet. It is never written."""
DISALLOWED = 4.0
"""Nats against a character that the caller does not allow. Where it still wins, nothing is written."""
VETO = 14.0
"""The most nats that one view can hold against a text. A badly framed view is wrong with conviction."""
MOST_TEXTS = 4
"""That one view puts forward."""


@dataclass(frozen=True, slots=True, eq=False)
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
    unknown: float
    """The highest probability, at any column, of a character outside the alphabet."""
    texts: tuple[str, ...]
    """The best that the beam search found, the best first."""
    margin: float = 0
    """The share of the strip's length that lies beyond each end of the line."""
    likelihoods: dict[str, float] = field(default_factory=dict, repr=False)
    """Those that have been worked out, since each further view of a line asks for them again."""

    @property
    def centres(self) -> list[float]:
        """Where each character stands, in shares of the strip's length."""
        return centres(self.blank)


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
    """Safe to share between threads. With `allow`, it writes only those characters and the space."""

    def __init__(self, folder: Path = BUNDLED, allow: str | None = None) -> None:
        part = folder / MANIFEST
        try:
            manifest = _load_manifest(part)
            self._step = float(manifest["score_step"])
            self.height, self.stride, self.channels, self._padding = (
                int(manifest[name]) for name in ("height", "stride", "channels", "padding")
            )
            self.stretches = tuple(float(manifest.get("stretches", STRETCHES)[k]) for k in range(2))
            self.scripts = frozenset(map(Script, manifest["scripts"]))
            self.alphabet: str = manifest["alphabet"]
            weights = DEFAULT_WEIGHTS | manifest["calibration"]
            self.calibration = {name: float(weight) for name, weight in weights.items()}
            is_sound = 0.01 <= self._step <= 1 and self.stride > 0 and self.channels <= 2
            if not (is_sound and np.isfinite([*self.calibration.values(), *self.stretches]).all()):
                raise ValueError("a number is out of its range")
            self.steering, space = Steering(**manifest["steering"]), self.alphabet.index(" ")
            self.grams = Grams.load(part := folder / LANGUAGE)
            self.language = self.grams.steered(self.steering, space)
        except ModelError:
            raise
        except Exception as error:  # JSON, NumPy, zip and zlib each fail in their own ways.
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
        self._index = {character: k for k, character in enumerate(self.alphabet)}
        self._is_barred = np.array([character == UNKNOWN for character in self.alphabet], np.uint8)
        self.allowed = None if allow is None else self._allow(allow)
        self.classes_of = lru_cache(1 << 10)(self._classes_of)

    def views_of(self, strips: Iterable[np.ndarray], margins: Sequence[float] = ()) -> list[View]:
        """The view of each normalised strip, with its `View.margin`.

        Each is described alone, so that no line depends on another. The rest goes column by column, and is
        done for all at once.
        """
        described = [self._describe(strip) for strip in strips]
        columns = np.concatenate(described)
        blank, classes, chances, unknown = self._compare(columns)
        edges, odds = columns[:, EDGES].copy(), columns[:, KINDS].astype(float)
        ends = list(accumulate(map(len, described), initial=0))
        kinds = np.add.reduceat(odds - np.log(np.exp(odds).sum(axis=1, keepdims=True)), ends[:-1])
        unknown, views = np.maximum.reduceat(unknown, ends[:-1]), []
        for k, (start, stop) in enumerate(pairwise(ends)):
            own = blank[start:stop], classes[start:stop], chances[start:stop]
            whole = edges[start:stop], kinds[k] / (stop - start), float(unknown[k])
            views.append(View(*own, *whole, self._search(*own), margins[k] if margins else 0))
        return views

    def likelihood(self, view: View, text: str) -> float:
        """The log chance that the network gives to a text over all of its alignments, within the VETO."""
        if (known := view.likelihoods.get(text)) is None:
            floor = -math.inf if text == view.texts[0] else self.likelihood(view, view.texts[0]) - VETO
            fit = likelihood(view.blank, view.classes, view.chances, self.classes_of(text))
            view.likelihoods[text] = known = max(fit, floor)
        return known

    def align(self, view: View, text: str) -> tuple[list[int], list[float]]:
        """The column of each character, and its probability. Both are empty if the text cannot fit."""
        return align(view.blank, view.classes, view.chances, self.classes_of(text))

    def prior(self, text: str) -> float:
        """The nats that the character model adds to a text's likelihood."""
        return self.language.prior(self.classes_of(text))

    def _compare(self, columns: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each column's `blank`, `classes` and `chances`, and its probability of an unknown character."""
        odds = columns[:, PRESENT]
        blank, compared = -np.logaddexp(0, odds), (odds > LEAST_PRESENT).nonzero()[0]
        classes = np.full((len(columns), KEPT), -1, np.int32)
        chances, barred = np.full((len(columns), KEPT), UNCOMPARED, np.float32), np.zeros_like(blank)
        parts = math.ceil(len(compared) / COMPARED_AT_ONCE)
        for rows in (compared[part::parts] for part in range(parts)):
            scores = self._classes(columns[rows, VECTOR]).astype(np.uint8, copy=False)
            if self.allowed:
                scores -= np.minimum(scores, self._is_barred * np.uint8(min(DISALLOWED / self._step, 255)))
            classes[rows], chances[rows], barred[rows] = likeliest(scores, self._step, KEPT, self._is_barred)
        chances += (blank + odds)[:, None]
        barred *= np.exp(blank + odds)
        if not self.allowed:
            return blank, classes, chances, barred
        # A character that is not allowed counts as a blank, so leaving it out casts no doubt on the rest.
        with np.errstate(divide="ignore"):
            return np.logaddexp(blank, np.log(barred)), classes, chances, np.zeros_like(barred)

    def _search(self, *columns: np.ndarray) -> tuple[str, ...]:
        found = self.language.search(*columns)[:MOST_TEXTS]
        return tuple({" ".join("".join([self.alphabet[k] for k in text]).split()): None for text, _ in found})

    def _classes_of(self, text: str) -> np.ndarray:
        """A character outside the alphabet is -1."""
        return np.array([self._index.get(character, -1) for character in text], np.int32)

    def _allow(self, characters: str) -> frozenset[str]:
        """Bar all other classes. A full-width or decomposed character is allowed as it is read."""
        composed = unicodedata.normalize("NFC", characters)
        forms = (c if c in self._index else unicodedata.normalize("NFKC", c) for c in composed)
        allowed = frozenset("".join(filter(str.isprintable, forms)) + " ")
        if missing := sorted(allowed - self._index.keys()):
            raise SettingsError(f"allow has {' '.join(missing)}, which the recogniser cannot read")
        self._is_barred |= np.array([character not in allowed for character in self.alphabet])
        return allowed

    def _describe(self, strip: np.ndarray) -> np.ndarray:
        count, first = strip.shape[1] // self.stride, self._padding // self.stride
        if self._padding:
            strip = np.pad(strip, ((0, 0), (self._padding,) * 2, (0, 0)), constant_values=MID_GREY)
        return self._columns(strip.reshape(self._shape))[first : first + count]
