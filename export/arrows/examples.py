"""Patches to learn from, cut by the product's own code from the blobs of drawn sheets and of photos."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from edge_reader.finding.blobs.ink import find_ink
from edge_reader.finding.blobs.table import Blobs, find_components
from edge_reader.finding.scaling import LUMA, build_pyramid
from edge_reader.layout._arrows import cut_patches, plain_blobs
from edge_reader.layout.arrows import DIRECTIONS

from ..labels import Sample
from ..pictures import load_named
from ..synth import paint
from ..synth.camera import JPEG_QUALITIES, as_jpeg, photograph
from ..synth.chance import log_uniform
from ..synth.pictograms import surround
from .shapes import arrow, character, other_shape, turned

NO_ARROW, UNCLEAR = len(DIRECTIONS), -1
SHAPE_SIDE, CELL_SIDE = 64, 144  # pixels, as they are drawn
CELLS_ACROSS = 6
SIZES = 11, 56  # pixels of a shape, as it is photographed
NEIGHBOURS = 500  # characters that stand beside the shapes
ARROW_SHARE = 0.45
WHOLE = 0.65
"""A blob whose box overlaps an arrow's by this share of their union is that arrow."""
MOST_FROM_A_PHOTO = 120


class Examples(NamedTuple):
    patches: np.ndarray
    """(n, 1, side, side) uint8."""
    classes: np.ndarray
    """(n,): an index into DIRECTIONS, or NO_ARROW."""

    @classmethod
    def join(cls, parts: Sequence[Examples]) -> Examples:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class DrawnArrow(NamedTuple):
    box: np.ndarray
    """Left, top, right and bottom on its sheet."""
    kind: int
    is_light: bool


def drawn_examples(rng: Random) -> Examples:
    """The blobs of one sheet of shapes. A part of an arrow is left out, as it is neither right nor wrong."""
    pixels, arrows = draw_sheet(rng)
    blobs, patches = _plain_blobs_of(pixels)
    boxes, classes = blobs.quads[:, ::2].reshape(-1, 4), np.full(len(blobs), NO_ARROW)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(1)
    is_light = blobs.properties["ink"][:, LUMA] > blobs.properties["ground"][:, LUMA]
    for box, kind, is_arrow_light in arrows:
        shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(1)
        overlap = shared / (areas + (box[2:] - box[:2]).prod() - shared)
        is_same_ink = is_light == is_arrow_light
        classes[is_same_ink & (2 * shared > areas) | (overlap >= WHOLE)] = UNCLEAR
        classes[is_same_ink & (overlap >= WHOLE)] = kind
    return Examples(patches[classes != UNCLEAR], classes[classes != UNCLEAR])


def photo_examples(rng: Random, sample: Sample) -> Examples:
    """What is surely no arrow: the blobs in labelled lines, and all those of a photo that has no text."""
    picture = load_named(sample.picture)
    blobs, patches = _plain_blobs_of(picture.pixels)
    is_sure = np.full((picture.height, picture.width), not sample.labels, np.uint8)
    for label in sample.labels:
        cv2.fillConvexPoly(is_sure, label.quad.astype(np.int32), int(not label.ignored))
    x, y = (blobs.centres * picture.width / picture.pixels.shape[1]).astype(int).T
    rows = np.flatnonzero(is_sure[y.clip(0, picture.height - 1), x.clip(0, picture.width - 1)]).tolist()
    rows = rng.sample(rows, min(len(rows), MOST_FROM_A_PHOTO))
    return Examples(patches[rows], np.full(len(rows), NO_ARROW))


