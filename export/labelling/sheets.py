"""Numbered sheets of the lines that no model was sure of, and taking their transcripts back."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from edge_reader.errors import LabelError, SettingsError
from edge_reader.formats.atomic import atomic_writer, write_picture
from edge_reader.images import Frame
from edge_reader.images.pixels import as_bgr
from edge_reader.scripts import script_of_text

from ..labels import IGNORED, blame, clean, read_folder, read_icdar, read_rows, write_icdar
from ..pictures import load_named

INDEX, FORMAT = "crops.json", 1
THINNEST = 14
"""Pixels. A thinner line is left off the sheets."""
CROPS_A_SHEET = 40
SHEET_WIDTH, LONGEST, ROW_HEIGHT, NUMBER_WIDTH = 1240, 540, 64, 64
"""Pixels: of a sheet, of a crop along and across its line, and of the space for its number."""
SURROUNDINGS = 10
"""Pixels shown round a label, so that one can see whether its box cuts a character."""
WHITE, BLACK, GREEN = (255, 255, 255), (0, 0, 0), (0, 255, 0)


class Crop(NamedTuple):
    picture: Path
    quad: np.ndarray


def unsure_crops(folder: Path) -> list[Crop]:
    """The ignored regions that are large enough to read. The thickest come first: they are display type."""
    crops = (
        Crop(sample.picture, label.quad)
        for sample in read_folder(folder)
        for label in sample.labels
        if label.ignored and Frame.of(label.quad).thickness >= THINNEST
    )
    return sorted(crops, key=lambda crop: -Frame.of(crop.quad).thickness)


def write_sheets(crops: Sequence[Crop], folder: Path, sheets: Path) -> None:
    """Draw crops of the pictures in `folder`, numbered from 1, and an index of where each came from."""
    if (sheets / INDEX).exists():
        raise SettingsError(f"{sheets} has sheets already, whose numbers would change; name a new folder")
    load = lru_cache(1)(lambda path: load_named(path, full_size=True).pixels)
    for page, start in enumerate(range(0, len(crops), CROPS_A_SHEET), 1):
        numbered = enumerate(crops[start : start + CROPS_A_SHEET], start + 1)
        tiles = [_tile(number, load(crop.picture), crop.quad) for number, crop in numbered]
        write_picture(sheets / f"sheet-{page:03}.png", _arrange(tiles))
    index = [
        (crop.picture.relative_to(folder).with_suffix(".txt").as_posix(), crop.quad.tolist())
        for crop in crops
    ]
    with atomic_writer(sheets / INDEX, "utf-8") as file:
        json.dump({"format": FORMAT, "crops": index}, file)


def _tile(number: int, pixels: np.ndarray, quad: np.ndarray) -> np.ndarray:
    """BGR: the number, and beside it the straightened line in its box."""
    size = np.array(Frame.of(quad).size)
    far = (size * min(ROW_HEIGHT / size.min(), LONGEST / size.max())).round().astype(int) + SURROUNDINGS
    near = SURROUNDINGS
    box = np.array([(near, near), (far[0], near), far, (near, far[1])])
    # A warp skips pixels when it shrinks, so large type is warped to a multiple of its size first.
    zoom = max(round(size.min() / ROW_HEIGHT), 1)
    to_tile = cv2.getPerspectiveTransform(quad.astype(np.float32), (zoom * box).astype(np.float32))
    view = cv2.warpPerspective(pixels, to_tile, (zoom * (far + near)).tolist(), flags=cv2.INTER_CUBIC)
    view = cv2.resize(view, (far + near).tolist(), interpolation=cv2.INTER_AREA)
    view = as_bgr(view)
    cv2.polylines(view, [box.astype(np.int32)], True, GREEN)
    tile = cv2.copyMakeBorder(view, 0, near, NUMBER_WIDTH, near, cv2.BORDER_CONSTANT, value=WHITE)
    return cv2.putText(tile, f"{number:4}", (2, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.7, BLACK, 2, cv2.LINE_AA)


def _arrange(tiles: Sequence[np.ndarray]) -> np.ndarray:
    """Set tiles from left to right in rows. The tall ones come last, so that they share their rows."""
    places, x, y, bottom = [], 0, 0, 0
    for tile in sorted(tiles, key=lambda tile: len(tile) > 2 * ROW_HEIGHT):
        height, width = tile.shape[:2]
        if x + width > SHEET_WIDTH:
            x, y = 0, bottom
        places.append((np.s_[y : y + height, x : x + width], tile))
        x, bottom = x + width, max(bottom, y + height)
    sheet = np.full((bottom, SHEET_WIDTH, 3), WHITE, np.uint8)
    for place, tile in places:
        sheet[place] = tile
    return sheet


def take_transcripts(transcripts: Path, folder: Path, sheets: Path) -> tuple[int, list[int]]:
    """Give each transcribed region its text, unless its label has been changed since the sheets were drawn.

    Returns how many labels were given a text, and the numbers of the transcripts that their labels refused.
    """
    with blame(sheets / INDEX):
        index = json.loads((sheets / INDEX).read_bytes())
        if index["format"] != FORMAT:
            raise ValueError(f"its format is {index['format']}, and this version reads {FORMAT}")
        crops = [(folder / name, quad) for name, quad in index["crops"]]
    by_file = defaultdict(list)
    for number, text in _read_transcripts(transcripts, len(crops)).items():
        path, quad = crops[number - 1]
        by_file[path].append((number, quad, text))

    taken, refused = 0, []
    for path, wanted in by_file.items():
        labels, before = read_icdar(path) if path.exists() else [], taken
        for number, quad, text in wanted:
            place = next((k for k, label in enumerate(labels) if label.quad.tolist() == quad), None)
            if place is not None and labels[place].ignored:
                labels[place] = replace(labels[place], script=script_of_text(text), text=text, ignored=False)
                taken += 1
            elif place is None or labels[place].text != text:
                refused.append(number)
        if taken > before:
            write_icdar(path, labels)
    return taken, sorted(refused)


def _read_transcripts(path: Path, count: int) -> dict[int, str]:
    """One crop a row: its number, a space or a tab, and its text. A number alone leaves its crop unsure."""
    texts: dict[int, str] = {}
    for place, row in read_rows(path):
        number, *words = clean(row).split()
        if not (number.isdecimal() and 1 <= int(number) <= count):
            raise LabelError(
                f"{path}, row {place}: expected a crop's number, from 1 to {count}, a space and its text"
            )
        if int(number) in texts:
            raise LabelError(f"{path}, row {place}: crop {number} has a transcript already")
        texts[int(number)] = " ".join(words)
    return {number: text for number, text in texts.items() if text not in ("", IGNORED)}
