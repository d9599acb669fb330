"""Real lines to learn from: crops of labelled photos, framed anew each time."""

from __future__ import annotations

import logging
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random

import cv2
import numpy as np
from tqdm import tqdm

from edge_reader.errors import LabelError
from edge_reader.images.sizes import shrink, working_size
from edge_reader.reading.given import clockwise
from edge_reader.reading.strips import SQUARE, Kind, cut, normalise, size_of, with_margins, within

from ..labels import Label, read_folder
from ..pictures import load_named
from ..synth.chance import log_uniform
from .alphabet import fold
from .drawing import Example, photograph

log = logging.getLogger(__name__)

HELD_OUT = 12
"""One picture in so many is kept for calibration."""
FEWEST_TO_SPARE = 1000
"""Pictures. Fewer could not spare enough to calibrate on, so all of them are learnt from."""
BACKGROUND_AREA = 640 * 480
KEPT_HEIGHT = 56
ROOM = 0.6
"""Line heights that are kept on every side of a label."""
LONGEST = 24
"""Line heights."""


@dataclass(frozen=True)
class Crop:
    pixels: np.ndarray
    quad: np.ndarray
    text: str


@dataclass
class Photos:
    crops: list[Crop] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    """A folder counts by the square root of its size."""
    held_out: list[tuple[Path, list[Label]]] = field(default_factory=list)
    backgrounds: list[np.ndarray] = field(default_factory=list)
    """The pictures with no text: one channel of each."""


def load_photos(folders: Sequence[Path]) -> Photos:
    photos, samples = Photos(), [read_folder(folder) for folder in folders]
    are_enough = sum(map(len, samples)) >= FEWEST_TO_SPARE
    for folder, own in zip(folders, samples, strict=True):
        crops = []
        for sample in tqdm(own, desc=folder.name, disable=None):
            if are_enough and zlib.crc32(sample.picture.name.encode(errors="replace")) % HELD_OUT == 0:
                photos.held_out.append((sample.picture, sample.labels))
                continue
            picture = load_named(sample.picture, full_size=True)
            if not sample.labels:
                small = shrink(picture.pixels, working_size(picture.width, picture.height, BACKGROUND_AREA))
                photos.backgrounds.append(np.ascontiguousarray(np.atleast_3d(small)[..., -1]))
            # A very large photo is loaded at a reduced size.
            scale = picture.pixels.shape[1] / picture.width
            labels = (replace(label, quad=_from_top_left(label.quad) * scale) for label in sample.labels)
            crops += [crop for label in labels if (crop := _crop(picture.pixels, label))]
        log.info(
            "%s: %d of %d labels are rows to learn from", folder, len(crops), sum(len(s.labels) for s in own)
        )
        photos.crops += crops
        photos.weights += [len(crops) ** -0.5 for _ in crops]
    if folders and not (photos.crops or photos.backgrounds):
        raise LabelError("no label in these folders is a row with its text, so there is nothing to learn")
    return photos


def _from_top_left(quad: np.ndarray) -> np.ndarray:
    """People click a region's corners in any order, so the photo is taken to be upright."""
    quad = clockwise(quad)
    sides = np.roll(quad, -1, axis=0) - quad
    return np.roll(quad, -int((sides[:, 0] / (np.hypot(*sides.T) + 1e-6)).argmax()), axis=0)


def _crop(pixels: np.ndarray, label: Label) -> Crop | None:
    """None for what is not a row of text. A tall label does not say if it is a column or is turned."""
    text, (length, height) = fold(label.text), size_of(label.quad)
    letters = sum(map(str.isalnum, text))
    if label.ignored or not letters or not 0.22 * letters < length / height < LONGEST:
        return None
    if letters > 1 and length < 0.8 * height:
        return None
    room = with_margins(label.quad, ROOM, ROOM)
    left, top = np.maximum(room.min(axis=0), 0).astype(int)
    right, bottom = np.maximum(room.max(axis=0), 0).astype(int) + 1
    part, scale = pixels[top:bottom, left:right], min(KEPT_HEIGHT / height, 1)
    if min(part.shape[:2]) * scale < 4:
        return None
    part = cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return Crop(part, (label.quad - (left, top)) * scale, text)


def show(rng: Random, crop: Crop) -> Example:
    """The strip is float32, and still to be normalised."""
    length, height = size_of(crop.quad)
    above, below = (rng.gauss(0.06, 0.075) for _ in range(2))
    before, after = (rng.uniform(0, 0.22) * height / length for _ in range(2))
    corners = SQUARE * (1 + before + after, 1 + above + below) - (before, above)
    shear = rng.gauss(0, 0.06) * np.array([1, 1, -1, -1])
    jitter = np.array([(rng.gauss(0, 0.03), rng.gauss(0, 0.04)) for _ in range(4)])
    corners += np.column_stack([(jitter[:, 0] + shear) * height / length, jitter[:, 1]])
    strip = cut(crop.pixels, within(crop.quad, corners), log_uniform(rng, 0.72, 1.4))
    if strip.ndim == 3 and rng.random() < 0.4:  # Other colours give other contrasts between the parts.
        strip = strip * np.array([log_uniform(rng, 0.3, 1) for _ in range(3)], np.float32)
    grey = 255 * (normalise(strip, 1)[..., 0] / np.float32(255)) ** log_uniform(rng, 0.6, 1.7)
    if height > 28:
        if rng.random() < 0.2:
            grey = rng.choice((cv2.dilate, cv2.erode))(
                grey, np.ones(rng.choice(((1, 2), (2, 1), (2, 2))), np.uint8)
            )
        grey = photograph(rng, grey, 12 if crop.text.isascii() else 18, odds=0.7)
    else:
        grey = photograph(rng, grey, 28, odds=0.2)
    return Example(grey, Kind.ROW, crop.text)
