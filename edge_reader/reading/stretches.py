"""Cuts a line's quad across its length, in plain Python, which for so few numbers is quicker than NumPy."""

from __future__ import annotations

import math

from ..result import Line, Point, Quad


def stretch_of(line: Line, start: float, end: float) -> Quad:
    """The part of a line between two shares of its length on the sign, with its corners in the same order."""
    a, b, c, d = line.quad
    if line.vertical:
        b, d = d, b
    # Under perspective, the nearer end is the higher one, and its half of the text takes up more.
    near, far = math.dist(a, d) or 1, math.dist(b, c) or 1
    first = start * near / (start * near + (1 - start) * far)
    last = end * near / (end * near + (1 - end) * far)
    a, b, c, d = _between(a, b, first), _between(a, b, last), _between(d, c, last), _between(d, c, first)
    return (a, d, c, b) if line.vertical else (a, b, c, d)


def _between(a: Point, b: Point, share: float) -> Point:
    """To a tenth of a pixel. Rounding to a whole number is several times quicker than to a decimal place."""
    return round(10 * (a[0] + share * (b[0] - a[0]))) / 10, round(10 * (a[1] + share * (b[1] - a[1]))) / 10
