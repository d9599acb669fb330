"""Every output format by name, with what sets it apart."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

from .atomic import atomic_writer
from .coco import write_coco
from .hocr import write_hocr
from .labels import write_icdar, write_labelme, write_paddle
from .records import write_jsonl
from .report import Failure, Report
from .spreadsheet import write_csv
from .table import write_table


@dataclass(frozen=True, slots=True)
class Format:
    write: Callable[[Iterable[Report | Failure], TextIO], None]
    """Writes each report as it comes, and keeps none."""
    suffix_each: str | None = None
    """Set where a file holds one picture."""
    paths_from: str | None = None
    """Where its readers look for a picture, starting from the folder of the file."""
    has_pages: bool = True
    escapes_paths: bool = True
    file_encoding: str = "utf-8"

    def save(self, reports: Iterable[Report | Failure], path: Path) -> None:
        if self.paths_from is not None:
            start = (path.parent / self.paths_from).resolve()
            reports = (replace(report, source=path_from(start, report.source)) for report in reports)
        with atomic_writer(path, self.file_encoding) as file:
            self.write(reports, file)  # type: ignore[arg-type]


def path_from(start: Path, source: str) -> str:
    path = Path(source)
    return source if source == "-" else os.path.relpath(path.parent.resolve() / path.name, start)


FORMATS = {
    "table": Format(write_table),
    "jsonl": Format(write_jsonl),
    "csv": Format(write_csv, file_encoding="utf-8-sig"),  # Without the BOM, Excel garbles Hangul and Han.
    "icdar": Format(write_icdar, suffix_each=".txt"),
    "coco": Format(write_coco, paths_from="."),
    "labelme": Format(write_labelme, suffix_each=".json", paths_from=".", has_pages=False),
    "paddle": Format(write_paddle, paths_from="..", has_pages=False, escapes_paths=False),
    "hocr": Format(write_hocr, paths_from="."),
}
