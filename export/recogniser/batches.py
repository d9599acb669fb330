"""Packs examples end to end into the rows of a batch, with all that the losses need as arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from edge_reader.reading.strips import HEIGHT, MID_GREY, STRIDE, Kind

from ..synth.strips import Example
from .examples import Examples
from .network import CHANNELS, GAP

WIDTH = 2560
"""Pixels of a row."""
MARKS = " .,-'():&!/·"
"""These are among every batch's classes."""
NO_KIND = -1


class Batch(NamedTuple):
    """Columns are counted through all the rows."""

    pixels: torch.Tensor
    """(rows, HEIGHT, WIDTH, CHANNELS) uint8."""
    # For each column.
    kinds: torch.Tensor
    """NO_KIND in the gaps between strips."""
    edges: torch.Tensor
    """(columns, 2), and NaN where they are not known."""
    is_empty: torch.Tensor
    is_photo: torch.Tensor
    # For each character of a drawn row.
    centres: torch.Tensor
    """The first of the two columns round its centre."""
    centre_classes: torch.Tensor
    # For each line that CTC runs on.
    starts: torch.Tensor
    own_classes: torch.Tensor
    """(lines, most characters): the classes of a line's distinct characters."""
    targets: torch.Tensor
    """(lines, most characters): its text, as places in that list, from 1."""
    is_row: torch.Tensor
    classes: torch.Tensor
    """All that occur in the batch. The first `marks` of them are no letters or digits."""
    # These stay on the processor, which needs them to size the work.
    widths: list[int]
    lengths: list[int]
    marks: int
    photo_characters: int

    def to(self, device: torch.device) -> Batch:
        return Batch(*(part.to(device) if isinstance(part, torch.Tensor) else part for part in self))  # type: ignore[arg-type]


class Batches(torch.utils.data.Dataset):
    """Batch number n depends on n and the seed alone."""

    def __init__(self, examples: Examples, rows: int, seed: int) -> None:
        self.examples, self._rows, self._seed = examples, rows, seed
        self._index = {character: k for k, character in enumerate(examples.texts.alphabet)}

    def __getitem__(self, number: int) -> Batch:
        rng = Random(f"{self._seed} {number}")
        placed, filled, misses = [], [0] * self._rows, 0
        while misses < 2:
            example = self.examples.normalised(rng)
            width = example.strip.shape[1]
            if (row := next((k for k, used in enumerate(filled) if used + width <= WIDTH), None)) is None:
                misses += 1
                continue
            placed.append((example, row * WIDTH + filled[row]))
            filled[row] += width + GAP
        return batch_of(placed, self._rows, self._index)


def batch_of(placed: Sequence[tuple[Example, int]], rows: int, index: Mapping[str, int]) -> Batch:
    """Each example comes with its first pixel, counted through the rows. `index` gives the classes."""
    pixels, count = np.full((rows, HEIGHT, WIDTH, CHANNELS), MID_GREY, np.uint8), rows * WIDTH // STRIDE
    kinds, edges = np.full(count, NO_KIND), np.full((count, 2), np.nan, np.float32)
    is_empty, is_photo = np.zeros(count, bool), np.zeros(count, bool)
    centres, centre_classes, lines = [], [], []
    for example, left in placed:
        (row, x), width = divmod(left, WIDTH), example.strip.shape[1]
        pixels[row, :, x : x + width] = example.strip
        span = slice(left // STRIDE, (left + width) // STRIDE)
        kinds[span], is_photo[span] = example.kind, example.is_photo
        if example.edges is not None:
            edges[span] = example.edges.T
        if example.kind in (Kind.ROW_OVERTURNED, Kind.OTHER_SCRIPT):
            continue
        # In a column, the network need only say where the characters are, so they count as one class.
        text = [index[c] if example.kind == Kind.ROW else 0 for c in example.text]
        lines.append((span.start, width // STRIDE, text, example.kind == Kind.ROW))
        if example.centres is not None:
            at = span.start + example.centres / STRIDE - 0.5
            is_empty[span] = np.abs(np.arange(span.start, span.stop)[:, None] - at).min(axis=1, initial=9) > 1
            if example.kind == Kind.ROW:
                centres += at.clip(span.start, span.stop - 1.01).astype(int).tolist()
                centre_classes += text

    starts, widths, texts, is_row = zip(*lines, strict=True)
    own, targets = np.zeros((2, len(texts), max(*map(len, texts), 1)), np.int64)
    for number, text in enumerate(texts):
        distinct = list(dict.fromkeys(text))
        own[number, : len(distinct)], targets[number, : len(text)] = (
            distinct,
            [1 + distinct.index(c) for c in text],
        )
    seen = dict.fromkeys(MARKS + "".join(example.text for example, _ in placed))
    marks = [index[c] for c in seen if not c.isalnum()]
    classes = marks + [index[c] for c in seen if c.isalnum()]
    arrays = pixels, kinds, edges, is_empty, is_photo, np.array(centres, int), np.array(centre_classes, int)
    tensors = map(torch.as_tensor, (*arrays, starts, own, targets, is_row, classes))
    in_photos = sum(len(example.text) for example, _ in placed if example.is_photo)
    return Batch(*tensors, list(widths), list(map(len, texts)), len(marks), in_photos)  # type: ignore[call-arg,arg-type]
