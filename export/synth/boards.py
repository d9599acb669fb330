"""Paints a design: as a printed board, as letters fixed to a wall, or as an LED display."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from random import Random

import cv2
import numpy as np

from edge_reader.scripts import is_square

from . import paint
from .camera import banded
from .chance import log_uniform, pick
from .design import Design, Stencil
from .paint import BLACK, WHITE, Colour, brush, contrasting, mixed, scaled

EMBOSSED_SHARE = 0.03  # of the printed boards: their letters are moulded or carved, and hardly coloured
STRUCK_SHARE = 0.015  # of the lines
LED_HUES = 0.0, 0.04, 0.08, 0.11, 0.15, 0.3, 0.36, 0.52


@dataclass(frozen=True)
class Board:
    pixels: np.ndarray
    """(height, width, 4): B, G, R and premultiplied alpha."""
    ink: np.ndarray
    """(height, width): where the text is."""
    boxes: Sequence[Sequence[int]]
    """Left, top, right and bottom of each of the design's lines, in pixels."""


def printed(rng: Random, design: Design, scale: float) -> Board:
    """`scale` is in pixels to the em."""
    width, height = _size(design, scale)
    equal_luma = rng.random() < 0.045
    if equal_luma:
        ground, ink = paint.equal_luma_pair(rng)
    else:
        ground = paint.any_colour(rng)
        ink = contrasting(rng, ground, rng.choice((45, 80, 100, 115, 120)))
    other = mixed(ground, paint.any_colour(rng), rng.choice((0, 0, 0.1, 0.2)) * (not equal_luma))
    face = paint.gradient([ground, other], width, height, across=rng.random() < 0.5)
    if rng.random() < 0.3:
        face = paint.weathered(rng, face, rng.uniform(3, 16))
    _add_hardware(rng, face, design, scale, ground, ink)
    if equal_luma:
        finish = "equal luma"
    elif rng.random() < EMBOSSED_SHARE:
        ink, finish = mixed(ground, ink, rng.uniform(0.1, 0.35)), "embossed"
    else:
        finish = "plain" if rng.random() < 0.62 else _finish(rng, ground, ink)
    return _letter(rng, cv2.cvtColor(face, cv2.COLOR_BGR2BGRA), design, scale, ground, ink, finish)


def on_wall(rng: Random, design: Design, scale: float, wall: Colour) -> Board:
    """Letters with no board, on something whose mean colour is `wall`."""
    width, height = _size(design, scale)
    canvas = np.zeros((height, width, 4), np.uint8)
    # A veil of the wall's colour calms it, as a sign maker would choose a calm place.
    veil = np.zeros((12, 12), np.uint8)
    veil[1:-1, 1:-1] = rng.choice((0, 90, 150, 200))
    brush(canvas, cv2.resize(veil, (width, height)), 0, 0, wall)
    ink = contrasting(rng, wall, 95)
    finish = "plain" if rng.random() < 0.4 else _finish(rng, wall, ink)
    return _letter(rng, canvas, design, scale, wall, ink, finish)


def led_display(rng: Random, design: Design, scale: float) -> Board:
    has_squares = any(is_square(c) for mark in design.lines for c in mark.text)
    dots = rng.uniform(14 if has_squares else 10, 25)  # To the em.
    columns, rows = _size(design, dots)
    ground = paint.hsv(rng.random(), rng.uniform(0, 0.4), rng.uniform(0.02, 0.16))
    unlit = mixed(ground, WHITE, rng.choice((0, rng.uniform(0.03, 0.14))))
    lamps, lit = paint.flat(unlit, columns, rows), np.zeros((rows, columns), np.uint8)
    hues = rng.choices(LED_HUES, k=2) if rng.random() < 0.5 else [rng.choice(LED_HUES)] * 2
    saturation, threshold = rng.choice((1, 0.9, 0.75, 0.1)), rng.uniform(0.35, 0.55)
    boxes = []
    for mark in design.marks:
        mask, x, y = mark.stencil(dots)
        # Thin strokes are faint at so few dots, so each is judged against its neighbourhood.
        least = np.maximum(threshold * cv2.dilate(mask, np.ones((3, 3), np.uint8)), 0.25 * mask.max())
        mask = (mask >= least) * np.uint8(255)
        lamp = paint.hsv(hues[mark.script == "Digit"], saturation, 1)
        brush(lamps, mask, x, y, unlit if mark.layer == "plate" else lamp)
        if mark.script:
            brush(lit, mask, x, y, WHITE)
            left, top, across, down = cv2.boundingRect(mask)
            boxes.append((x + left, y + top, x + left + across, y + top + down))
    pitch = max(3, round(scale / dots + 0.5))
    size = columns * pitch, rows * pitch
    face = paint.flat(ground, *size)
    enlarged = cv2.resize(lamps, size, interpolation=cv2.INTER_NEAREST)
    brush(face, np.tile(_lamp(rng, pitch), (rows, columns)), 0, 0, enlarged)
    if rng.random() < 0.5:
        face = cv2.addWeighted(face, 1, cv2.resize(cv2.blur(lamps, (2, 2)), size), rng.uniform(0.05, 0.3), 0)
    if rng.random() < 0.25:
        face = banded(rng, face, pitch * dots)
    cv2.rectangle(face, (0, 0), size, paint.hsv(0, 0, rng.uniform(0.1, 0.7)), rng.randint(1, 2) * pitch)
    ink = cv2.resize(lit, size, interpolation=cv2.INTER_NEAREST)
    return Board(cv2.cvtColor(face, cv2.COLOR_BGR2BGRA), ink, np.multiply(boxes, pitch).tolist())


