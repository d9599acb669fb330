"""The recogniser's network: convolutions that describe each column, and a table of characters."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import nn

from edge_reader.reading.recogniser import KINDS
from edge_reader.reading.strips import HEIGHT, MID_GREY, SPREAD, STRIDE

from ..synth.fonts import EM, find_faces, glyph
from ..training.layers import layer

CHANNELS = 2
DILATIONS = (1, 2, 4)
GAP = STRIDE * max(DILATIONS)
"""Pixels between two strips of a training row. No layer reaches across so many."""
JAMO = "\u1100", 256  # The block of the letters that Hangul syllables are made of.


class Size(NamedTuple):
    strokes: int = 1
    parts: int = 3
    """Residual layers at a quarter, and at an eighth, of the strip's height."""
    width: int = 320
    """Channels of the layers that see whole columns."""
    vector: int = 160


class Columns(nn.Module):
    """(rows, HEIGHT, STRIDE * columns, CHANNELS) bytes to each column's vector and its other figures."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        # Pixels go in squares of four: an 8-bit convolution pays for each tap, and little for more channels.
        self.stem = nn.ModuleList([layer(4 * CHANNELS, 32, 3, 1, 1), layer(32, 64, 3, 2, 1)])
        self.strokes = nn.ModuleList(layer(64, 64, 3, 1, 1) for _ in range(size.strokes))
        self.narrow = layer(64, 128, 3, (2, 1), 1)
        self.parts = nn.ModuleList(layer(128, 128, 3, 1, 1) for _ in range(size.parts))
        self.gather = layer(128, size.width, (HEIGHT // 8, 1))
        self.context = nn.ModuleList(
            layer(size.width, size.width, (1, 3), 1, (0, step), (1, step)) for step in DILATIONS
        )
        self.vectors = nn.Conv2d(size.width, size.vector, 1)
        self.figures = nn.Conv2d(size.width, KINDS.stop, 1)

    def forward(
        self, strips: torch.Tensor, is_strip: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """In training, a row holds several strips, and `is_strip` marks their columns.

        The gaps are then cleared before each layer, so that a strip comes out as it would alone.
        """
        rows = strips.shape[0]

        def cleared(maps: torch.Tensor) -> torch.Tensor:
            if is_strip is None:
                return maps
            mask = is_strip.view(rows, 1, 1, -1)
            return maps * mask.repeat_interleave(maps.shape[3] // mask.shape[3], 3)

        squares = strips.reshape(rows, HEIGHT // 2, 2, -1, 2 * CHANNELS).transpose(2, 3)
        maps = (
            squares.reshape(rows, HEIGHT // 2, -1, 4 * CHANNELS).permute(0, 3, 1, 2).float() - MID_GREY
        ) / SPREAD
        for step in self.stem:
            maps = step(cleared(maps))
        for blocks, then in ((self.strokes, self.narrow), (self.parts, self.gather), (self.context, None)):
            for block in blocks:
                maps = maps + block(cleared(maps))
            maps = then(cleared(maps)) if then else maps
        vectors = self.vectors(maps).permute(0, 2, 3, 1).flatten(0, 2)
        with torch.autocast(maps.device.type, enabled=False):
            return vectors, self.figures(maps.float()).permute(0, 2, 3, 1).flatten(0, 2)


class Table(nn.Module):
    """A Hangul row is a vector of its own plus its letters', so rare syllables learn from common ones."""

    jamo: torch.Tensor
    syllables: torch.Tensor

    def __init__(self, alphabet: str, vector: int) -> None:
        super().__init__()
        self.own = nn.Parameter(torch.zeros(len(alphabet), vector))
        self.shared = nn.Parameter(torch.zeros(JAMO[1], vector))
        self.bias = nn.Parameter(torch.zeros(len(alphabet)))
        syllables = [index for index, character in enumerate(alphabet) if "가" <= character <= "힣"]
        jamo = torch.zeros(len(syllables), JAMO[1])
        for row, index in enumerate(syllables):
            jamo[
                row, [ord(letter) - ord(JAMO[0]) for letter in unicodedata.normalize("NFD", alphabet[index])]
            ] = 1
        self.register_buffer("syllables", torch.tensor(syllables, dtype=torch.long), persistent=False)
        self.register_buffer("jamo", jamo, persistent=False)

    def forward(self) -> torch.Tensor:
        return self.own.index_add(0, self.syllables, (self.jamo @ self.shared).float())


class Recogniser(nn.Module):
    def __init__(self, alphabet: str, size: Size = Size()) -> None:  # noqa: B008
        super().__init__()
        self.alphabet = alphabet
        self.columns = Columns(size).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.table = Table(alphabet, size.vector)


def glyph_pictures(alphabet: str) -> np.ndarray:
    """(characters, pixels): each one small and blurred, with a length of one. Like shapes give like rows."""
    faces = sorted(
        find_faces(":lang=ja:lang=ko"),
        key=lambda face: (face.family != "Noto Sans CJK JP", abs(face.weight - 100)),
    )
    pictures = np.zeros((len(alphabet), 20, 20), np.float32)
    for picture, character in zip(pictures, alphabet, strict=True):
        if drawn := next(filter(None, (glyph(face, character) for face in faces)), None):
            shift = np.array([[1, 0, (EM - drawn.ink.shape[1]) / 2], [0, 1, 0.88 * EM + drawn.top]])
            square = cv2.GaussianBlur(cv2.warpAffine(drawn.ink, shift, (EM, EM)), (0, 0), 1.5)
            picture[:] = cv2.resize(square, picture.shape, interpolation=cv2.INTER_AREA)
    rows = pictures.reshape(len(alphabet), -1)
    rows -= rows.mean(axis=0)
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)


def new_recogniser(alphabet: str) -> Recogniser:
    """The table starts from the main components of the characters' shapes."""
    model = Recogniser(alphabet)
    left, strengths, _ = np.linalg.svd(glyph_pictures(alphabet), full_matrices=False)
    rows = (left * np.sqrt(strengths))[:, : model.table.own.shape[1]]
    with torch.no_grad():
        model.table.own[:, : rows.shape[1]] = torch.from_numpy(
            rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)
        )
        model.columns.figures.weight *= 0.1
    return model
