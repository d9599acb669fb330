"""The second reader: a CTC recogniser in PP-OCR's ONNX form."""

from __future__ import annotations

import importlib.util
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path

import cv2
import numpy as np

from ..errors import ReaderError, SettingsError
from ..images.pixels import as_bgr
from ..network import Network
from ..scripts import info_of, script_of_character
from .score import NOTHING, Text

HEIGHT = 48  # pixels, where the model leaves it open; PP-OCRv3 and later train at this
NARROWEST, WIDEST = 2, 80  # input heights


class SecondReader:
    def __init__(self, source: str | PathLike[str], allowed: Collection[str] | None = None) -> None:
        """`source` is `rapidocr`, or a folder with an .onnx file and, unless it has one, a dictionary.

        Given `allowed` characters, it writes no others.
        """
        folder = (
            _rapidocr_models() if str(source) == "rapidocr" and not Path(source).exists() else Path(source)
        )
        self._name = source
        model = folder if folder.is_file() else _only(folder, ".onnx", "rec", "recogniser")
        try:
            self._network = Network(model)
            height, width = (
                side if isinstance(side, int) and side > 0 else 0 for side in self._network.takes[2:]
            )
            self.height, self._width = height or HEIGHT, width
            _, classes = self._run(np.zeros((self.height, self.height, 3), np.uint8)).shape
        except Exception as error:  # ONNX Runtime's own errors have no narrower base
            raise ReaderError(f"{model} is not a recogniser in PP-OCR's ONNX form: {error}") from None

        characters = self._network.metadata.get("character")
        entries = (characters or _read_dictionary(model.parent)).rstrip("\n").split("\n")
        # Class 0 is CTC's blank, and most models have a space after the dictionary's last entry.
        if classes - len(entries) not in (1, 2):
            raise ReaderError(f"{model} has {classes} classes, but its dictionary has {len(entries)} entries")
        self._characters = ["", *map(_as_we_write, entries), " "]
        is_written = (not allowed or not entry or entry in allowed for entry in self._characters[:classes])
        self._is_written = np.fromiter(is_written, bool)
        counts = Counter(script_of_character(entry) for entry in entries if len(entry) == 1)
        self.scripts = {
            script
            for script, count in counts.items()
            if script and count >= info_of(script).fewest_characters
        }
        """Those that the dictionary covers."""

    def choose(self, named: Iterable[str] | None, own: Collection[str]) -> set[str]:
        """The scripts that it is to read alone: those named, or else those beyond our `own`."""
        scripts = {script for script in self.scripts if script not in own} if named is None else set(named)
        if unknown := sorted(scripts - self.scripts):
            known = ", ".join(sorted(self.scripts))
            raise SettingsError(f"{self._name} cannot read {', '.join(unknown)}; its dictionary has {known}")
        return set(scripts)

    def covers(self, text: str, script: str) -> bool:
        """Whether it can read all of a line that seems to say `text`, and was found as `script`."""
        scripts: set[str] = set(filter(None, map(script_of_character, text)))
        return (scripts or {script}) <= self.scripts

    def read(self, crop: np.ndarray) -> Text:
        """`crop` is an upright row, `height` pixels high."""
        chances = self._run(crop) * self._is_written
        path = chances.argmax(axis=1)
        steps = np.flatnonzero((path != 0) & (np.diff(path, prepend=0) != 0))
        text = " ".join("".join(self._characters[index] for index in path[steps]).split())
        letters = [step for step in steps if self._characters[path[step]].isalnum()]
        score = float(chances[letters, path[letters]].prod())
        return Text(text, score) if letters else NOTHING

    def _run(self, crop: np.ndarray) -> np.ndarray:
        """(steps, classes) probabilities. The model takes BGR from -1 to 1, padded with 0 on the right."""
        crop = as_bgr(crop)
        width = self._width or min(max(crop.shape[1], NARROWEST * self.height), WIDEST * self.height)
        if crop.shape[1] > width:
            crop = cv2.resize(crop, (width, self.height), interpolation=cv2.INTER_AREA)
        batch = np.zeros((1, 3, self.height, width), np.float32)
        batch[0, :, :, : crop.shape[1]] = crop.transpose(2, 0, 1) / 127.5 - 1
        return self._network(batch)[0]


def _as_we_write(entry: str) -> str:
    """Full-width forms become ASCII, but a circled number stays one."""
    return entry if "①" <= entry <= "⑳" else unicodedata.normalize("NFKC", entry)


def _rapidocr_models() -> Path:
    package = importlib.util.find_spec("rapidocr")
    if not (package and package.origin):
        raise ReaderError("the reader `rapidocr` comes from the package of that name: pip install rapidocr")
    return Path(package.origin).with_name("models")


def _only(folder: Path, suffix: str, hint: str, what: str) -> Path:
    """The folder's one file with this suffix; among several, the one with `hint` in its name."""
    if not folder.is_dir():
        raise ReaderError(f"the reader's folder {folder} does not exist")
    files = sorted(folder.glob(f"[!.]*{suffix}"))
    files = [path for path in files if hint in path.stem.lower()] or files
    if len(files) != 1:
        found = ", ".join(path.name for path in files) or "none"
        raise ReaderError(f"{folder} must hold one {what} as a {suffix} file, but has {found}")
    return files[0]


def _read_dictionary(folder: Path) -> str:
    path = _only(folder, ".txt", "dict", "dictionary")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ReaderError(f"{path} is not UTF-8; save it with that encoding") from None
