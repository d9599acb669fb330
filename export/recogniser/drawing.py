"""Makes lettering look like a strip cut from a photo. The numbers are each look's odds and range."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random

import cv2
import numpy as np

from edge_reader.reading.strips import HEIGHT, NARROWEST, STRIDE, Kind

from ..synth.chance import either_sign, log_uniform
from ..synth.fonts import EM
from .lettering import Lettering

FINE = 2
"""Shapes are made at this multiple of a strip's size."""
CELL = 16
"""Fine pixels between the points of the grid that bends the lettering."""


@dataclass(frozen=True)
class Example:
    strip: np.ndarray
    kind: Kind
    text: str = ""
    centres: np.ndarray | None = None
    """The x of each character. Photos have none."""
    edges: np.ndarray | None = None
    """(2, columns): the top and the bottom of the ink, in shares of the strip's height."""

    def overturned(self) -> Example:
        centres = None if self.centres is None else self.strip.shape[1] - self.centres[::-1]
        edges = None if self.edges is None else 1 - self.edges[::-1, ::-1]
        return replace(
            self, strip=self.strip[::-1, ::-1], kind=Kind(self.kind + 2), centres=centres, edges=edges
        )


@cache
def _noise() -> np.ndarray:
    return np.random.default_rng(0).standard_normal((256, 4096), np.float32)


def noise(rng: Random, height: int, width: int) -> np.ndarray:
    y, x = rng.randrange(256 - height), rng.randrange(4096 - width)
    return _noise()[y : y + height, x : x + width]


def clouds(rng: Random, shape: tuple[int, ...], grain: float) -> np.ndarray:
    """Smooth noise with about `grain` pixels between its bumps."""
    coarse = noise(rng, int(shape[0] / grain) + 2, int(shape[1] / grain) + 2)
    return cv2.resize(coarse, (shape[1], shape[0]))


def patch(rng: Random, backgrounds: Sequence[np.ndarray], width: int) -> np.ndarray:
    """A strip of a grey photo without text, from 0 to 255."""
    if not backgrounds:
        return 128 + 40 * clouds(rng, (HEIGHT, width), log_uniform(rng, 2, 30))
    photo = rng.choice(backgrounds)
    scale = log_uniform(rng, 0.4, 2)
    high, wide = min(round(HEIGHT * scale), len(photo)), min(round(width * scale), photo.shape[1])
    y, x = rng.randint(0, len(photo) - high), rng.randint(0, photo.shape[1] - wide)
    return cv2.resize(photo[y : y + high, x : x + wide], (width, HEIGHT)).astype(np.float32)


def draw(rng: Random, lettering: Lettering, kind: Kind, backgrounds: Sequence[np.ndarray]) -> Example:
    """The strip is float32, and still to be normalised."""
    ink, centres, edges = _frame(rng, lettering, kind)
    strip = _paint(rng, ink, backgrounds, lettering.is_intricate)
    ink_height = float((edges[1] - edges[0]).mean())
    return Example(
        photograph(rng, strip, (15 if lettering.is_intricate else 8) / ink_height),
        kind,
        lettering.text,
        centres,
        edges,
    )


