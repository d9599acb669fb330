"""The default reader: Tesseract in this process, with one language loaded for each script."""

from __future__ import annotations

import math
import os
import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..errors import ReaderError
from ..result import Script
from .crops import to_height
from .ink import RIM, close_gaps, find_ink, level_board, plain_ink, unslant
from .reader import NOTHING, Text, script_of_character

LANGUAGES = {
    **{"latin": "eng", "digit": "eng", "hangul": "kor", "han": "chi_sim", "kana": "jpn", "japanese": "jpn"},
    **{"cyrillic": "rus", "greek": "ell", "arabic": "ara", "hebrew": "heb", "thai": "tha"},
    **{"devanagari": "hin", "hindi": "hin", "bengali": "ben", "bangla": "ben"},
}
DATA_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",  # Debian, Ubuntu and Raspberry Pi OS
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
)
VARIABLES = {
    "tessedit_do_invert": "0",  # it is always given dark on light
    "tessedit_load_sublangs": "",  # or `kor` and `chi_sim` each ask for a second language
    "preserve_interword_spaces": "1",  # or it puts a space after every Hangul syllable
    "debug_file": os.devnull,
}
RAW_LINE = 13  # the page segmentation mode in which Tesseract does not look for the line again
INK_HEIGHT = 32  # pixels
WIDEST_GAP, ABOVE, BESIDE = 0.4, 0.25, 0.08  # ink heights: between characters, and the page's margins
NARROWER, WIDER = 0.75, 1.3
SURE = 0.8
STRAY_WORTH = 0.3  # of a character in another script than the line's
STRAY_MARKS = " |_~`^\\‘’“”\"'«»;"  # what the edge of a board is read as


class TesseractReader:
    def __init__(self, scripts: Iterable[str], languages: Mapping[str, str] = LANGUAGES) -> None:
        """`languages` gives each script Tesseract's name for a language, or several joined by `+`."""
        scripts = list(scripts)
        if unknown := [script for script in scripts if script not in languages]:
            raise ReaderError(
                f"no Tesseract language is known for {', '.join(unknown)}; "
                "name a recogniser with --reader, or leave the script out with --scripts"
            )
        engines = _load({languages[script] for script in scripts})
        self._engines = {script: engines[languages[script]] for script in scripts}

    def read(self, crop: np.ndarray, script: Script) -> Text:
        best, best_merit = NOTHING, 0.0
        for page in _pages(crop):
            text = self._engines[script].read(page)
            expected = [self.expects(found, script) for found in map(script_of_character, text.text) if found]
            # Confidence alone would favour a reading that skips the hard characters or strays in script.
            merit = (text.score + 0.1) * math.sqrt(sum(1 if each else STRAY_WORTH for each in expected))
            if merit > best_merit:
                best, best_merit = text, merit
                if text.score >= SURE and any(expected):
                    break
        return best

    def expects(self, found: str, script: Script) -> bool:
        """Whether a character of the script `found` is at home in a line of `script`."""
        return found == script


class _Engine:
    """One loaded language. Tesseract keeps the picture between calls, so one thread uses it at a time."""

    def __init__(self, api: Any) -> None:
        self._api, self._lock = api, threading.Lock()

    def read(self, page: np.ndarray) -> Text:
        height, width = page.shape
        with self._lock:
            self._api.SetImageBytes(page.tobytes(), width, height, 1, width)
            self._api.SetSourceResolution(300)
            if not self._api.Recognize():
                return NOTHING
            text, percent = self._api.GetUTF8Text(), self._api.MeanTextConf()
        text = " ".join(text.split()).strip(STRAY_MARKS)
        text = re.sub("(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])", "", text)  # Han has no spaces
        return Text(text, percent / 100) if text else NOTHING


def _pages(crop: np.ndarray) -> Iterator[np.ndarray]:
    """Ways to show a crop to Tesseract, the likeliest first. A clean sign needs only the first."""
    if (ink := find_ink(crop)) is None:
        return
    ink = close_gaps(to_height(ink, INK_HEIGHT), WIDEST_GAP)
    yield _page(ink)
    plain = plain_ink(crop)
    yield _page(unslant(to_height(level_board(plain)[RIM // 2 : -RIM // 2], INK_HEIGHT)), above=ABOVE / 2)
    # Signs use type far wider and narrower than the books that Tesseract learnt from.
    upright = unslant(ink)
    yield _page(upright, NARROWER)
    yield 255 - plain
    yield _page(upright, WIDER)


def _page(ink: np.ndarray, stretch: float = 1.0, above: float = ABOVE) -> np.ndarray:
    ink = cv2.resize(ink, (max(round(ink.shape[1] * stretch), 1), INK_HEIGHT))
    rows, columns = int(above * INK_HEIGHT), int(BESIDE * INK_HEIGHT)
    return 255 - np.pad(ink, ((rows, rows), (columns, columns)))


def _load(languages: set[str]) -> dict[str, _Engine]:
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # its threads cost more than they save on one line
    try:
        import tesserocr
    except ImportError as error:
        cure = "in the checkout, run: pip install '.[read]'"
        raise ReaderError(f"reading needs tesserocr ({error}); {cure}") from None
    folder = _data_folder({name for language in languages for name in language.split("+")})
    engines = {}
    for language in languages:
        try:
            api = tesserocr.PyTessBaseAPI(
                path=str(folder),
                lang=language,
                psm=RAW_LINE,
                oem=tesserocr.OEM.LSTM_ONLY,
                variables=VARIABLES,
            )
        except RuntimeError:
            raise ReaderError(f"Tesseract cannot load {language} from {folder}; install it again") from None
        engines[language] = _Engine(api)
    return engines


def _data_folder(names: set[str]) -> Path:
    chosen = os.environ.get("TESSDATA_PREFIX")
    lacking = {
        folder: sorted(name for name in names if not (folder / f"{name}.traineddata").is_file())
        for folder in map(Path, [chosen] if chosen else DATA_FOLDERS)
    }
    folder, missing = min(lacking.items(), key=lambda item: len(item[1]))
    if missing:
        packages = " ".join(f"tesseract-ocr-{name.replace('_', '-')}" for name in missing)
        where = f" in {folder}, which TESSDATA_PREFIX names; unset that and" if chosen else ";"
        raise ReaderError(f"Tesseract has no {', '.join(missing)}{where} run: sudo apt install {packages}")
    return folder
