"""Writes a file whole or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np

from ..errors import OutputError


@contextmanager
def atomic_writer(path: Path, encoding: str | None = None, *, private: bool = False) -> Iterator[IO[Any]]:
    """A file that takes the place of `path` once the block has ended well. Binary without an `encoding`.

    A file that is replaced passes on its permissions, and a link to it stays a link.
    Only its owner can read a `private` file.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".edge-reader-{os.urandom(6).hex()}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        old = target.stat() if target.exists() else None
        if old and not stat.S_ISREG(old.st_mode):
            raise OutputError(f"cannot write {path}: it is not an ordinary file")
        handle = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old or private else 0o666)
        with (
            os.fdopen(handle, "w", encoding=encoding, errors="backslashreplace", newline="")
            if encoding
            else os.fdopen(handle, "wb")
        ) as file:
            yield file
            if old and not private:
                _take_over(file, old)
        draft.replace(target)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _take_over(file: IO[Any], old: os.stat_result) -> None:
    # A memory card has no owners or modes, and only root may give a file away.
    with suppress(PermissionError):
        os.fchown(file.fileno(), old.st_uid, old.st_gid)
    with suppress(PermissionError):
        os.fchmod(file.fileno(), stat.S_IMODE(old.st_mode))
    # Without this, a power cut just after the renaming could leave neither the old content nor the new.
    file.flush()
    os.fsync(file.fileno())


def write_picture(path: Path, pixels: np.ndarray) -> None:
    """Save BGR or grey pixels in the format that the suffix names."""
    encoded, data = cv2.imencode(path.suffix, pixels)
    if not encoded:
        raise OutputError(f"cannot write {path}: the picture does not fit this format")
    with atomic_writer(path) as file:
        file.write(data)
