"""Hands each line to the reader for its script."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path

import cv2
import numpy as np

from ..errors import ReaderError, SettingsError
from ..images import Picture
from ..result import Line
from .columns import unstack
from .crops import straighten
from .ctc import CtcReader
from .ink import HEIGHT
from .reader import NOTHING, Reader
from .tesseract import SURE, TesseractReader

# A line is read another way up than the detector saw it only if the reader is clearly surer of that.
TURNING_GAIN, LEAST_TURNED_SCORE = 0.15, 0.5


class Reading:
    """The readers for some scripts, loaded and ready. Safe to share between threads."""

    def __init__(
        self,
        scripts: Iterable[str],
        reader: str | PathLike[str] | None = None,
        reader_scripts: Iterable[str] | None = None,
    ) -> None:
        """`reader` is a PP-OCR recogniser's folder. It reads `reader_scripts`, by default every script that
        its dictionary covers, and Tesseract reads the rest.
        """
        self._readers: dict[str, Reader] = {}
        if reader is not None:
            recogniser = CtcReader(Path(reader))
            named = recogniser.scripts if reader_scripts is None else set(reader_scripts)
            if unknown := sorted(named - recogniser.scripts):
                known = ", ".join(sorted(recogniser.scripts))
                raise SettingsError(f"{reader} cannot read {', '.join(unknown)}; its dictionary has {known}")
            self._readers |= dict.fromkeys(named, recogniser)
        elif reader_scripts is not None:
            raise SettingsError("--reader-scripts says what --reader is for, but no --reader was given")
        if rest := [script for script in scripts if script not in self._readers]:
            self._readers |= dict.fromkeys(rest, TesseractReader(rest))

    def read_line(self, picture: Picture, line: Line) -> Line:
        """The line with its `text` and `text_score`: an empty text and 0 where nothing can be read."""
        return self.read_crop(straighten(picture, line, HEIGHT), line)

    def read_crop(self, crop: np.ndarray, line: Line) -> Line:
        """The same from the line's crop, as `crops.straighten` gives it at any height."""
        if line.script not in self._readers:
            raise ReaderError(f"no reader was loaded for {line.script}")
        return read_with(self._readers[line.script], crop, line)


def read_with(reader: Reader, crop: np.ndarray, line: Line) -> Line:
    """Turn a line's crop into an upright row, and read that."""
    rows = (NOTHING if row is None else reader.read(row, line.script) for row in _rows(crop, line))
    best = next(rows)
    if best.score < SURE:
        other = max(rows, key=lambda text: text.score, default=NOTHING)
        if other.score > max(best.score + TURNING_GAIN, LEAST_TURNED_SCORE):
            best = other
    return replace(line, text=best.text, text_score=round(best.score, 3))


def _rows(crop: np.ndarray, line: Line) -> Iterator[np.ndarray | None]:
    """The row as the detector saw it, then the other ways to take a line that runs down the picture.

    Shapes alone do not always tell whether such a line is a column, or is turned left or right.
    """
    (left, top), (right, bottom) = line.quad[:2]
    if line.vertical:
        yield unstack(crop)
        yield cv2.rotate(crop, cv2.ROTATE_90_COUNTERCLOCKWISE)
        yield cv2.rotate(crop, cv2.ROTATE_90_CLOCKWISE)
        return
    yield crop
    if abs(bottom - top) > abs(right - left):
        yield cv2.rotate(crop, cv2.ROTATE_180)
        yield unstack(
            cv2.rotate(crop, cv2.ROTATE_90_CLOCKWISE if bottom > top else cv2.ROTATE_90_COUNTERCLOCKWISE)
        )
