"""Stands signs in front of a background, each at its own size and angle."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from ..labels import Label
from . import boards, paint
from .backgrounds import background
from .camera import JPEG_QUALITIES, as_jpeg, photograph
from .chance import either_sign, log_uniform, pick
from .design import Design
from .labelling import judged
from .layouts import CLOSE_UP, COLUMNS, ON_LEDS, PRINTED
from .scripts import Writing
from .writer import Writer

SIZES = {(640, 480): 7.5, (480, 640): 1.5, (640, 360): 0.5, (640, 428): 0.5}
MOST_TILT, MOST_YAW = 45, 60
"""Degrees."""
TINY = 7.5
"""Pixels: signs are not made so small that a line would be lower than this, seen from the front."""
MOST_SIGNS = 6
# Shares of the pictures.
CLOSE_UP_SHARE, WALKING_SHARE, CROPPED_SHARE = 0.15, 0.14, 0.07
QUARTER_TURNS = {0: 0.93, 1: 0.025, 2: 0.02, 3: 0.025}
"""Of the camera itself, anticlockwise."""


class Sign(NamedTuple):
    design: Design
    led: bool
    corners: np.ndarray


class Scene:
    """A picture in the making. `ink` marks where its text is, and `lines` labels it."""

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels
        self.ink = np.zeros(pixels.shape[:2], np.uint8)
        self.lines: list[Label] = []

    def mount(self, design: Design, board: boards.Board, corners: np.ndarray) -> None:
        """Warp a board onto `corners`, which are clockwise from its own top-left."""
        height, width = board.ink.shape
        to_picture = cv2.getPerspectiveTransform(_box(0, 0, width, height), corners.astype(np.float32))
        left, top = np.maximum(np.floor(corners.min(axis=0)).astype(int) - 1, 0)
        right, bottom = np.ceil(corners.max(axis=0)).astype(int) + 1
        window = np.s_[top:bottom, left:right]
        # Warping samples only four pixels, so a board is first shrunk to about its size in the picture.
        size = np.minimum((width, height), np.ceil(1.2 * _extent(corners)).astype(int)).tolist()
        # Labels count from a pixel's corner, and OpenCV from its middle.
        view = cv2.getPerspectiveTransform(_box(0, 0, *size) - 0.5, np.float32(corners - (left, top) - 0.5))
        shrunk = (cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (board.pixels, board.ink))
        pixels, ink = (cv2.warpPerspective(each, view, self.ink[window].shape[::-1]) for each in shrunk)
        self.pixels[window] = paint.over(pixels, self.pixels[window])
        self.ink[window] |= ink
        for mark, box in zip(design.lines, board.boxes, strict=True):
            quad = cv2.perspectiveTransform(_box(*box)[None], to_picture)[0]
            self.lines.append(Label(quad, mark.script, mark.text))

    def crop(self, rng: Random) -> None:
        """Cut the picture so that a line touches its edge: on every side, or on some."""
        size = np.array(self.ink.shape[::-1])
        whole = [line.quad for line in self.lines if (line.quad >= 0).all() and (line.quad <= size).all()]
        if not whole:
            return
        quad, share = rng.choice(whole), rng.choice((0.4, 0.4, 1))
        is_cut = np.array([rng.random() < share for _ in range(4)]).reshape(2, 2)
        bounds = np.where(is_cut, [np.floor(quad.min(0)), np.ceil(quad.max(0))], np.array([(0, 0), size]))
        (left, top), (right, bottom) = bounds.astype(int)
        self.pixels, self.ink = self.pixels[top:bottom, left:right], self.ink[top:bottom, left:right]
        self.lines = [replace(line, quad=line.quad - (left, top)) for line in self.lines]

    def turn(self) -> None:
        """Give the picture a quarter turn anticlockwise."""
        self.pixels, self.ink = np.rot90(self.pixels), np.rot90(self.ink)
        lift = 0, len(self.ink)
        self.lines = [replace(line, quad=line.quad[:, ::-1] * (1, -1) + lift) for line in self.lines]


def draw_scene(
    rng: Random, scripts: Sequence[Writing], photos: Sequence[Path] = ()
) -> tuple[bytes, list[Label]]:
    """A picture as a JPEG file, and its lines in reading order."""
    size = pick(rng, SIZES)
    scene = Scene(background(rng, photos, *size))
    close_up = rng.random() < CLOSE_UP_SHARE
    walking = not close_up and rng.random() < WALKING_SHARE
    wanted = rng.randint(1, 5) if close_up else rng.randint(5, 13)
    signs: list[Sign] = []
    for _ in range(MOST_SIGNS):
        sign = _invent(rng, scripts, huge=close_up and not signs)
        em = rng.uniform(120, 300) if close_up and not signs else _type_size(rng, sign)
        if walking:
            em = _smallest_em(sign.design) * log_uniform(rng, 1.1, 2.4)
        if placed := _find_room(rng, sign, em, signs, size):
            signs.append(placed)
        if sum(len(sign.design.lines) for sign in signs) >= wanted:
            break
    for sign in signs:
        if rng.random() < 0.3:
            _add_posts(rng, scene.pixels, sign.corners)
    for sign in _in_reading_order(signs):
        scene.mount(sign.design, _painted(rng, sign, scene.pixels), sign.corners)
    scene.pixels = photograph(rng, scene.pixels, [line.quad for line in scene.lines], walking=walking)
    if rng.random() < CROPPED_SHARE:
        scene.crop(rng)
    for _ in range(pick(rng, QUARTER_TURNS)):
        scene.turn()
    # Lines are judged after compression, which can wipe out thin strokes that differ only in colour.
    jpeg = as_jpeg(scene.pixels, rng.choice(JPEG_QUALITIES))
    return jpeg.tobytes(), judged(scene.lines, cv2.imdecode(jpeg, cv2.IMREAD_COLOR), scene.ink)


def seen_from(design: Design, roll: float, yaw: float, pitch: float, distance: float) -> np.ndarray:
    """A design's corners through a pinhole, in ems. Angles are degrees, and `distance` is in diagonals."""
    flat = _box(-design.width, -design.height, design.width, design.height) / 2
    turns = (np.radians(vector) for vector in ((0, 0, roll), (0, yaw, 0), (pitch, 0, 0)))
    about_z, about_y, about_x = (cv2.Rodrigues(turn)[0] for turn in turns)
    points = flat @ (about_z @ about_y @ about_x)[:, :2].T
    depth = distance * math.hypot(design.width, design.height)
    return points[:, :2] * depth / (depth + points[:, 2:])


