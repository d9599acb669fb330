"""The strips that the recogniser learns from: drawn lines of every kind, and crops of photos."""

from __future__ import annotations

from dataclasses import replace
from random import Random

import numpy as np

from edge_reader.reading.recogniser import UNKNOWN
from edge_reader.reading.strips import HEIGHT, MID_GREY, STRIDE, Kind, normalise, unstack

from ..synth.chance import Urn, pick
from ..synth.design import MIDDLE, Design, Mark, row, rule
from ..synth.fonts import faces_for
from ..synth.phrases import SHORT_NUMBERS, words
from ..synth.pictograms import pictogram
from ..synth.scripts import SCRIPTS, Writing
from ..synth.strips import Example, captured, draw_strip, patch
from ..synth.typeset import LEADER, typeset
from ..synth.writer import choose_type, spaced_out, ways_of
from .network import CHANNELS
from .photos import Photos, show
from .texts import Texts

SHARES = {"row": 66, "photo": 15, "unstacked": 7, "column": 5, "other": 4, "symbols": 1, "background": 2}
ENOUGH_CROPS = 2000
"""Fewer are soon learnt by heart, so they are shown less often."""
IN_COLUMNS = Urn({"en": 0.04, "ko": 0.2, "ja": 0.3, "zh-Hans": 0.16, "zh-Hant": 0.3})
OVERTURNED = {Kind.ROW: 0.04, Kind.COLUMN: 0.35}
LONGEST_LETTERS, LONGEST_SQUARES, LONGEST_COLUMN = 18, 11, 7
# Shares of the drawn lines.
UNKNOWN_SHARE, LEADER_SHARE, SPREAD_SHARE, PICTOGRAM_SHARE = 0.02, 0.04, 0.1, 0.05
INVERTED_SHARE = 0.04
"""The rule for which is ink and which is board fails more often on photos than on drawn lines."""
FACES_TRIED = 6