def _surround(rng: Random, ink: np.ndarray, pad: int) -> np.ndarray:
    """Room round the ink, with pieces of the lines, words and rules that stand next to a line."""
    height, width = ink.shape
    sheet = cv2.copyMakeBorder(ink, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
    for side in (sheet, sheet[::-1]):
        chance, gap = rng.random(), round(height * log_uniform(rng, 0.08, 0.45)) + 2
        if chance < 0.22:
            start, rows = rng.randrange(2 * pad), min(height, pad - gap)
            side[pad - gap - rows : pad - gap, start : start + width] = ink[height - rows :, ::-1]
        elif chance < 0.36:
            side[max(pad - gap - rng.choice((2, 4, 8, pad)), 0) : pad - gap] = rng.randint(90, 255)
    for side in (sheet, sheet[:, ::-1]):
        chance, gap = rng.random(), round(height * rng.uniform(0.18, 0.5)) + 2
        if chance < 0.12:  # So little of the next word that it cannot be read.
            columns = min(width, max(height // 7, 1))
            side[pad : pad + height, pad - gap - columns : pad - gap] = ink[::-1, :columns]
        elif chance < 0.22:
            side[:, max(pad - gap - rng.choice((3, 6, pad)), 0) : pad - gap] = rng.randint(90, 255)
    return sheet


def _frame(rng: Random, lettering: Lettering, kind: Kind) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cut the ink out as a detector would: loosely, askew, in perspective. Gives ink, centres and edges."""
    ink = lettering.ink
    if len(ink) < 0.5 * EM:  # A line of flat characters is framed as if it had tall ones.
        ink = np.pad(ink, ((round(0.7 * EM - len(ink)) // 2,) * 2, (0, 0)))
    height, width = ink.shape
    pad = round(0.75 * height) + 4
    sheet = _surround(rng, ink, pad)
    if (chance := rng.random()) < 0.3:
        most = 3 if lettering.is_intricate else 5
        sheet = cv2.dilate(sheet, np.ones((rng.randint(1, most), rng.randint(2, most)), np.uint8))
    elif chance < 0.38:
        sheet = cv2.addWeighted(
            sheet, 0.3, cv2.erode(sheet, np.ones(rng.choice(((1, 3), (3, 1), (2, 2))), np.uint8)), 0.7, 0
        )

    is_loose = rng.random() < 0.3
    above, below = (rng.uniform(0.04, 0.45) if is_loose else rng.gauss(0.11, 0.055) for _ in range(2))
    askew = min(0.25 if is_loose else 0.07, 0.06 * width / height)
    tilt, taper = rng.gauss(0, askew / 2), rng.gauss(0, askew / 4)
    sag = rng.gauss(0, 0.1) if rng.random() < 0.06 and width > 3 * height else 0
    left, right = -height * rng.uniform(0.02, 0.5), width + height * rng.uniform(0.02, 0.5)
    stretch = log_uniform(rng, 0.55, 1.5) if rng.random() < 0.5 else log_uniform(rng, 0.85, 1.15)
    scale = HEIGHT / (height * (1 + above + below))
    wanted = max(
        (right - left) * scale * (stretch if kind != Kind.COLUMN else 1), 7 * len(lettering.text), NARROWEST
    )
    columns = round(wanted / STRIDE)
    size = FINE * STRIDE * columns, FINE * HEIGHT

    # The grid is stretched over one more cell on each side, since cv2.resize flattens its rim.
    cells = -(-size[0] // CELL)
    along = (np.arange(-1, cells + 1, dtype=np.float32) + 0.5) * CELL / size[0]
    across = (np.arange(-1, size[1] // CELL + 1, dtype=np.float32)[:, None] + 0.5) * CELL / size[1]
    middle = 2 * along - 1
    drift = tilt * middle + sag * (middle * middle - 0.4)
    top, bottom = height * (drift - above - taper * middle), height * (1 + drift + below + taper * middle)
    xs = left + (right - left) * (along + rng.gauss(0, 0.05) * along * (1 - along))
    y = top + across * (bottom - top)
    shear = rng.gauss(0.05, 0.2) if rng.random() < 0.3 else rng.gauss(0, 0.04)
    x = xs + (y - height / 2) * min(max(shear, -0.45), 0.45) * (0.4 if kind == Kind.COLUMN else 1)
    if rng.random() < 0.45:  # Bent strokes stand in for the many typefaces and brushes that we lack.
        bend = rng.uniform(0.4, 2.4)
        x, y = x + bend * noise(rng, *y.shape), y + bend * noise(rng, *y.shape)
    maps = (
        cv2.resize(m + (pad - 0.5), None, fx=CELL, fy=CELL)[CELL : CELL + size[1], CELL : CELL + size[0]]
        for m in (x, y)
    )
    fine = cv2.remap(sheet, *maps, cv2.INTER_LINEAR)

    centres = np.interp(lettering.centres, xs, along) * STRIDE * columns
    at = (np.arange(columns) + 0.5) / columns
    edges = np.array(
        [np.interp(at, along, (edge - top) / (bottom - top)) for edge in (0, height)], np.float32
    )
    return fine, centres, edges


def _coarse(fine: np.ndarray) -> np.ndarray:
    return cv2.resize(fine, None, fx=1 / FINE, fy=1 / FINE, interpolation=cv2.INTER_AREA) * np.float32(
        1 / 255
    )


@cache
def _disc(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def _paint(rng: Random, ink: np.ndarray, backgrounds: Sequence[np.ndarray], is_intricate: bool) -> np.ndarray:
    """The board is about 0, and the letters about 1."""
    shape = HEIGHT, ink.shape[1] // FINE
    board = np.zeros(shape, np.float32)
    if rng.random() < 0.45:
        board = (patch(rng, backgrounds, shape[1]) - 128) * (log_uniform(rng, 0.1, 1.1) / 128)
        board -= board.mean()
    colour: np.ndarray | float = 1.0
    if (chance := rng.random()) < 0.2:
        colour = 1 + rng.uniform(0.05, 0.28) * clouds(rng, shape, log_uniform(rng, 2, 40))
    elif chance < 0.32:  # A second colour, from some place on or in a band.
        colour = np.ones(shape, np.float32)
        start = rng.randrange(shape[1])
        colour[:, start : start + rng.choice((30, 60, 999))] = (
            rng.uniform(0.3, 1.8) if chance < 0.305 else -0.7
        )

    def lay(layer: np.ndarray, level: np.ndarray | float) -> None:
        board[:] += _coarse(layer) * (level - board)

    if (chance := rng.random()) < 0.12:  # A rim.
        lay(
            cv2.dilate(ink, _disc(rng.randint(1, 4))),
            rng.choice((rng.uniform(-1.5, -0.3), rng.uniform(1.3, 2.5))),
        )
    elif chance < 0.23:  # A shadow, or the side of raised letters.
        dx, dy, level = rng.uniform(-4, 4), rng.uniform(-2, 4), rng.uniform(-1, 0.6)
        shadow = cv2.warpAffine(ink, np.array([[1, 0, dx], [0, 1, dy]]), ink.shape[::-1])
        lay(cv2.blur(shadow, (rng.choice((1, 3, 5)),) * 2), level)
    elif chance < 0.29:  # Hollow type and neon tubes.
        inner = ink if rng.random() < 0.6 else cv2.erode(ink, _disc(1))
        lay(ink, rng.choice((0, 0, rng.uniform(-0.5, 0.5))))
        ink = cv2.subtract(cv2.dilate(ink, _disc(rng.randint(1, 2 if is_intricate else 3))), inner)
    elif chance < 0.315:  # LEDs.
        pitch = 3 if is_intricate else rng.choice((3, 4, 5))
        lit = cv2.resize(ink, None, fx=1 / pitch, fy=1 / pitch, interpolation=cv2.INTER_AREA) > rng.randint(
            70, 120
        )
        dot = np.pad(np.full((pitch - 1,) * 2, 255, np.uint8), (0, 1))
        ink = np.pad(np.kron(lit, dot), (0, pitch))[: len(ink), : ink.shape[1]]
    if rng.random() < (0.4 if 0.23 < chance < 0.315 else 0.04):  # Glow.
        board += cv2.GaussianBlur(_coarse(ink), (0, 0), rng.uniform(1, 3.5)) * rng.uniform(0.4, 1.3)
    lay(ink, colour)

    if rng.random() < 0.09:  # Glare washes out a part of the line, or its paint has faded there.
        distance = (np.arange(shape[1], dtype=np.float32) - rng.randrange(shape[1])) / log_uniform(
            rng, 15, 90
        )
        board += rng.uniform(0.45, 0.85) * np.exp(-distance * distance) * (rng.uniform(-0.6, 1.6) - board)
    if rng.random() < 0.05:  # A rolling shutter's bands, or the slats of a shutter.
        rows = np.arange(HEIGHT, dtype=np.float32)[:, None] / log_uniform(rng, 4, 36) + rng.random()
        board = (board + rng.uniform(0, 0.4)) * np.where(
            rows % 1 < rng.uniform(0.2, 0.5), np.float32(rng.uniform(0.15, 0.6)), 1
        )
    if rng.random() < 0.05:  # A wire, a twig or a scratch.
        ends = [(rng.randrange(shape[1]), rng.randrange(-HEIGHT, 2 * HEIGHT)) for _ in range(2)]
        cv2.line(board, *ends, rng.uniform(-0.5, 1.2), rng.choice((1, 1, 2)))
    if rng.random() < 0.35:  # Shade and glare.
        light = clouds(rng, shape, log_uniform(rng, 14, 90))
        light = np.clip(light * 6, -1, 1) if rng.random() < 0.2 else light
        board = (board + rng.uniform(-1.6, 0.6)) * np.exp(light * rng.uniform(0.05, 0.28))
    return 128 + board * either_sign(rng, 30, 110)


def photograph(rng: Random, strip: np.ndarray, fewest_rows: float, odds: float = 1) -> np.ndarray:
    """A camera's faults, on one channel of float32. At worst, the strip was `fewest_rows` pixels high."""
    size, contrast = strip.shape[::-1], float(cv2.meanStdDev(strip)[1][0, 0])
    if rng.random() < 0.1 * odds:
        length = rng.choice((3, 3, 5, 5, 7) if fewest_rows < 13 else (3,))
        x, y = rng.choice(((0, length // 2), (0, rng.randrange(length)), (rng.randrange(length), 0)))
        path = cv2.line(np.zeros((length, length), np.float32), (x, y), (length - 1 - x, length - 1 - y), 1)
        strip = cv2.filter2D(strip, -1, path / path.sum())
    scale = log_uniform(rng, min(fewest_rows / HEIGHT, 0.9), 1) if rng.random() < 0.5 * odds else 1
    if scale < 1 or rng.random() < 0.4 * odds:
        strip = cv2.GaussianBlur(
            strip, (0, 0), rng.uniform(0.28, 0.62) / scale + 0.3 * (scale == 1) * rng.random()
        )
        strip = cv2.resize(strip, (max(round(size[0] * scale), 2), round(size[1] * scale)))
    if rng.random() < 0.2:  # Sharpening.
        strip = cv2.addWeighted(strip, 1.8, cv2.blur(strip, (3, 3)), -0.8, 0)
    strip = strip + noise(rng, *strip.shape) * (contrast * log_uniform(rng, 0.015, 0.3))
    if rng.random() < 0.25 * odds:
        coded = cv2.imencode(
            ".jpg", strip.clip(0, 255).astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, rng.randint(30, 85))
        )[1]
        strip = cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE).astype(np.float32)
    return cv2.resize(strip, size, interpolation=cv2.INTER_CUBIC if scale < 0.7 else cv2.INTER_LINEAR)
