"""Paints one line among its surroundings, and cuts it out as a finder would: loosely and askew."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from edge_reader.reading.strips import HEIGHT, NARROWEST, STRIDE, Kind
from edge_reader.scripts import is_square

from . import boards, paint
from .camera import JPEG_QUALITIES, as_jpeg, photograph
from .chance import log_uniform
from .design import Design, Mark

PAINTED_HEIGHT = 38
"""Pixels across a line on its board."""
ROWS = 48
"""Pixels across the strip that the camera then sees, at best."""
CELL = 12
"""Pixels of that strip between the points of the grid that bends the lettering."""
FEWEST_FOR_LETTERS, FEWEST_FOR_SQUARES = 8, 12
"""The fewest pixels that a camera gives to the height of a line's ink."""
HARSHNESS_FOR_SQUARES = 0.6
LED_SHARE, WALL_SHARE, REFLECTION_SHARE, BENT_SHARE, LOOSE_SHARE = 0.04, 0.1, 0.3, 0.4, 0.25


@dataclass(frozen=True)
class Example:
    strip: np.ndarray
    """(HEIGHT, width, channels) uint8: BGR, until it is normalised. A column has its top at the left."""
    kind: Kind
    text: str = ""
    centres: np.ndarray | None = None
    """The x of each character, in pixels. Photos have none."""
    edges: np.ndarray | None = None
    """(2, width / STRIDE): the top and the bottom of the ink, in shares of the strip's height."""

    @property
    def is_photo(self) -> bool:
        return self.centres is None and self.kind == Kind.ROW

    def overturned(self) -> Example:
        centres = None if self.centres is None else self.strip.shape[1] - self.centres[::-1]
        edges = None if self.edges is None else 1 - self.edges[::-1, ::-1]
        kind = self.kind if self.kind == Kind.OTHER_SCRIPT else Kind(self.kind + 2)
        return replace(self, strip=self.strip[::-1, ::-1], kind=kind, centres=centres, edges=edges)


def draw_strip(rng: Random, line: Design, kind: Kind, backgrounds: Sequence[np.ndarray]) -> Example:
    """`line` has one mark of text, and perhaps shapes beside it. `backgrounds` are photos without text."""
    (mark,), vertical = line.lines, kind == Kind.COLUMN
    has_squares = any(map(is_square, mark.text))
    # A line of flat characters is framed as if it had tall ones.
    height = max(mark.width if vertical else mark.height * (1 - abs(mark.sag)), 0.5)
    design, scale = _surrounded(rng, line, height, vertical), PAINTED_HEIGHT / height
    behind = patch(rng, backgrounds, 128, ROWS)
    if (chance := rng.random()) < LED_SHARE:
        board = boards.led_display(rng, design, scale)
    elif chance < LED_SHARE + WALL_SHARE:
        board = boards.on_wall(rng, design, scale, cv2.mean(behind)[:3])
    else:
        board = boards.printed(rng, design, scale)
    pixels, box = board.pixels, np.array(board.boxes[0], float)
    excess = len(pixels) / (design.height * scale)
    if excess > 1.2:  # Each lamp of an LED board has several pixels.
        pixels = cv2.resize(pixels, None, fx=1 / excess, fy=1 / excess, interpolation=cv2.INTER_AREA)
        box /= excess
    if vertical:
        pixels = cv2.rotate(pixels, cv2.ROTATE_90_COUNTERCLOCKWISE)
        box = np.array([box[1], len(pixels) - box[2], box[3], len(pixels) - box[0]])
    pixels, centres, edges = _framed(rng, pixels, box, mark, vertical)
    size = pixels.shape[1::-1]
    pixels = paint.over(pixels, cv2.resize(behind, size))
    if rng.random() < REFLECTION_SHARE:  # Glass in front of the line, or a picture behind it.
        share = log_uniform(rng, 0.06, 0.38)
        pixels = cv2.addWeighted(pixels, 1 - share, patch(rng, backgrounds, *size), share, 0)
    # Narrow type needs as many pixels as lower type does.
    pitch = (mark.height if vertical else mark.width) / max(len(mark.text), 1) / height
    ink_share = float((edges[1] - edges[0]).mean()) * min(pitch / (0.9 if has_squares else 0.5), 1)
    pixels = captured(rng, pixels, ink_share, has_squares, len(edges.T) * STRIDE)
    if kind == Kind.OTHER_SCRIPT:
        return Example(pixels, kind, edges=edges)
    # A leader at either end of a line is no space.
    inner = slice(len(mark.text) - len(mark.text.lstrip()), len(mark.text.rstrip()))
    return Example(pixels, kind, mark.text[inner], centres[inner], None if kind == Kind.NOT_TEXT else edges)


def captured(
    rng: Random, pixels: np.ndarray, ink_share: float, has_squares: bool, width: int, harshness: float = 1
) -> np.ndarray:
    """A strip as a camera gives it from some distance, and then as the reader scales it to `width`.

    `ink_share` is the part of the strip's height that its ink fills.
    """
    fewest = (FEWEST_FOR_SQUARES if has_squares else FEWEST_FOR_LETTERS) / ink_share
    rows = round(log_uniform(rng, min(fewest, HEIGHT), HEIGHT)) if rng.random() < 0.5 * harshness else HEIGHT
    size = max(round(width * rows / HEIGHT), 2), rows
    pixels = cv2.blur(pixels, (2, 2)) if len(pixels) > 2 * rows else pixels
    pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
    margin = rows * (1 - ink_share) / 2
    quad = np.array([(0, margin), (size[0], margin), (size[0], rows - margin), (0, rows - margin)])
    harshness *= HARSHNESS_FOR_SQUARES if has_squares else 1
    pixels = photograph(rng, pixels, [quad], harshness=harshness)
    if rng.random() < 0.3:
        pixels = cv2.imdecode(as_jpeg(pixels, rng.choice(JPEG_QUALITIES)), cv2.IMREAD_COLOR)
    interpolation = cv2.INTER_CUBIC if rows < 0.7 * HEIGHT else cv2.INTER_LINEAR
    return cv2.resize(pixels, (width, HEIGHT), interpolation=interpolation)