def _lamp(rng: Random, pitch: int) -> np.ndarray:
    """The mask of one round or square lamp."""
    offsets = np.abs(np.linspace(-1, 1, 8 * pitch))
    distance = rng.choice((np.hypot, np.hypot, np.maximum))(offsets[:, None], offsets)
    mask = np.where(distance < rng.uniform(0.6, 0.98), 255, 0).astype(np.uint8)
    return cv2.resize(np.roll(mask, (4, 4), (0, 1)), (pitch, pitch), interpolation=cv2.INTER_AREA)


def _size(design: Design, scale: float) -> tuple[int, int]:
    return max(2, round(design.width * scale)), max(2, round(design.height * scale))


def _finish(rng: Random, ground: Colour, ink: Colour) -> str:
    glows = paint.luma(ink) > paint.luma(ground)
    fills = {"gradient": 1, "motley": 2.2, "mottled": 1.5}
    return pick(rng, {"outline": 3.5, "rims": 1, "shadow": 2, "relief": 2.5, "neon": 2 * glows, **fills})


def _add_hardware(
    rng: Random, face: np.ndarray, design: Design, scale: float, ground: Colour, ink: Colour
) -> None:
    """A frame and bolts, within the margin."""
    height, width = face.shape[:2]
    margin = scale * min(
        min(mark.x, mark.y, design.width - mark.x - mark.width, design.height - mark.y - mark.height)
        for mark in design.marks
    )
    if rng.random() < 0.6:
        inset = round(rng.choice((0, 0, 0.4)) * margin)
        colour = rng.choice((ink, scaled(ground, 0.5), paint.hsv(0, 0, rng.uniform(0.3, 0.85))))
        thickness = max(1, round(min(margin * rng.uniform(0.1, 0.5), 0.2 * scale)))
        cv2.rectangle(face, (inset, inset), (width - 1 - inset, height - 1 - inset), colour, thickness)
    if rng.random() < 0.2:
        inset, colour = round(0.6 * margin), contrasting(rng, ground, 40)
        for corner in product((inset, width - inset), (inset, height - inset)):
            cv2.circle(face, corner, max(1, round(0.22 * margin)), colour, cv2.FILLED, cv2.LINE_AA)


