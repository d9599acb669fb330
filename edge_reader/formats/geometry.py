"""Quads and signs in the simpler terms that other formats use."""

from __future__ import annotations

import math

from ..result import Quad, Result


def whole_corners(quad: Quad, result: Result) -> list[tuple[int, int]]:
    """The corners as integers inside the picture."""
    return [(min(max(round(x), 0), result.width), min(max(round(y), 0), result.height)) for x, y in quad]


def bounds(quad: Quad, result: Result) -> tuple[int, int, int, int]:
    """Left, top, right and bottom."""
    xs, ys = zip(*whole_corners(quad, result), strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def angle(quad: Quad) -> int:
    """How far the text is turned clockwise from upright, in degrees from -180 to 180."""
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = quad
    return round(math.degrees(math.atan2(by - ay + cy - dy, bx - ax + cx - dx)))


def sign_numbers(result: Result) -> dict[int, int]:
    """For the index of each line, the number of its sign, from 1."""
    return {index: number for number, sign in enumerate(result.signs, 1) for index in sign.lines}


def row_numbers(result: Result) -> dict[int, int]:
    """For the index of each line, the number of its row within its sign, from 1."""
    return {k: number for sign in result.signs for number, row in enumerate(sign.rows, 1) for k in row}
