import numpy as np

from ..result import Point

class Columns:
    blank: np.ndarray
    classes: np.ndarray  # (columns, kept): the likeliest first, and then -1
    chances: np.ndarray  # (columns, kept)
    barred: np.ndarray  # the probability of any class that may not be written
    def __init__(
        self, odds: np.ndarray, edges: np.ndarray, kinds: np.ndarray, kept: int, index: dict[str, int]
    ) -> None: ...
    def compare(self, rows: np.ndarray, scores: np.ndarray, step: float, is_barred: np.ndarray) -> None: ...

class View:
    texts: tuple[str, ...]  # the best that the beam search found, the best first
    priors: dict[str, float]  # the character model's nats for each of them
    kinds: tuple[float, ...]  # the mean chance of each `Kind`
    kind: int  # the likeliest
    width: int  # columns
    unknown: float  # the highest probability, at any column, of a character outside the alphabet
    runs_on: float  # the probability of a character at an end of the strip
    table: tuple[np.ndarray, np.ndarray, np.ndarray]  # its own `blank`, `classes` and `chances`
    centres: list[float]  # of its characters, in shares of the strip's length
    ink: tuple[Point, Point]  # the ink's top and its bottom at both ends, in shares of the strip's height
    def __init__(
        self, columns: Columns, start: int, stop: int, priors: dict[str, float], margin: float = 0
    ) -> None:
        """`margin` is the share of the strip's length that lies beyond each end of the line."""
    def with_best_text(self) -> View: ...
    def likelihood(self, text: str) -> float:
        """The chance of a text over all of its alignments, but at most a VETO below the best text's."""
    def place_of(self, column: int) -> float:
        """In shares of the line's length."""
    def align(self, text: str) -> tuple[list[float], list[float]]:
        """Each character's place and its probability. Empty if they do not fit."""
