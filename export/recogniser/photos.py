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
from edge_reader.images import Frame
from edge_reader.images.crops import SQUARE
from edge_reader.images.pixels import as_bgr
from edge_reader.images.sizes import shrink, working_size
from edge_reader.reading.given import clockwise
from edge_reader.reading.strips import cut

from ..labels import Label, read_folder
from ..pictures import load_named
from ..synth.chance import log_uniform
from ..synth.strips import captured
from .alphabet import as_read, is_foreign

log = logging.getLogger(__name__)

HELD_OUT = 12
"""One picture in so many is kept for calibration, and for the comparison with the starting model."""
BACKGROUND_AREA = 640 * 480
KEPT_HEIGHT = 44
SHARP_HEIGHT = 26
"""Pixels. A lower line is blurred enough as it is."""
ROOM = 0.45
"""Line heights that are kept on every side of a label."""
LONGEST = 24
"""Line heights."""


@dataclass(frozen=True, eq=False)
class Crop:
    pixels: np.ndarray
    """BGR."""
    quad: np.ndarray
    text: str


@dataclass
class Photos:
    crops: dict[Crop, float] = field(default_factory=dict)
    """Each with its weight. A folder counts by the square root of its size."""
    tests: list[Crop] = field(default_factory=list)
    """Those of the pictures that are held out."""
    held_out: list[tuple[Path, list[Label]]] = field(default_factory=list)
    backgrounds: list[np.ndarray] = field(default_factory=list)
    """The pictures with no text."""


def load_photos(folders: Sequence[Path]) -> Photos:
    photos = Photos()
    for folder in folders:
        crops: list[Crop] = []
        samples = read_folder(folder)
        for sample in tqdm(samples, desc=folder.name, disable=None):
            picture = load_named(sample.picture, full_size=True)
            pixels = as_bgr(picture.pixels)
            # A very large photo is loaded at a reduced size.
            scale = pixels.shape[1] / picture.width
            labels = (replace(label, quad=_from_top_left(label.quad) * scale) for label in sample.labels)
            own = [crop for label in labels if (crop := _crop(pixels, label))]
            if (
                len(samples) >= HELD_OUT
                and zlib.crc32(sample.picture.name.encode(errors="replace")) % HELD_OUT == 0
            ):
                photos.held_out.append((sample.picture, sample.labels))
                photos.tests += own
            elif sample.labels:
                crops += own
            else:
                photos.backgrounds.append(
                    shrink(pixels, working_size(picture.width, picture.height, BACKGROUND_AREA))
                )
        log.info(
            "%s: %d of %d labels are rows to learn from",
            folder,
            len(crops),
            sum(len(s.labels) for s in samples),
        )
        photos.crops |= {crop: len(crops) ** -0.5 for crop in crops}
    if folders and not (photos.crops or photos.backgrounds):
        raise LabelError("no label in these folders is a row with its text, so there is nothing to learn")
    return photos


def _from_top_left(quad: np.ndarray) -> np.ndarray:
    """People click a region's corners in any order, so the photo is taken to be upright."""
    quad = clockwise(quad)
    sides = np.roll(quad, -1, axis=0) - quad
    return np.roll(quad, -int((sides[:, 0] / (np.hypot(*sides.T) + 1e-6)).argmax()), axis=0)


def _crop(pixels: np.ndarray, label: Label) -> Crop | None:
    """Return None unless the label is a row in the scripts that we read.

    A tall label does not say whether it is a column or is turned.
    """
    text, (length, height) = as_read(label.text), Frame.of(label.quad).size
    letters = sum(map(str.isalnum, text))
    if label.ignored or not letters or not 0.22 * letters < length / height < LONGEST:
        return None
    if (letters > 1 and length < 0.8 * height) or any(map(is_foreign, text)):
        return None
    room = Frame.of(label.quad).with_margins(ROOM, ROOM).corners
    left, top = np.maximum(room.min(axis=0), 0).astype(int)
    right, bottom = np.maximum(room.max(axis=0), 0).astype(int) + 1
    part, scale = pixels[top:bottom, left:right], min(KEPT_HEIGHT / height, 1)
    if min(part.shape[:2]) * scale < 4:
        return None
    part = cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return Crop(part, (label.quad - (left, top)) * scale, text)


def show(rng: Random, crop: Crop) -> np.ndarray:
    """The crop as a strip, in another frame, other colours and another light."""
    length, height = Frame.of(crop.quad).size
    above, below = (rng.gauss(0.06, 0.08) for _ in range(2))
    before, after = (rng.uniform(0, 0.25) * height / length for _ in range(2))
    corners = SQUARE * (1 + before + after, 1 + above + below) - (before, above)
    shear = rng.gauss(0, 0.09) * np.array([1, 1, -1, -1])
    jitter = np.array([(rng.gauss(0, 0.03), rng.gauss(0, 0.05)) for _ in range(4)])
    corners += np.column_stack([(jitter[:, 0] + shear) * height / length, jitter[:, 1]])
    strip = cut(crop.pixels, Frame.of(crop.quad).within(corners), log_uniform(rng, 0.7, 1.45))
    if rng.random() < 0.5:  # Other colours give other contrasts between the parts.
        strip = cv2.transform(
            strip, np.diag([log_uniform(rng, 0.4, 1) for _ in range(3)])[rng.sample(range(3), 3)]
        )
    strip = cv2.LUT(strip, (255 * np.linspace(0, 1, 256) ** log_uniform(rng, 0.65, 1.5)).astype(np.uint8))
    if height > SHARP_HEIGHT and rng.random() < 0.2:
        kernel = np.ones(rng.choice(((1, 2), (2, 1), (2, 2))), np.uint8)
        strip = rng.choice((cv2.dilate, cv2.erode))(strip, kernel)
    return captured(
        rng, strip, 0.8, not crop.text.isascii(), strip.shape[1], 0.75 if height > SHARP_HEIGHT else 0.25
    )