def draw_sheet(rng: Random) -> tuple[np.ndarray, list[DrawnArrow]]:
    """A photo of a grid of shapes, each on a colour of its own and most beside some characters."""
    size = log_uniform(rng, *SIZES)
    pitch = round(size * CELL_SIDE / SHAPE_SIDE)
    pixels, arrows = np.empty((CELLS_ACROSS * pitch, CELLS_ACROSS * pitch, 3), np.uint8), []
    for row, column in np.ndindex(CELLS_ACROSS, CELLS_ACROSS):
        mask, direction = arrow(rng) if rng.random() < ARROW_SHARE else (other_shape(rng), None)
        ink, shape = cv2.split(_seen(rng, _cell(rng, mask, is_arrow=bool(direction)), pitch))
        ground = paint.any_colour(rng)
        colour, x, y = paint.contrasting(rng, ground), column * pitch, row * pitch
        pixels[y : y + pitch, x : x + pitch] = ground
        paint.brush(pixels, ink, x, y, colour)
        if direction and (is_shape := shape > shape.max() // 2).any():
            left, top, width, height = cv2.boundingRect(is_shape.view(np.uint8))
            is_inked = ink[is_shape].mean() > shape[is_shape].mean() / 2
            box = np.add((left, top, left + width, top + height), (x, y, x, y))
            is_light = is_inked == (paint.luma(colour) > paint.luma(ground))
            arrows.append(DrawnArrow(box, DIRECTIONS.index(direction), is_light))
    quad = np.array([(0, 0), (size, 0), (size, size), (0, size)]) + len(pixels) / 2
    pixels = photograph(rng, pixels, [quad], harshness=0.7)
    return cv2.imdecode(as_jpeg(pixels, rng.choice(JPEG_QUALITIES)), cv2.IMREAD_COLOR), arrows


def _cell(rng: Random, mask: np.ndarray, *, is_arrow: bool) -> np.ndarray:
    """(CELL_SIDE, CELL_SIDE, 2): all the ink, and the shape alone."""
    shape, ink = np.zeros((2, CELL_SIDE, CELL_SIDE), np.uint8)
    mask, middle, style = _sized(turned(mask, 0), SHAPE_SIDE), CELL_SIDE // 2, rng.random()
    height, width = mask.shape
    paint.brush(shape, mask, middle - width // 2, middle - height // 2, (0, 0, 0))
    if style < 0.22:
        height = width = round(SHAPE_SIDE * rng.uniform(1.3, 1.9))
        badge = _sized(surround(rng, round_=rng.random() < 0.6, solid=rng.random() < 0.7), width)
        paint.brush(ink, badge, middle - width // 2, middle - height // 2, (0, 0, 0))
    elif style < 0.27:
        ink = cv2.dilate(shape, paint.disc(rng.randint(3, 6)))
    ink = cv2.absdiff(ink, shape)
    for side in (-1, 1):  # Characters stand closer to each other than to an arrow.
        if rng.random() < 0.45:
            beside = _sized(
                _neighbour(rng.randrange(NEIGHBOURS)),
                round(SHAPE_SIDE * rng.uniform(0.45 if is_arrow else 0.8, 1.1)),
            )
            offset = (width + beside.shape[1]) / 2 + SHAPE_SIDE * rng.uniform(0.1 if is_arrow else 0.04, 0.45)
            x, y = middle + side * offset - beside.shape[1] / 2, middle - len(beside) / 2 + rng.gauss(0, 8)
            paint.brush(ink, beside, round(x), round(y), (0, 0, 0))
    return cv2.merge([ink, shape])


@cache
def _neighbour(seed: int) -> np.ndarray:
    return character(Random(seed))


def _sized(mask: np.ndarray, side: int) -> np.ndarray:
    size = [max(round(length * side / max(mask.shape)), 1) for length in mask.shape[::-1]]
    return cv2.resize(mask, size, interpolation=cv2.INTER_AREA)


def _seen(rng: Random, cell: np.ndarray, side: int) -> np.ndarray:
    """A little turned, sheared and foreshortened, as a patch still is once its line is upright."""
    angle, shear = math.radians(rng.gauss(0, 3.5)), rng.gauss(0, 0.09)
    squeeze = (1 - min(abs(rng.gauss(0, 0.22)), 0.5), 1 - min(abs(rng.gauss(0, 0.08)), 0.3))
    matrix = np.array([[1, shear - angle], [angle, 1]]) * squeeze
    view = np.column_stack([matrix, (1 - matrix.sum(1)) * CELL_SIDE / 2])
    return cv2.resize(cv2.warpAffine(cell, view, cell.shape[:2]), (side, side), interpolation=cv2.INTER_AREA)


def _plain_blobs_of(pixels: np.ndarray) -> tuple[Blobs, np.ndarray]:
    pyramid = build_pyramid(pixels, (pixels.shape[1], pixels.shape[0]))
    blobs = Blobs.of(*find_components(find_ink(pyramid).layers), pyramid)
    blobs = blobs.take(plain_blobs(blobs.components, blobs.properties))
    axes = np.ones(len(blobs), complex)
    return blobs, cut_patches(pyramid.planes, blobs.components, blobs.properties, axes)[0]
