"""How well found lines are read, beside one reader that has every language loaded."""

from __future__ import annotations

import time
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from edge_reader.images import Picture
from edge_reader.reading import Reading
from edge_reader.reading.crops import straighten
from edge_reader.reading.ink import HEIGHT
from edge_reader.reading.reading import read_with
from edge_reader.reading.tesseract import TesseractReader
from edge_reader.result import Line, Script

from ..labels import Label

ALL_LANGUAGES = "kor+chi_sim+eng"
LEAST_IOU = 0.65  # below this the line may show more or less text than the label has
SHORTEST = 2  # characters


@dataclass(frozen=True, slots=True)
class Transcript:
    """One label, read by its line's own reader and by the reader with all languages."""

    script: str
    right: float
    ms: float
    all_languages_right: float
    all_languages_ms: float


class ScriptBlindReader(TesseractReader):
    """The default reader in every way, except that it is not told the line's script."""

    def __init__(self, scripts: Sequence[str]) -> None:
        super().__init__(scripts, dict.fromkeys(scripts, ALL_LANGUAGES))

    def expects(self, found: str, script: Script) -> bool:
        return True


class ReadingTrial:
    def __init__(self, reading: Reading, scripts: Sequence[str]) -> None:
        self._readers = (reading.read_crop, partial(read_with, ScriptBlindReader(scripts)))

    def run(
        self, picture: Picture, labels: Sequence[Label], lines: Sequence[Line], iou: np.ndarray
    ) -> Iterator[Transcript]:
        """`iou` is (labels, lines). A line's script is the detector's, so a wrong script costs characters."""
        for label, overlaps in zip(labels, iou, strict=True):
            if label.script and len(plain(label.text)) >= SHORTEST and overlaps.max(initial=0) >= LEAST_IOU:
                line = lines[int(overlaps.argmax())]
                crop, figures = straighten(picture, line, HEIGHT), []
                for read in self._readers:
                    start = time.process_time()
                    text = read(crop, line).text or ""
                    ms = 1e3 * (time.process_time() - start)
                    figures += [characters_right(label.text, text), ms]
                yield Transcript(label.script, *figures)


def plain(text: str) -> str:
    """Data sets differ on case, spaces and punctuation, so only letters and digits are compared."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def characters_right(wanted: str, read: str) -> float:
    """The longest common subsequence over the longer text: a lost and an invented character both cost."""
    wanted, read = plain(wanted), plain(read)
    common = [0] * (len(read) + 1)
    for character in wanted:
        before = common.copy()
        for k, other in enumerate(read):
            common[k + 1] = before[k] + 1 if character == other else max(common[k], before[k + 1])
    return common[-1] / max(len(wanted), len(read), 1)
