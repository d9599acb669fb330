"""Corrected lines as a labelled folder, from which a reader can learn."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..errors import OutputError
from ..formats.atomic import atomic_writer
from ..formats.labels import write_icdar
from ..formats.report import Report
from ..images import load_picture
from ..images.crops import MARGIN
from ..result import Result, as_quad
from .entry import Entry


def save_for_training(entries: Iterable[Entry], folder: Path, *, overwrite: bool = False) -> int:
    """Save each crop whose text was corrected, with an ICDAR-MLT label beside it. Gives their number."""
    count = 0
    for entry in entries:
        if not (entry.crop and entry.line.text and entry.is_reworded):
            continue
        # The digest lets several journals share one folder.
        path = folder / f"line-{entry.id}-{hashlib.sha256(entry.crop).hexdigest()[:8]}.txt"
        label = _label(entry, entry.crop).encode()
        if path.exists() and not overwrite and path.read_bytes() != label:
            raise OutputError(f"{path} exists and says something else; --overwrite replaces it")
        for target, content in ((path.with_suffix(".jpg"), entry.crop), (path, label)):
            with atomic_writer(target) as file:
                file.write(content)
        count += 1
    return count


def _label(entry: Entry, crop: bytes) -> str:
    """The line fills its crop, but for the margin that it was cut with."""
    picture = load_picture(crop)
    width, height = picture.width, picture.height
    margin = (width if entry.line.vertical else height) * MARGIN / (1 + 2 * MARGIN)
    right, bottom = width - margin, height - margin
    line = replace(
        entry.line, quad=as_quad([(margin, margin), (right, margin), (right, bottom), (margin, bottom)])
    )
    write_icdar([Report(entry.source, Result((line,), width, height))], label := io.StringIO())
    return label.getvalue()