def _box(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.float32)


def _extent(corners: np.ndarray) -> np.ndarray:
    """A quad's width and height, each along the longer of two sides."""
    return np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1).reshape(2, 2).max(axis=0)


def _invent(rng: Random, scripts: Sequence[Writing], *, huge: bool) -> Sign:
    """A sign with its margins, as the camera sees it. Its corners are in ems until it has a place."""
    led = not huge and rng.random() < 0.08
    layout = pick(rng, CLOSE_UP if huge and rng.random() < 0.65 else ON_LEDS if led else PRINTED)
    design = layout(rng, Writer(rng, scripts, plain=led))
    across, down = log_uniform(rng, 0.2, 0.5 if huge else 1.3), log_uniform(rng, 0.25 if led else 0.15, 0.8)
    design = design.padded(across, down, across * rng.choice((1, 1, 1, 2)), down)
    rolls = [rng.gauss(0, 2.5), *(either_sign(rng, *span) for span in ((4, 15), (15, MOST_TILT), (84, 96)))]
    (roll,) = rng.choices(rolls, (68, 13, 13, 0 if layout in COLUMNS else 6))
    yaw = either_sign(rng, 25, MOST_YAW) if rng.random() < 0.22 else rng.gauss(0, 8)
    pitch = either_sign(rng, 15, 38) if rng.random() < 0.1 else rng.gauss(0, 5)
    return Sign(design, led, seen_from(design, roll, yaw, pitch, log_uniform(rng, 1.1, 3)))


def _smallest_em(design: Design) -> float:
    return TINY / min((min(line.height, max(line.width, 0.7)) for line in design.lines), default=1)


def _type_size(rng: Random, sign: Sign) -> float:
    """The pixels to the em that a sign would like."""
    if not sign.led and rng.random() < 0.1:
        return _smallest_em(sign.design) * rng.uniform(1, 1.5)
    return log_uniform(rng, 22, 70) if sign.led else log_uniform(rng, 22, 95)


def _find_room(rng: Random, sign: Sign, em: float, others: list[Sign], size: tuple[int, int]) -> Sign | None:
    """The sign in a place clear of the others. It shrinks until it fits, or until it would be too small."""
    outline = sign.corners - sign.corners.min(axis=0)
    extent, smallest = outline.max(axis=0), _smallest_em(sign.design)
    em = min(max(em, smallest), 0.99 * (size / extent).min())
    overhang = 0.25 if rng.random() < 0.07 else 0
    spots = np.random.default_rng(rng.getrandbits(32)).random((60, 2))
    while em >= smallest:
        span = extent * em
        starts = spots * (size - span * (1 - 2 * overhang)) - span * overhang
        free = np.ones(len(starts), bool)
        for _, _, other in others:
            free &= ((starts > other.max(axis=0) + 3) | (starts + span < other.min(axis=0) - 3)).any(axis=1)
        if free.any():
            return sign._replace(corners=outline * em + starts[free.argmax()])
        em *= 0.85
    return None


def _in_reading_order(signs: list[Sign]) -> list[Sign]:
    """From the top down, and from the left among signs that are level with the highest."""
    waiting, ordered = sorted(signs, key=lambda sign: sign.corners[:, 1].min()), []
    while waiting:
        middle = waiting[0].corners[:, 1].mean()
        count = sum(sign.corners[:, 1].min() < middle for sign in waiting)
        ordered += sorted(waiting[:count], key=lambda sign: sign.corners[:, 0].min())
        del waiting[:count]
    return ordered


def _painted(rng: Random, sign: Sign, behind: np.ndarray) -> boards.Board:
    design, led, corners = sign
    scale = max(_extent(corners) / (design.width, design.height))
    if led:
        return boards.led_display(rng, design, scale)
    scale *= 1.2 if scale < 40 else 1
    if rng.random() < 0.8:
        return boards.printed(rng, design, scale)
    x, y, width, height = cv2.boundingRect(np.maximum(corners, 0).astype(np.int32))
    return boards.on_wall(rng, design, scale, cv2.mean(behind[y : y + height, x : x + width])[:3])


def _add_posts(rng: Random, pixels: np.ndarray, corners: np.ndarray) -> None:
    """Legs below a sign, or rods above it."""
    reach = (corners[3] - corners[0]) / np.linalg.norm(corners[3] - corners[0]) * rng.choice((800, 800, -800))
    left, right = (corners[0] + corners[3]) / 2, (corners[1] + corners[2]) / 2
    colour, thickness = paint.hsv(0, 0, rng.uniform(0.15, 0.75)), rng.randint(2, 9)
    for share in rng.choice(((0.5,), (0.2, 0.8))):
        start = left + share * (right - left)
        cv2.line(pixels, *np.array([start, start + reach], int).tolist(), colour, thickness, cv2.LINE_AA)
