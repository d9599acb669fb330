"""Does everything for one input: decodes, detects, and writes the files that are its own."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...detector import Detector
from ...errors import EdgeReaderError, OutputError
from ...finding.trace import Trace
from ...formats.catalogue import FORMATS
from ...formats.report import Failure, Report
from ...formats.text import printable
from ...images import Picture, load_pages
from ...images.files import digest_of
from ...journal import Photo
from . import names
from .drawings import Folders, save_drawings
from .inputs import Input


@dataclass(frozen=True, slots=True)
class Plan:
    """What the user asked for."""

    detector_options: dict[str, Any]
    format: str
    labels: Path | None = None
    """The folder for a format that has a file for each picture."""
    overwrite: bool = False
    folders: Folders = field(default_factory=Folders)
    journal: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    reports: list[Report | Failure]
    """A report for each page, or one failure."""
    photos: list[Photo] = field(default_factory=list)


class Worker:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.format = plan, FORMATS[plan.format]
        self.detector = Detector(**plan.detector_options)
        self.loading = self.detector.loading()
        if plan.folders.crops:
            self.loading.update({"full_size": True, "lazily": False})
        # Pillow's remarks on odd metadata name no file, and ask nothing of the user.
        warnings.filterwarnings("ignore", module=r"PIL\.")

    def __reduce__(self) -> tuple[type[Worker], tuple[Plan]]:
        return Worker, (self.plan,)

    def __call__(self, item: Input) -> Outcome:
        try:
            return Outcome([Failure(item.source, item.error)]) if item.error else self.process(item)
        except (EdgeReaderError, OSError) as error:
            return Outcome([Failure(item.source, str(error))])

    def process(self, item: Input) -> Outcome:
        outcome = Outcome([])
        file = item.source if item.data is None else item.data
        digest = ""
        for picture in load_pages(file, **self.loading):
            digest = digest or digest_of(file)
            name = item.name + (names.PAGE.format(picture.page) if picture.page else "")
            self.check_format(item.source, picture)
            labels = self.labels_path(name)
            trace = (
                self.detector.trace(picture)
                if self.plan.folders.debug
                else Trace(self.detector.detect(picture), {})
            )
            report = Report(item.source, trace.result, picture.page)
            save_drawings(picture, trace, self.plan.folders, name, digest, overwrite=self.plan.overwrite)
            if labels:
                self.format.save([report], labels)
            if self.plan.journal:
                outcome.photos.append(Photo.of(picture, trace.result, item.source, digest))
            outcome.reports.append(report)
        return outcome

    def check_format(self, source: str, picture: Picture) -> None:
        name = self.plan.format
        if picture.page and not self.format.has_pages:
            raise OutputError(f"the {name} format cannot name a page; save each page as a picture of its own")
        if picture.page and self.format.suffix_each and not self.plan.labels:
            raise OutputError(f"the {name} format needs a file for each page; give --output DIR")
        if not self.format.escapes_paths and printable(source) != source:
            raise OutputError(f"the {name} format cannot hold this file's name; rename the file")

    def labels_path(self, name: str) -> Path | None:
        if not self.plan.labels:
            return None
        path = self.plan.labels / f"{name}{self.format.suffix_each}"
        if path.exists() and not self.plan.overwrite:
            raise OutputError(f"{path} exists and may hold corrections; --overwrite replaces it")
        return path
