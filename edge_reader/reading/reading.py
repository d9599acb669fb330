"""Hands each line to the reader for its script."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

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

TURNING_GAIN = 0.15  # how much surer the reader must be of a sideways line read from its other end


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
    row = unstack(crop) if line.vertical else crop
    best = NOTHING if row is None else reader.read(row, line.script)
    if best.score < SURE and _is_sideways(line):
        # Sideways text runs up as often as down, and shapes alone do not always tell which.
        turned = reader.read(np.ascontiguousarray(crop[::-1, ::-1]), line.script)
        if turned.score > best.score + TURNING_GAIN:
            best = turned
    return replace(line, text=best.text, text_score=round(best.score, 3))


def _is_sideways(line: Line) -> bool:
    (left, top), (right, bottom) = line.quad[:2]
    return not line.vertical and abs(bottom - top) > abs(right - left)