def patch(rng: Random, backgrounds: Sequence[np.ndarray], width: int, height: int) -> np.ndarray:
    """A part of a photo without text, or stains where there are no photos."""
    if not backgrounds:
        return paint.weathered(rng, paint.flat(paint.any_colour(rng), width, height), 60)
    photo, scale = rng.choice(backgrounds), log_uniform(rng, 0.3, 1.6)
    high, wide = min(round(height * scale), len(photo)), min(round(width * scale), photo.shape[1])
    y, x = rng.randint(0, len(photo) - high), rng.randint(0, photo.shape[1] - wide)
    return cv2.resize(photo[y : y + high, x : x + wide], (width, height))


def _surrounded(rng: Random, line: Design, height: float, vertical: bool) -> Design:
    """A board round the line, with pieces of the lines that stand above and below it."""
    margins = [height * (0.55 if rng.random() < 0.7 else log_uniform(rng, 0.08, 0.5)) for _ in range(4)]
    design = line.padded(*margins)
    (mark,) = design.lines
    neighbours = []
    for side in (-1, 1):
        if rng.random() < 0.25 and not mark.sag:
            across = side * height * (1 + log_uniform(rng, 0.08, 0.45))
            along = height * rng.uniform(-1.5, 1.5)
            x, y = (across, along) if vertical else (along, across)
            mirrored = cv2.flip(mark.mask, int(not vertical))
            neighbours.append(Mark(mirrored, mark.x + x, mark.y + y, mark.width, mark.height))
    return replace(design, marks=(*design.marks, *neighbours))


def _framed(rng: Random, board: np.ndarray, box: np.ndarray, mark: Mark, vertical: bool) -> list[np.ndarray]:
    """Pixels, ROWS high, round the line in `box` (left, top, right, bottom), then its centres and edges."""
    width, whole = box[2] - box[0], box[3] - box[1]
    height = max(whole * (1 - abs(mark.sag)), 0.5 * PAINTED_HEIGHT)
    is_loose = rng.random() < LOOSE_SHARE
    above, below = (rng.uniform(0.04, 0.45) if is_loose else rng.gauss(0.1, 0.06) for _ in range(2))
    # An arc is framed by a straight box, whole or in part, or along its own curve.
    missed = mark.sag * whole * rng.choice((0, 0.3, 1, 1))
    room = abs(missed) / height * rng.uniform(0.25, 0.5)
    above, below = above + room, below + room
    askew = min(0.25 if is_loose else 0.07, 0.08 * width / height)
    tilt, taper = rng.gauss(0, askew / 2), rng.gauss(0, askew / 4)
    left, right = -height * rng.uniform(0, 0.5), width + height * rng.uniform(0, 0.5)
    stretch = 1 if vertical else log_uniform(rng, *((0.7, 1.5) if rng.random() < 0.4 else (0.88, 1.15)))
    wanted = (right - left) * stretch * HEIGHT / (height * (1 + above + below))
    columns = round(max(wanted, 6.5 * len(mark.text), NARROWEST) / STRIDE)
    size = columns * STRIDE * ROWS // HEIGHT, ROWS

    # The grid is stretched over one more cell on each side, since cv2.resize flattens its rim.
    along = np.arange(-0.5, -(-size[0] // CELL) + 1, dtype=np.float32) * (CELL / size[0])
    across = np.arange(-0.5, ROWS // CELL + 1, dtype=np.float32)[:, None] * (CELL / ROWS)
    xs = left + (right - left) * (along + rng.gauss(0, 0.07) * along * (1 - along))
    middle = 2 * along - 1
    bow = (2 * xs / width - 1) ** 2 - 0.5
    spine = whole / 2 + mark.sag * whole * bow
    centre = spine - missed * bow + height * tilt * middle
    top = centre - height * (0.5 + above + taper * middle)
    bottom = centre + height * (0.5 + below + taper * middle)
    y = top + across * (bottom - top)
    shear = rng.gauss(0, 0.2) if rng.random() < 0.25 else rng.gauss(0, 0.04)
    x = xs + (y - spine) * min(max(shear, -0.45), 0.45) * (0.4 if vertical else 1)
    grid = np.stack([x + (box[0] - 0.5), y + (box[1] - 0.5)], -1).astype(np.float32)
    if rng.random() < BENT_SHARE:  # Bent strokes stand in for the many typefaces and hands that we lack.
        bends = np.frombuffer(rng.randbytes(grid.size), np.int8).reshape(grid.shape)
        grid += bends * (rng.uniform(0.4, 2.6) / 128)
    grid = cv2.resize(grid, None, fx=CELL, fy=CELL)[CELL : CELL + ROWS, CELL : CELL + size[0]]

    at = (np.arange(columns) + 0.5) / columns
    edges = [np.interp(at, along, (spine + side * height - top) / (bottom - top)) for side in (-0.5, 0.5)]
    centres = np.interp(np.array(mark.centres) * width, xs, along) * STRIDE * columns
    return [cv2.remap(board, grid, None, cv2.INTER_LINEAR), centres, np.array(edges, np.float32)]
