"""Shapes that stand beside text and are not text: arrows, figures, vehicles, logos."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

import cv2
import numpy as np

from .chance import pick
from .design import Design, shape, trimmed
from .fonts import find_faces, glyph

SIDE = 100
SYMBOLS = "←↑→↓↖↗↘↙↩↪↻⇐⇒⇦⇧⇨⇩▲▶▼◀◆●■★☆☀☁☂☎☏☕☘☛☞☠☢☣☮☯☺♠♣♥♦♨♪♫♻♿⚐⚑⚒⚓⚔⚕⚖⚙⚛⚜⚠⚡✂✆✈✉✎✔✖✚✦✪✱✿❀❄❖❤➔➜➡➤➲"

# On a square of 100: `line` is a thick polyline, `fill` a polygon, `disc` and `ring` are x y radius, and
# `box` is a rounded one between two corners. A leading minus erases.
ARROWS = (
    "line 8 50 88 50; line 54 16 88 50 54 84",
    "fill 4 38 52 38 52 12 96 50 52 88 52 62 4 62",
    "fill 4 42 62 42 34 14 58 14 96 50 58 86 34 86 62 58 4 58",
    "line 6 50 70 50; fill 60 28 98 50 60 72",
    "line 14 18 44 50 14 82; line 54 18 84 50 54 82",
    "fill 16 10 90 50 16 90",
    "line 20 92 20 48 34 34 70 34; fill 62 8 98 34 62 60",
)
AIMLESS_ARROWS = (
    "line 20 90 20 30 32 14 56 14 68 30 68 66; fill 44 60 92 60 68 94",
    "line 20 50 80 50; fill 30 26 0 50 30 74; fill 70 26 100 50 70 74",
)
CHEVRON = "line 32 12 70 50 32 88"
TRAIN = "box 20 4 80 76; -box 28 18 72 44; -disc 34 61 6; -disc 66 61 6; line 36 78 22 94; line 64 78 78 94"
FIGURES = (
    "disc 50 11 10; box 33 25 67 60; line 42 56 42 93; line 58 56 58 93",
    "disc 50 11 10; fill 39 24 61 24 74 70 26 70; line 43 68 43 93; line 57 68 57 93",
    "disc 22 12 9; box 8 25 36 60; line 16 58 16 93; line 28 58 28 93; fill 48 4 51 4 51 96 48 96;"
    "disc 78 12 9; fill 70 25 86 25 97 70 59 70; line 73 68 73 93; line 84 68 84 93",  # Toilets.
    "disc 56 11 9; line 52 28 46 56 62 72 66 92; line 46 56 28 92; line 28 52 34 36 52 28 64 46 78 50",
    "disc 68 12 9; line 58 30 44 56 62 68 56 92; line 44 56 32 74 10 74; line 24 38 38 26 58 30 72 46 90 42",
    "disc 38 11 9; ring 40 66 26; -fill 40 30 80 30 80 66 40 66; line 38 24 42 58 70 58 80 86 92 82;"
    "line 42 40 64 40",  # Wheelchair.
    TRAIN,
    "box 14 8 86 82; -box 22 22 78 52; -disc 28 67 6; -disc 72 67 6; box 20 76 36 95; box 64 76 80 95",
    "box 2 26 98 72; -box 9 33 30 50; -box 36 33 58 50; -box 64 33 91 50; disc 24 74 10; disc 76 74 10",
    "box 6 44 94 76; line 18 46 28 20 72 20 82 46; -disc 22 58 7; -disc 78 58 7; box 12 70 28 90;"
    "box 72 70 88 90",  # Car.
    "line 12 34 88 34 88 94 12 94 12 34; fill 20 24 44 24 32 4; fill 56 4 80 4 68 24; disc 50 49 7;"
    "box 41 59 59 87",  # Lift.
    "line 6 88 28 88 28 64 50 64 50 40 72 40 72 16 94 16",  # Stairs.
    "line 6 86 28 86 72 38 94 38; disc 38 22 8; line 38 38 38 66",  # Escalator.
    "line 8 50 92 50; fill 62 50 34 6 24 6 40 50 24 94 34 94; fill 20 50 6 32 2 32 8 50 2 68 6 68",
    "ring 22 66 18; ring 78 66 18; line 22 66 40 36 68 36 50 66 22 66; line 78 66 64 22 74 22",
    "box 8 30 92 88; line 36 30 36 14 64 14 64 30; -fill 24 30 28 30 28 90 24 90;"
    "-fill 72 30 76 30 76 90 72 90",
    "box 14 28 68 74; ring 74 46 13; line 8 88 82 88",  # Cup.
    "line 30 40 30 94; line 16 8 16 34 30 44 44 34 44 8; line 76 8 76 94; fill 76 4 62 24 62 56 76 56",
    "line 30 12 18 22 26 52 48 76 78 86 88 72; box 18 6 42 32; box 66 62 94 86",  # Telephone.
    "fill 36 6 64 6 64 36 94 36 94 64 64 64 64 94 36 94 36 64 6 64 6 36 36 36",
    "fill 50 4 98 48 84 48 84 94 16 94 16 48 2 48; -box 40 60 60 98",  # House.
    "disc 50 36 30; fill 24 52 76 52 50 98; -disc 50 36 12",  # Map pin.
    CHEVRON,  # Not among the arrows: turned by 45 degrees it is a letter.
    "ring 50 50 42; line 22 22 78 78",
    "disc 50 50 46; -box 18 42 82 58",
    "ring 50 50 42; line 50 24 50 52 68 62",
    "ring 50 50 40; disc 50 50 16",
    "line 50 10 92 86 8 86 50 10",
)


def pictogram(rng: Random, height: float) -> Design:
    mask = pick(rng, {_arrow: 3, _figure: 4.5, symbol: 1.5, logo: 1.2})(rng)
    if rng.random() < 0.35:
        mask = _enclosed(rng, mask)
    return tight(mask, height)


def tight(mask: np.ndarray, height: float) -> Design:
    """The ink of a mask as a shape, about `height` ems along its longer side."""
    rows, columns = (ink := trimmed(mask)[0]).shape
    scale = height / max(rows, 0.75 * columns)
    return shape(ink, columns * scale, rows * scale)


def draw(recipe: str, thickness: int) -> np.ndarray:
    mask = np.zeros((SIDE, SIDE), np.uint8)
    for step in recipe.split(";"):
        verb, *words = step.split()
        numbers = [int(word) for word in words]
        value = 0 if verb.startswith("-") else 255
        match verb.lstrip("-"):
            case "line":
                cv2.polylines(mask, [np.reshape(numbers, (-1, 2))], False, value, thickness, cv2.LINE_AA)
            case "fill":
                cv2.fillPoly(mask, [np.reshape(numbers, (-1, 2))], value, cv2.LINE_AA)
            case "disc":
                cv2.circle(mask, numbers[:2], numbers[2], value, cv2.FILLED, cv2.LINE_AA)
            case "ring":
                cv2.circle(mask, numbers[:2], numbers[2], value, thickness * 2 // 3, cv2.LINE_AA)
            case "box":
                corners = np.reshape(numbers, (2, 2)) + np.array([[4], [-4]])
                for width in (8, cv2.FILLED):
                    cv2.rectangle(mask, *corners.tolist(), value, width, cv2.LINE_AA)
    return mask


def surround(rng: Random, *, round_: bool, solid: bool) -> np.ndarray:
    """A disc, a ring, a square or a square frame."""
    insets = 2, 2 + rng.randint(3, 9)
    outer, hole = (f"disc 50 50 {50 - n}" if round_ else f"box {n} {n} {99 - n} {99 - n}" for n in insets)
    return draw(outer if solid else f"{outer}; -{hole}", 0)


def _arrow(rng: Random) -> np.ndarray:
    angle = rng.choice((0, 0, 0, 180, 180, 180, 90, 90, 270, 45, 135, 225, 315))
    turn = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), angle, 0.8 if angle % 90 else 1)
    return cv2.warpAffine(draw(rng.choice(ARROWS + AIMLESS_ARROWS), rng.randint(7, 20)), turn, (SIDE, SIDE))


def _figure(rng: Random) -> np.ndarray:
    mask = draw(rng.choice(FIGURES), rng.randint(6, 12))
    return cv2.flip(mask, 1) if rng.random() < 0.5 else mask


def symbol(rng: Random, symbols: Sequence[str] = SYMBOLS) -> np.ndarray:
    character = rng.choice(symbols)
    faces = find_faces(":charset=2603 2708 267f")
    drawn = glyph(rng.choice(faces), character) if faces else None
    return drawn.ink if drawn else _figure(rng)


def logo(rng: Random) -> np.ndarray:
    """One random petal, repeated round the middle."""
    corners = " ".join(f"{rng.randint(45, 90)} {rng.randint(25, 75)}" for _ in range(rng.randint(3, 5)))
    petal = draw(f"fill {corners}; disc {rng.randint(60, 78)} 50 {rng.randint(6, 20)}", 0)
    count, start = rng.randint(2, 7), rng.uniform(0, 360)
    turns = (cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), start + 360 * k / count, 1) for k in range(count))
    return np.maximum.reduce([cv2.warpAffine(petal, turn, (SIDE, SIDE)) for turn in turns])


def _enclosed(rng: Random, mask: np.ndarray) -> np.ndarray:
    round_ = rng.random() < 0.4
    scale = SIDE * (0.6 if round_ else 0.72) / max(mask.shape)
    small = cv2.resize(mask, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    outer = surround(rng, round_=round_, solid=rng.random() < 0.6)
    spare = (SIDE - side for side in small.shape)
    return cv2.absdiff(outer, np.pad(small, [(pixels // 2, pixels - pixels // 2) for pixels in spare]))
