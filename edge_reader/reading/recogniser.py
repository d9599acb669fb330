"""The recogniser: its folder, and what its networks see in strips.

`columns.onnx` describes each column of a strip. Only where a character may stand does `classes.onnx`
compare that description with the whole alphabet, which makes a large alphabet affordable.
"""

from __future__ import annotations

import json
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ModelError, SettingsError
from ..network import Network
from ..scripts import Script
from ._columns import Columns, View
from .language import Grams, Steering
from .score import DEFAULT_WEIGHTS
from .strips import MID_GREY, NARROWEST, Kind

FORMAT = 3
IMPLIED_BY_FORMAT_2 = {
    "height": 32,
    "stride": 4,
    "channels": 1,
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
COMPARED_AT_ONCE = 48
"""Columns. Their scores for the whole alphabet must stay in the processor's cache."""
LEAST_PRESENT = -2.0
"""The log odds of a character below which a column is not compared with the alphabet."""
CLASS_BLOCK = 16
"""The table of classes may be padded to a multiple of this, with which its product is quicker."""
UNKNOWN = "\ufffd"
"""The class of every character outside the alphabet. It is never written."""
DISALLOWED = 4.0
"""Nats against a character that the caller does not allow. Where it still wins, nothing is written."""


def holds_recogniser(folder: Path) -> bool:
    """Also where only some of its files are there, so that a damaged one is reported and not passed over."""
    return any((folder / name).exists() for name in FILES)


class _OlderColumns(Network):
    """The network of format 2 takes one grey strip at a time. This makes it take strips as today's does."""

    PADDING, SPARE = 8, 2
    """The grey pixels that it needs at each end, and the columns that those give."""

    def __init__(self, source: Path) -> None:
        super().__init__(source)
        self.takes = [*self.takes, 1]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        ends = (0, 0), (0, 0), (self.PADDING, self.PADDING)
        padded, run = np.pad(values[..., 0], ends, constant_values=MID_GREY), super().__call__
        return np.concatenate([run(strip[None])[self.SPARE : -self.SPARE] for strip in padded])


def _load_manifest(path: Path) -> tuple[dict[str, Any], type[Network]]:
    """The manifest in today's format, and the class that runs the folder's COLUMNS."""
    manifest = json.loads(path.read_bytes())
    if manifest["format"] == 2:
        return manifest | IMPLIED_BY_FORMAT_2, _OlderColumns
    if manifest["format"] != FORMAT:
        raise ModelError(
            f"{path.parent} is in reader format {manifest['format']}, and this version reads 2 and {FORMAT}"
        )
    return manifest, Network


class Recogniser:
    """Safe to share between threads. With `allow`, it writes only those characters and the space."""

    def __init__(self, folder: Path = BUNDLED, allow: str | None = None) -> None:
        part = folder / MANIFEST
        mismatch = ModelError(f"the files of the recogniser in {folder} come from different models")
        try:
            manifest, runner = _load_manifest(part)
            self._step = float(manifest["score_step"])
            self.height, self.stride, self.channels = (
                int(manifest[name]) for name in ("height", "stride", "channels")
            )
            self.stretches = tuple(float(manifest.get("stretches", STRETCHES)[k]) for k in range(2))
            self.scripts = frozenset(map(Script, manifest["scripts"]))
            self.alphabet: str = manifest["alphabet"]
            weights = DEFAULT_WEIGHTS | manifest["calibration"]
            self.calibration = {name: float(weight) for name, weight in weights.items()}
            is_sound = 0.01 <= self._step <= 1 and self.stride > 0 and self.channels <= 2
            if not (is_sound and np.isfinite([*self.calibration.values(), *self.stretches]).all()):
                raise ValueError("a number is out of its range")
            self.steering = Steering(**manifest["steering"])
            self.grams = Grams.load(part := folder / LANGUAGE)
            if len(self.grams.symbols) != len(self.alphabet):
                raise mismatch
            self.language = self.grams.steered(self.steering, self.alphabet)
        except ModelError:
            raise
        except Exception as error:  # JSON, NumPy, zip and zlib each fail in their own ways.
            raise ModelError(f"the recogniser's {part} is missing or damaged") from error
        self._columns, self._classes = runner.load(folder / COLUMNS), Network.load(folder / CLASSES)
        shape = self.height, self.channels, VECTOR.start + int(self._classes.takes[-1])
        spare = int(self._classes.gives[-1]) - len(self.alphabet)
        is_alphabet = spare in (0, -len(self.alphabet) % CLASS_BLOCK)
        if (*self._columns.takes[1::2], self._columns.gives[-1]) != shape or not is_alphabet:
            raise mismatch
        # With a wrong stride, one strip of a batch would get the columns of the next.
        blank = np.zeros((1, self.height, NARROWEST * self.stride, self.channels), np.uint8)
        if len(self._columns(blank)) != NARROWEST:
            raise mismatch
        self._is_barred = np.array([character == UNKNOWN for character in self.alphabet], np.uint8)
        self.allowed = None if allow is None else self._allow(allow)

    def views_of(self, strips: Iterable[np.ndarray], margins: Sequence[float]) -> list[View]:
        """The view of each normalised strip. No view depends on the other strips.

        Neighbours of one width go through the network together, which is quicker.
        """
        described, ends = [], [0]
        for shape, alike in groupby(strips, np.shape):
            # NumPy would let go of the GIL for each strip, and then have to wait for it.
            batch = np.frombuffer(b"".join(strip.data for strip in alike), np.uint8).reshape(-1, *shape)
            described.append(self._columns(batch))
            ends += [ends[-1] + shape[1] // self.stride * (k + 1) for k in range(len(batch))]
        columns = self._compare(np.concatenate(described))
        texts = self.language.search(columns.blank, columns.classes, columns.chances, ends)
        rows = zip(pairwise(ends), texts, margins, strict=True)
        return [View(columns, start, stop, own, margin) for (start, stop), own, margin in rows]

    def _compare(self, described: np.ndarray) -> Columns:
        odds = described[:, PRESENT]
        columns = Columns(odds, described[:, EDGES], described[:, KINDS], KEPT, self.language.index)
        (compared,) = (odds > LEAST_PRESENT).nonzero()
        for start in range(0, len(compared), COMPARED_AT_ONCE):
            rows = compared[start : start + COMPARED_AT_ONCE]
            scores = np.asarray(self._classes(described[rows, VECTOR]), np.uint8).reshape(len(rows), -1)
            if self.allowed:
                own = scores[:, : len(self.alphabet)]
                own -= np.minimum(own, self._is_barred * np.uint8(min(DISALLOWED / self._step, 255)))
            columns.compare(rows, scores, self._step, self._is_barred)
        if self.allowed:
            # A character that is not allowed counts as a blank, so leaving it out casts no doubt on the rest.
            with np.errstate(divide="ignore"):
                columns.blank[:], columns.barred[:] = np.logaddexp(columns.blank, np.log(columns.barred)), 0
        return columns

    def _allow(self, characters: str) -> frozenset[str]:
        """Bar all other classes. A full-width or decomposed character is allowed as it is read."""
        composed, known = unicodedata.normalize("NFC", characters), self.language.index.keys()
        forms = (c if c in known else unicodedata.normalize("NFKC", c) for c in composed)
        allowed = frozenset("".join(filter(str.isprintable, forms)) + " ")
        if missing := sorted(allowed - known):
            raise SettingsError(f"allow has {' '.join(missing)}, which the recogniser cannot read")
        self._is_barred |= np.array([character not in allowed for character in self.alphabet])
        return allowed
