from collections.abc import Sequence

from ..result import Line, Point

class Outlines:
    count: int
    def __init__(self, lines: Sequence[Line]) -> None: ...
    def enclose(self, indices: Sequence[int]) -> list[Point]: ...
