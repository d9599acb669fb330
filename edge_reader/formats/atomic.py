"""Writes a file whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np

from ..errors import OutputError


@contextmanager
def atomic_writer(path: Path, encoding: str | None = None) -> Iterator[IO[Any]]:
    """A file that takes the place of `path` once the block has ended well. Binary without an `encoding`."""
    draft = path.with_name(f".edge-reader-{os.urandom(6).hex()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with (
            draft.open("x", encoding=encoding, errors="backslashreplace", newline="")
            if encoding
            else draft.open("xb")
        ) as file:
            yield file
        draft.replace(path)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_picture(path: Path, pixels: np.ndarray) -> None:
    """Save BGR or grey pixels in the format that the suffix names."""
    encoded, data = cv2.imencode(path.suffix, pixels)
    if not encoded:
        raise OutputError(f"cannot write {path}: the picture does not fit this format")
    with atomic_writer(path) as file:
        file.write(data)
