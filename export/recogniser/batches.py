"""Mixes drawn and real lines, and packs them end to end into the rows of a batch."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import accumulate
from random import Random

import numpy as np

from edge_reader.reading.strips import HEIGHT, MID_GREY, STRIDE, Kind, normalise, unstack

from ..synth.chance import pick
from .drawing import Example, draw, patch, photograph
from .lettering import set_column, set_other_script, set_row, set_symbols
from .photos import Photos, show
from .texts import LANGUAGES, Texts

GAP = 8
"""Pixels between two strips of a row."""
ROWS, WIDTH = 4, 2560
SHARES = {"row": 62, "photo": 19, "unstacked": 6.5, "column": 5.5, "other": 4, "symbols": 1, "background": 2}
OVERTURNED = {Kind.ROW: 0.045, Kind.COLUMN: 0.35}
LONGEST_TEXT = {"en": 18}
LONGEST_SQUARE_TEXT = 11


IN_COLUMNS = {"en": 0.05, "ja": 0.35}


@dataclass(frozen=True)
class Mix:
    sources: Mapping[str, float]
    languages: Mapping[str, float]
    has_random_words: bool = True


TRAINING = Mix(SHARES, LANGUAGES)
REAL_WORDS = Mix(SHARES, LANGUAGES, has_random_words=False)


@dataclass(frozen=True)
class Batch:
    pixels: np.ndarray
    """(ROWS, HEIGHT, WIDTH) uint8."""
    examples: list[Example]
    starts: list[int]
    """Each example's first column, counting through the rows."""


class Batches:
    def __init__(self, texts: Texts, photos: Photos, alphabet: Collection[str], mix: Mix = TRAINING) -> None:
        self._mix = mix
        self._texts, self._photos, self._alphabet = texts, photos, set(alphabet)
        known = [all(c in self._alphabet for c in crop.text if c.isalnum()) for crop in photos.crops]
        self._cumulative = list(accumulate(w * k for w, k in zip(photos.weights, known, strict=True)))
        # A few crops are soon learnt by heart, so they are shown less often.
        self._shares = {
            **mix.sources,
            "photo": mix.sources.get("photo", 0) * min(sum(known) / 2000, 1) ** 0.5,
        }

    def draw(self, rng: Random, rows: int = ROWS) -> Batch:
        pixels = np.full((rows, HEIGHT, WIDTH), MID_GREY, np.uint8)
        examples, starts, filled = [], [], [GAP] * rows
        misses = 0
        while misses < 2:
            example = self.example(rng)
            width = example.strip.shape[1]
            row = next((row for row in range(rows) if filled[row] + width <= WIDTH), None)
            if row is None:
                misses += 1
                continue
            pixels[row, :, filled[row] : filled[row] + width] = example.strip
            examples.append(example)
            starts.append((row * WIDTH + filled[row]) // STRIDE)
            filled[row] += width + GAP
        return Batch(pixels, examples, starts)

    def example(self, rng: Random) -> Example:
        source = pick(rng, self._shares)
        while (example := self._attempt(rng, source)) is None:
            source = source if rng.random() < 0.8 else "row"
        if rng.random() < OVERTURNED.get(example.kind, 0):
            example = example.overturned()
        elif example.kind == Kind.OTHER_SCRIPT and rng.random() < 0.1:
            example = replace(example, strip=example.strip[::-1, ::-1], edges=None)
        strip = normalise(example.strip, 1)[..., 0]
        # The rule for which is ink and which is board fails more often on photos than on drawn lines.
        return replace(example, strip=_inverted(strip) if rng.random() < 0.04 else strip)

    def _attempt(self, rng: Random, source: str) -> Example | None:
        backgrounds = self._photos.backgrounds
        if source == "photo":
            return show(rng, rng.choices(self._photos.crops, cum_weights=self._cumulative)[0])
        if source == "background":
            return Example(
                photograph(rng, patch(rng, backgrounds, STRIDE * rng.randint(6, 36)), 12), Kind.NOT_TEXT
            )
        if source == "symbols":
            return draw(rng, set_symbols(rng), Kind.NOT_TEXT, backgrounds)
        if source == "other":
            lettering = set_other_script(rng)
            return draw(rng, lettering, Kind.OTHER_SCRIPT, backgrounds) if lettering else None

        language = pick(
            rng, self._mix.languages if source == "row" else {**self._mix.languages, **IN_COLUMNS}
        )
        text = self._texts.line(rng, language, random=self._mix.has_random_words)[
            : LONGEST_TEXT.get(language, LONGEST_SQUARE_TEXT)
        ]
        text = " ".join(text.split()) if source == "row" else text.replace(" ", "").upper()[:7]
        if not (any(map(str.isalnum, text)) and self._alphabet.issuperset(text + text.upper())):
            return None
        if source == "row":
            lettering = set_row(rng, text, language)
            return draw(rng, lettering, Kind.ROW, backgrounds) if lettering else None
        if (lettering := set_column(rng, text, language)) is None:
            return None
        column = draw(rng, lettering, Kind.COLUMN, backgrounds)
        if source == "column":
            return column
        assert column.centres is not None
        row = unstack(column.strip, column.centres + np.array([rng.gauss(0, 1.3) for _ in text]))
        return Example(row, Kind.ROW, text, (np.arange(len(text)) + 0.5) * HEIGHT)


def _inverted(strip: np.ndarray) -> np.ndarray:
    return (2 * MID_GREY - strip.astype(np.int16)).clip(0, 255).astype(np.uint8)
