"""From the paths on the command line to a list of pictures."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...errors import PictureError
from ...images import SUFFIXES, read_stream
from ..discretion import discreet
from .drawings import drawn_from
from .names import DRAWING, unique_names

STDIN = "-"
NOT_A_FILE = "an address is no file; download the picture, or use `edge-reader live` for a stream"


@dataclass(frozen=True, slots=True)
class Input:
    source: str
    """The path as the user would write it."""
    name: str
    """What its outputs are called: a path with no suffix, inside an output folder."""
    data: bytes | None = None
    """The bytes of a pipe, which only the first process can read."""
    error: str | None = None


def find_inputs(paths: Sequence[str]) -> list[Input]:
    """In the order given. What an earlier run drew is not taken for a picture."""
    inputs: list[Input] = []
    for path in paths:
        if path != STDIN and os.path.isdir(path):  # noqa: PTH112 (Path("") is a folder)
            inputs += list(walk(path)) or [Input(path, "", error="there is no picture in this folder")]
        elif (shown := discreet(path, [path])) != path or ("://" in path and not os.path.lexists(path)):
            inputs.append(Input(shown, "", error=NOT_A_FILE))
        else:
            inputs.append(Input(path, "stdin" if path == STDIN else Path(path).name))
    names = unique_names([(item.source, item.name) for item in inputs])
    return [replace(item, name=name) for item, name in zip(inputs, names, strict=True)]


def walk(top: str) -> Iterator[Input]:
    """A folder's pictures by name, then its folders by name. Hidden ones and linked folders are left out."""
    errors: list[OSError] = []
    for folder, folders, files in os.walk(top, onerror=errors.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            path = Path(folder, name)
            is_ours = DRAWING.search(name) and drawn_from(path)
            if path.suffix.lower() in SUFFIXES and not name.startswith(".") and not is_ours:
                yield Input(str(path), str(path.relative_to(top)))
    for error in errors:
        yield Input(error.filename, "", error=str(error.strerror).lower())


def drain(item: Input) -> Input:
    """Read an input that is a pipe."""
    try:
        if item.source == STDIN:
            return replace(item, data=read_stream(sys.stdin.buffer))
        if (path := Path(item.source)).is_fifo():
            with path.open("rb") as pipe:
                return replace(item, data=read_stream(pipe))
    except PictureError as error:
        return replace(item, error=str(error))
    except OSError as error:
        return replace(item, error=str(error.strerror).lower())
    return item
