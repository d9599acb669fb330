"""A contact sheet of the worst misses: the largest text that was not found."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from edge_reader.formats.fonts import font_for, plain_font
from edge_reader.formats.overlay import BLACK, WHITE, colour_of, render
from edge_reader.formats.text import printable
from edge_reader.images.pixels import as_bgr
from edge_reader.images.sizes import shrink

from ..pictures import load_named
from .evaluation import Miss

COLUMNS, ROWS = 5, 8
WIDTH, HEIGHT, CAPTION, GUTTER = 320, 170, 20, 3  # pixels
TYPE_SIZE = 12
CONTEXT = 1.4  # the view's size over the label's
RED = (0, 0, 255)


def worst(misses: Iterable[Miss]) -> list[Miss]:
    """The most prominent first, and one a picture, so that no single failure fills the sheet."""
    chosen: dict[Path, Miss] = {}
    for miss in sorted(misses, key=lambda miss: -miss.prominence):
        chosen.setdefault(miss.picture, miss)
    return list(chosen.values())[: COLUMNS * ROWS]


def draw_sheet(misses: Iterable[Miss]) -> np.ndarray:
    """BGR. The label is red, and the lines that were found have their scripts' colours."""
    tiles = [_tile(miss) for miss in worst(misses)]
    if not tiles:
        return render("No label was missed.", plain_font(2 * TYPE_SIZE), WHITE)
    columns = min(len(tiles), COLUMNS)
    tiles += [np.full_like(tiles[0], 255)] * (-len(tiles) % columns)
    return np.vstack([np.hstack(tiles[k : k + columns]) for k in range(0, len(tiles), columns)])


def _tile(miss: Miss) -> np.ndarray:
    picture, quad = load_named(miss.picture), miss.label.quad
    scale = 1 / (CONTEXT * np.maximum(np.ptp(quad, axis=0), 8) / (WIDTH, HEIGHT)).max()
    shift = np.array([WIDTH, HEIGHT]) / 2 - scale * (quad.min(axis=0) + quad.max(axis=0)) / 2
    pixels = as_bgr(picture.pixels)
    if scale * picture.width < pixels.shape[1]:
        pixels = shrink(pixels, (max(round(scale * picture.width), 1), max(round(scale * picture.height), 1)))
    to_view = np.column_stack([np.eye(2) * scale * picture.width / pixels.shape[1], shift])
    view = cv2.warpAffine(pixels, to_view, (WIDTH, HEIGHT))
    outlines = [(np.array(line.quad), colour_of(line.script)) for line in miss.lines]
    for corners, colour in [*outlines, (quad, RED)]:
        points = [np.rint(corners * scale + shift).astype(np.int32)]
        cv2.polylines(view, points, True, BLACK, 3, cv2.LINE_AA)
        cv2.polylines(view, points, True, colour, 2, cv2.LINE_AA)

    fate = f"last in: {miss.last_stage}" if miss.last_stage else "no blobs"
    words = f"{fate} | {printable(miss.picture.name)}"
    caption = render(words, font_for(words, TYPE_SIZE) or plain_font(TYPE_SIZE), WHITE)[:CAPTION, :WIDTH]
    tile = np.pad(view, ((GUTTER, CAPTION), (GUTTER, GUTTER), (0, 0)), constant_values=255)
    tile[-CAPTION:][: len(caption), GUTTER : GUTTER + caption.shape[1]] = caption
    return tile
