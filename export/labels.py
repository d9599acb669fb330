"""Reads labelled pictures (ICDAR-MLT rows, LabelMe files and PaddleOCR's Label.txt), and writes the first."""

from __future__ import annotations

import csv
import json
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge_reader.errors import LabelError
from edge_reader.formats.atomic import atomic_writer
from edge_reader.formats.labels import cache_of
from edge_reader.images import SUFFIXES as PICTURE_SUFFIXES
from edge_reader.scripts import info_of, script_of_character, script_of_label, script_of_text

log = logging.getLogger(__name__)

IGNORED = "###"
PLACEHOLDERS = {"TEMPORARY", "待识别"}  # what PPOCRLabel writes in a box that nobody has transcribed
SPREADSHEET_ROW = re.compile(r'"[-\d.]+"[,;\t]|[-\d.]+[;\t]')  # how one starts that is not plain ICDAR
QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
SEPARATOR = re.compile(rb',|\d"?[;\t]')  # of the cells in a row of labels
JSON_LABELS = re.compile(rb'"(shapes|texts)"\s*:\s*\[\s*[{"]')  # such a list that is not empty
PADDLE_PICTURE = re.compile(r"^([^\t\n]+)\t[^{\n]*\{", re.MULTILINE)  # the path in a row that has a box
MOST_PIXELS = 1e6  # in a coordinate

NO_SCRIPT = {"", "mixed", "none", "symbols", "text"}


@dataclass(frozen=True, slots=True, eq=False)
class Label:
    """One labelled line of text."""

    quad: np.ndarray
    """(4, 2) float32, in the pixels of the picture as a viewer shows it."""
    script: str | None
    """`latin`, `hangul`, `han`, `digit` or another lower-case name. None if mixed, symbols or unknown."""
    text: str
    ignored: bool = False
    """The region counts neither as text nor as background."""


@dataclass(frozen=True, slots=True)
class Sample:
    picture: Path
    labels: list[Label]


def read_folder(folder: str | Path) -> list[Sample]:
    """The labelled pictures in a folder and below it, in the order of their paths.

    An empty label file says that a picture has no text. A picture with no label file is left out.
    """
    files, pictures = _list_folder(Path(folder))
    samples: dict[Path, Sample] = {}
    origin: dict[Path, Path] = {}
    for path in files:
        for sample in _samples_of(path, pictures):
            if (key := sample.picture.resolve()) in samples:
                raise LabelError(f"{sample.picture} is labelled twice, in {origin[key]} and {path}; keep one")
            samples[key], origin[key] = sample, path
    if not samples:
        raise LabelError(f"{folder} has no pictures with NAME.txt, NAME.json or Label.txt beside them")
    if bare := [path for group in pictures.values() for path in group if path.resolve() not in samples]:
        log.warning("left out %d pictures that have no labels, such as %s", len(bare), bare[0])
    return sorted(samples.values(), key=lambda sample: sample.picture)


def pictures_without_text(folder: Path) -> list[Path]:
    """The pictures in a folder and below it that have no labels, or an empty label file.

    The labels need not be sound: their rows may be in another set's form, and their pictures deleted.
    """
    files, pictures = _list_folder(folder)
    marked = {picture.resolve() for path in files for picture in _marked_by(path, pictures)}
    return sorted(path for group in pictures.values() for path in group if path.resolve() not in marked)


def _marked_by(path: Path, pictures: dict[Path, list[Path]]) -> Iterator[Path]:
    """The pictures in which this file, if it is a label file, marks some text."""
    if (suffix := path.suffix.lower()) not in (".txt", ".json"):
        return
    plain = path.read_bytes().replace(b"\0", b"")  # Even UTF-16 is then searched as ASCII.
    names: list[str] = []
    if suffix == ".txt" and SEPARATOR.search(plain):
        yield from _pictures_beside(path, pictures)
        if path.name.lower() == "label.txt":
            names = [name.strip() for name in PADDLE_PICTURE.findall(_text(path))]
    elif suffix == ".json" and JSON_LABELS.search(plain):
        yield from _pictures_beside(path, pictures)  # A pair that was renamed still has its old imagePath.
        if b'"imagePath"' in plain:
            with blame(path):
                document = json.loads(_text(path))
                names = [document.get("imagePath", "").strip()] if isinstance(document, dict) else []
    for name in names:
        with suppress(ValueError, OSError):  # The picture has been deleted.
            yield _find_picture(name, path)