class Examples:
    def __init__(self, texts: Texts, photos: Photos, *, random_words: bool = True) -> None:
        self.texts, self.photos, self._random_words = texts, photos, random_words
        self._alphabet, self._crops = set(texts.alphabet), Urn(photos.crops)
        share = SHARES["photo"] * min(len(photos.crops) / ENOUGH_CROPS, 1) ** 0.5
        self._sources = Urn(SHARES | {"photo": share})

    def coloured(self, rng: Random) -> Example:
        """An example as a camera gives it. A character outside the alphabet is labelled UNKNOWN."""
        source = self._sources(rng)
        while (example := self._attempt(rng, source)) is None:
            source = source if rng.random() < 0.8 else "row"
        if rng.random() < OVERTURNED.get(example.kind, 0.1 * (example.kind == Kind.OTHER_SCRIPT)):
            example = example.overturned()
        return replace(example, text="".join(c if c in self._alphabet else UNKNOWN for c in example.text))

    def numbered(self, rng: Random) -> Example | None:
        """A row of a word and a number, if a font has them."""
        return self._row(rng, *self.texts.numbered_word(rng, self.texts.languages(rng)))

    def normalised(self, rng: Random) -> Example:
        """An example as the network takes it."""
        example = self.coloured(rng)
        strip = normalise(example.strip, CHANNELS)
        if rng.random() < INVERTED_SHARE:
            strip[..., 0] = 2 * MID_GREY - np.minimum(strip[..., 0], 2 * MID_GREY)
        return replace(example, strip=strip)

    def _attempt(self, rng: Random, source: str) -> Example | None:
        if source == "photo":
            crop = self._crops(rng)
            return Example(show(rng, crop), Kind.ROW, "".join(filter(str.isalnum, crop.text)))
        if source == "background":
            width = STRIDE * rng.randint(6, 36)
            pixels = captured(rng, patch(rng, self.photos.backgrounds, width, HEIGHT), 0.8, False, width)
            return Example(pixels, Kind.NOT_TEXT, centres=np.empty(0))
        if source == "symbols":
            return self._drawn(rng, _symbols(rng), Kind.NOT_TEXT)
        if source == "other":
            ways = ways_of(SCRIPTS["other"])
            writing = pick(rng, ways) if ways else None
            line = _set(rng, words(rng, writing, rng.choice((1, 1, 2))), writing) if writing else None
            return self._drawn(rng, line, Kind.OTHER_SCRIPT)
        language = (self.texts.languages if source == "row" else IN_COLUMNS)(rng)
        text, writing = self.texts.line(rng, language, random=self._random_words)
        text = " ".join(text[: LONGEST_SQUARES if writing.square else LONGEST_LETTERS].split())
        if not (any(map(str.isalnum, text)) and self._alphabet.issuperset(text + text.upper())):
            return None
        if rng.random() < UNKNOWN_SHARE:
            text = self.texts.with_unknown(rng, text, language)
        if source == "row":
            return self._row(rng, text, writing)
        return self._column(rng, text, writing, unstacked=source == "unstacked")

    def _row(self, rng: Random, text: str, writing: Writing) -> Example | None:
        if rng.random() < LEADER_SHARE and not writing.families:
            price = SHORT_NUMBERS(rng) + rng.choice((*writing.counters[:1], ""))
            text = rng.choice(("{}\t{}", "{}\t{}", "{}\t", "\t{1}")).format(text[:8].strip(), price)
        is_spread = rng.random() < SPREAD_SHARE and len(text) < 7 and LEADER not in text
        line = _set(rng, text, writing, rng.uniform(0.3, 1.7) if is_spread else None)
        if line and rng.random() < PICTOGRAM_SHARE:
            parts = [line, pictogram(rng, line.height * rng.uniform(0.7, 1.15))]
            line = row(parts[:: rng.choice((1, -1))], rng.uniform(0.1, 0.5), MIDDLE)
        return self._drawn(rng, line, Kind.ROW)

    def _column(self, rng: Random, text: str, writing: Writing, *, unstacked: bool) -> Example | None:
        gap = rng.choice((0.06, 0.1, rng.uniform(0, 0.3), rng.uniform(0, 0.9)))
        text = text.replace(" ", "").upper()[:LONGEST_COLUMN]
        column = self._drawn(rng, _set(rng, text, writing, gap, vertical=True), Kind.COLUMN)
        if not (column and unstacked):
            return column
        assert column.centres is not None
        pixels = unstack(column.strip, column.centres + np.array([rng.gauss(0, 1.3) for _ in column.text]))
        return Example(pixels, Kind.ROW, column.text, (np.arange(len(column.text)) + 0.5) * HEIGHT)

    def _drawn(self, rng: Random, line: Design | None, kind: Kind) -> Example | None:
        return draw_strip(rng, line, kind, self.photos.backgrounds) if line else None


def _set(
    rng: Random, text: str, writing: Writing, spacing: float | None = None, *, vertical: bool = False
) -> Design | None:
    """The text in some type. Rare characters are missing from most faces, so several are tried."""
    for _ in range(FACES_TRIED if faces_for(writing.language, writing.families) else 0):
        style = choose_type(rng, writing)
        style = style if spacing is None else spaced_out(style, writing, spacing, vertical=vertical)
        if line := typeset(text, writing.script, style):
            return line
    return None


def _symbols(rng: Random) -> Design:
    """Pictograms, or a row of like shapes such as windows and railings, merged into a line with no text."""
    block, are_blocks = rule(rng.uniform(0.05, 1), 1), rng.random() < 0.3
    count = rng.randint(5, 9) if are_blocks else rng.randint(1, 3)
    parts = [block if are_blocks else pictogram(rng, 1) for _ in range(count)]
    design = row(parts, rng.uniform(0.06, 0.5), MIDDLE)
    nothing = Mark(np.zeros((1, 1), np.uint8), 0, 0, design.width, design.height, "symbols")
    return replace(design, marks=(*design.marks, nothing))