def _letter(
    rng: Random, canvas: np.ndarray, design: Design, scale: float, ground: Colour, ink: Colour, finish: str
) -> Board:
    vary = finish not in ("equal luma", "embossed")  # Those two depend on their exact colours.
    text = np.zeros(canvas.shape[:2], np.uint8)
    plate = ink if not vary or rng.random() < 0.5 else contrasting(rng, ground, 45)
    on_plate = ground if plate is ink else contrasting(rng, plate, 90)
    change = rng.choice((0, 0, 0.5)) * vary
    is_outlined = finish in ("outline", "rims")
    edge = contrasting(rng, ink, 80) if is_outlined else mixed(scaled(ink, 0.3), ground, 0.25)
    light = rng.uniform(-1, 1), rng.uniform(0.3, 1)
    boxes = []
    for mark in design.marks:
        mask, x, y = stencil = mark.stencil(scale)
        colour = contrasting(rng, ground, 80) if rng.random() < change else ink
        if mark.layer != "ink":
            brush(canvas, mask, x, y, plate if mark.layer == "plate" else on_plate)
        else:
            depth = min(mark.width, mark.height) * scale * log_uniform(rng, 0.025, 0.09)
            behind = {"neon": colour, "embossed": ground}.get(finish, edge)
            if finish == "rims":  # A second outline, round the first.
                _underlay(canvas, stencil, finish, contrasting(rng, edge, 60), 2 * depth + 1, light)
            _underlay(canvas, stencil, finish, behind, depth, light)
            is_plain = finish == "motley" and not mark.script
            brush(canvas, mask, x, y, colour if is_plain else _fill(rng, mask, finish, ground, colour))
        if mark.script:
            if rng.random() < STRUCK_SHARE and mark.width > 1.5 * mark.height:
                _strike(rng, canvas, mask, x, y, rng.choice((colour, contrasting(rng, ground, 30))))
            brush(text, mask, x, y, WHITE)
            boxes.append((x, y, x + mask.shape[1], y + mask.shape[0]))
    return Board(canvas, text, boxes)


def _strike(rng: Random, canvas: np.ndarray, mask: np.ndarray, x: int, y: int, colour: Colour) -> None:
    """A stroke through a line, as through an old price."""
    (height, width), tilt = mask.shape, rng.choice((0, rng.uniform(-0.3, 0.3)))
    level, beyond = rng.uniform(0.42, 0.62), round(height * rng.uniform(0, 0.25))
    left, right = (round(y + height * (level + side * tilt)) for side in (1, -1))
    thickness = max(round(height * rng.uniform(0.03, 0.09)), 1)
    cv2.line(canvas, (x - beyond, left), (x + width + beyond, right), (*colour, 255), thickness, cv2.LINE_AA)


def _underlay(
    canvas: np.ndarray, letters: Stencil, finish: str, colour: Colour, depth: float, light: Sequence[float]
) -> None:
    """What lies behind the letters: an outline, a glow, a shadow, their sides, or lit and shaded rims."""
    (mask, x, y), reach = letters, max(1, round(depth))
    if finish == "relief":
        for step in np.linspace(1.5 * depth, 0.5, min(reach + 1, 5)):
            brush(canvas, mask, x + round(step * light[0]), y + round(step * light[1]), colour)
    elif finish == "embossed":
        dx, dy = round(0.5 * depth * light[0]), max(1, round(0.5 * depth * light[1]))
        brush(canvas, mask, x - dx, y - dy, mixed(colour, WHITE, 0.3))
        brush(canvas, mask, x + dx, y + dy, scaled(colour, 0.6))
    elif finish in ("outline", "rims", "neon", "shadow"):
        pad, kernel = 3 * reach, (2 * reach + 1,) * 2
        wide = cv2.copyMakeBorder(mask, pad, pad, pad, pad, cv2.BORDER_CONSTANT)
        if finish in ("outline", "rims"):
            wide = cv2.dilate(wide, paint.disc(reach))
        elif finish == "neon":
            wide = cv2.blur(cv2.blur(wide, (4 * reach + 1,) * 2), kernel)
        else:
            wide, colour = cv2.convertScaleAbs(cv2.blur(wide, (reach, reach)), alpha=0.7), BLACK
            x, y = x + round(1.5 * depth * light[0]), y + round(1.5 * depth * light[1])
        brush(canvas, wide, x - pad, y - pad, colour)


def _fill(rng: Random, mask: np.ndarray, finish: str, ground: Colour, colour: Colour) -> Colour | np.ndarray:
    height, width = mask.shape
    if finish == "neon":
        return mixed(colour, WHITE, 0.6)
    if finish == "gradient":
        return paint.gradient([colour, contrasting(rng, ground)], width, height, across=rng.random() < 0.4)
    if finish == "mottled":
        return paint.weathered(rng, paint.flat(colour, width, height), rng.uniform(20, 70))
    if finish != "motley":
        return colour
    pixels = paint.flat(colour, width, height)
    gaps = np.flatnonzero(np.diff(mask.any(axis=0).astype(np.int8)) > 0).tolist()
    for start in sorted(rng.sample(gaps, min(len(gaps), rng.randint(1, 3)))):
        pixels[:, start:] = contrasting(rng, ground, rng.choice((35, 70)))
    return pixels