def _list_folder(folder: Path) -> tuple[list[Path], dict[Path, list[Path]]]:
    """The files that are not hidden, and the pictures among them by their path without its suffix."""
    if not folder.is_dir():
        raise LabelError(f"{folder} is not a folder")
    visible = (p for p in folder.rglob("*") if not any(s[0] == "." for s in p.relative_to(folder).parts))
    files = sorted(path for path in visible if path.is_file())
    pictures: dict[Path, list[Path]] = {}
    for path in files:
        if path.suffix.lower() in PICTURE_SUFFIXES:
            pictures.setdefault(path.with_suffix(""), []).append(path)
    return files, pictures


def _pictures_beside(labels: Path, pictures: dict[Path, list[Path]]) -> list[Path]:
    stem = labels.with_suffix("")
    return pictures.get(stem) or pictures.get(labels.parent / stem.name.removeprefix("gt_"), [])


def _samples_of(path: Path, pictures: dict[Path, list[Path]]) -> Iterator[Sample]:
    if path.name.lower() == "label.txt":
        yield from read_paddle(path)
    elif path.suffix.lower() == ".json":
        if sample := read_labelme(path):
            yield sample
    elif path.suffix.lower() == ".txt" and path.name != "fileState.txt":  # PPOCRLabel's own bookkeeping
        beside = _pictures_beside(path, pictures)
        if len(beside) > 1:
            raise LabelError(f"{path} could belong to {beside[0].name} or {beside[1].name}; rename one")
        if beside:
            yield Sample(beside[0], read_icdar(path))
        else:
            log.warning("left out %s, which has no picture beside it", path)


def read_icdar(path: Path) -> list[Label]:
    """One label a row: x1,y1,...,x4,y4,script,text. The text runs to the end of the row, commas and all."""
    labels, rows = [], list(read_rows(path))
    # A spreadsheet pads every row with commas to the width of the widest.
    padded = len(rows) > 1 and len({len(_cells(row, ",")) for _, row in rows}) == 1
    for number, row in rows:
        saved = SPREADSHEET_ROW.match(row)
        fields = _cells(row, saved[0][-1]) if saved else row.split(",", 9)
        with blame(f"{path}, row {number}"):
            if len(fields) < 10:
                raise ValueError(f"expected x1,y1,x2,y2,x3,y3,x4,y4,script,text but found {row[:60]!r}")
            quad = _quad(np.reshape([float(field) for field in fields[:8]], (4, 2)))
            text = clean(",".join(filter(None, fields[9:]))) if saved else _transcript(fields[9], padded)
            labels.append(Label(quad, script_named(fields[8]), text, text == IGNORED))
    return labels


def write_icdar(path: Path, labels: Iterable[Label]) -> None:
    with atomic_writer(path, "utf-8") as file:
        for label in labels:
            corners = (f"{value:g}" for value in label.quad.ravel())
            script = info_of(label.script).label if label.script else "None"
            print(*corners, script, label.text, sep=",", file=file)


def _cells(row: str, delimiter: str) -> list[str]:
    return next(csv.reader([row], delimiter=delimiter))


def _transcript(field: str, padded: bool) -> str:
    bare = clean(field.rstrip(", \t"))
    # A spreadsheet also quotes a cell that holds a comma or a quotation mark.
    if (quoted := QUOTED_CELL.fullmatch(bare)) and (set(quoted[1]) & set(',"') or quoted[1] == IGNORED):
        return quoted[1].replace('""', '"')
    return bare if padded or bare in (IGNORED, "") else clean(field)


def read_labelme(path: Path) -> Sample | None:
    """A shape's label is its script and its description the text, or its label is the text itself.

    Gives None for JSON of another kind.
    """
    with blame(path):
        document = json.loads(_text(path))
        if not (isinstance(document, dict) and "shapes" in document):
            return None
        return Sample(_find_picture(document["imagePath"], path), [*map(_shape, document["shapes"])])


def _shape(shape: dict[str, Any]) -> Label:
    kind, points = shape.get("shape_type") or "polygon", shape["points"]
    if kind not in ("polygon", "rectangle", "rotation", "oriented_rectangle"):
        raise ValueError(f"a {kind} cannot mark a line of text; draw a polygon or a rectangle")
    if kind == "rectangle":
        (left, top), (right, bottom) = np.min(points, axis=0), np.max(points, axis=0)
        points = [(left, top), (right, top), (right, bottom), (left, bottom)]
    name, text = clean(shape["label"] or ""), clean(shape.get("description") or "")
    if name.lower() in NO_SCRIPT - {"text"}:
        script = None
    elif script_of_label(name):
        script = script_named(name)
    else:
        text = text or ("" if name.lower() == "text" else name)
        script = script_of(text)
    return Label(_quad(points), script, text, IGNORED in (name, text))


