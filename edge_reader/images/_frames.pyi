from collections.abc import Iterable, Sequence

import numpy as np

from ..result import Line, Point, Quad

class Frame:
    a: complex
    b: complex
    c: complex
    d: complex
    middle: complex
    along: complex  # from the middle of one end to that of the other
    length: float  # The mean of two sides, and at least a pixel, as `height` is.
    height: float
    size: tuple[float, float]  # both
    thickness: float  # The lesser: a row's height, or a column's width.
    corners: np.ndarray  # (4, 2)
    quad: Quad  # to a tenth of a pixel
    box: tuple[float, float, float, float]  # left, top, right, bottom
    def __init__(self, a: complex, b: complex, c: complex, d: complex) -> None: ...
    @staticmethod
    def of(corners: Sequence[Point] | np.ndarray, first: int = 0) -> Frame: ...
    @staticmethod
    def of_line(line: Line) -> Frame:
        """A column lies with its top at the left."""
    @staticmethod
    def between(start: complex, end: complex, down: complex) -> Frame:
        """From the middles of its ends, and the step from its top to its bottom."""
    def at(self, x: float, y: float) -> complex:
        """The point at those shares of its length and height."""
    def within(self, points: Iterable[Sequence[float]]) -> Frame: ...
    def with_margins(self, side: float, end: float) -> Frame:
        """Both are in heights."""
    def homography(self, width: int, height: int) -> np.ndarray:
        """From the pixels of a strip of that size to the picture's."""
    def moved(self, origin: Point, scale: Point) -> Frame: ...

def stretch_of(line: Line, start: float, end: float) -> Quad:
    """The part of a line between two shares of its length on the sign, with its corners in the same order."""