def read_paddle(path: Path) -> Iterator[Sample]:
    """One picture a row: its path, a tab, and a JSON list of points and transcriptions.

    PPOCRLabel drops our `script` key from each picture that it saves. Its cache still has the key.
    """
    cache = cache_of(path)
    cached = {name: boxes for _, name, boxes in _paddle_rows(cache)} if cache and cache.is_file() else {}
    for place, name, boxes in _paddle_rows(path):
        with blame(place):
            yield Sample(_find_picture(name, path), [_box(box, cached.get(name, [])) for box in boxes])


def _paddle_rows(path: Path) -> Iterator[tuple[str, str, list[dict[str, Any]]]]:
    for number, row in read_rows(path):
        with blame(place := f"{path}, row {number}"):
            name, tab, boxes = row.partition("\t")
            if not tab:
                raise ValueError("expected a picture's path, a tab and a JSON list")
            yield place, name.strip(), json.loads(boxes)


def _box(box: dict[str, Any], detected: list[dict[str, Any]]) -> Label:
    quad, text = _quad(box["points"]), clean(box["transcription"] or "")
    text = "" if text in PLACEHOLDERS else text
    centre = quad.mean(axis=0).tolist()
    around = (each for each in detected if cv2.pointPolygonTest(_quad(each["points"]), centre, False) >= 0)
    script = script_named(box.get("script") or next(around, {}).get("script") or "")
    written = set(map(script_of_character, text)) - {None}
    if written and script not in written:  # a labelling tool shows the text, so that is what gets corrected
        script = script_of_text(text)
    return Label(quad, script, text, text in (IGNORED, "*") or bool(box.get("difficult")))


def script_named(name: str) -> str | None:
    """Our name for a script as a label file spells it: `Korean` is `hangul`, `Japanese` is `kana`."""
    name = name.strip().lower()
    if name in NO_SCRIPT:
        return None
    if not (name.isascii() and name.isidentifier()):
        raise ValueError(f"{name!r} is not the name of a script, such as Latin or Korean")
    return script_of_label(name) or name


def script_of(text: str) -> str | None:
    """The one script that a text's letters and digits are written in, or None if there are several."""
    scripts = set(map(script_of_character, text)) - {None}
    return scripts.pop() if len(scripts) == 1 else None


def _quad(points: Any) -> np.ndarray:
    """Four corners stay as they are. Any other polygon becomes the least rectangle around it."""
    corners = np.asarray(points, np.float64)
    if corners.ndim != 2 or corners.shape[1] != 2 or len(corners) < 3:
        raise ValueError("a region needs at least three points, each an x and a y")
    if not (np.abs(corners) < MOST_PIXELS).all():
        raise ValueError("a coordinate is not a number of pixels")
    quad = corners.astype(np.float32)
    if len(quad) == 4:
        return quad
    quad = cv2.boxPoints(cv2.minAreaRect(quad))
    return np.roll(quad, -quad.sum(axis=1).argmin(), axis=0)


def _find_picture(name: str, label_file: Path) -> Path:
    """Tools write a picture's path from the label file's folder, from its parent or from where they ran."""
    path, folder = Path(name.replace("\\", "/")), label_file.parent
    for candidate in (folder / path, folder / ".." / path, path, folder / path.name):
        if candidate.is_file():
            return candidate
    raise ValueError(f"its picture {name} is not there")


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise LabelError(f"{path} is not UTF-8; save it with that encoding") from None


def read_rows(path: Path) -> Iterator[tuple[int, str]]:
    """The rows of a text file that are not blank, each with its number."""
    return ((number, row) for number, row in enumerate(_text(path).split("\n"), 1) if row.strip(", \t"))


@contextmanager
def blame(place: object) -> Iterator[None]:
    """Say where in which file the labels stopped making sense."""
    try:
        yield
    except KeyError as error:
        raise LabelError(f"{place}: the field {error} is missing") from None
    except json.JSONDecodeError as error:
        raise LabelError(f"{place}: not valid JSON ({error})") from None
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise LabelError(f"{place}: {error}") from None
