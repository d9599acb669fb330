"""Does everything for one input: decodes, detects, and writes the files that are its own."""

from __future__ import annotations

import time
import warnings
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ...detector import Detector
from ...errors import EdgeReaderError, OutputError
from ...finding.scaling import shrink, working_size
from ...finding.trace import Stage, Trace
from ...formats.atomic import write_picture
from ...formats.catalogue import FORMATS
from ...formats.overlay import draw_overlay, draw_stage
from ...formats.report import Failure, Report
from ...formats.text import printable
from ...images import Picture, load_pages
from ...reading.crops import straighten
from ...result import Result
from ...sightings import Sighting
from . import names
from .inputs import Input

DRAWING_AREA = 2048 * 1536  # pixels a tile
LONGEST_JPEG = 65_000  # pixels


@dataclass(frozen=True, slots=True)
class Plan:
    """What the user asked for."""

    detector_options: dict[str, Any]
    format: str
    labels: Path | None = None
    """The folder for a format that has a file for each picture."""
    overwrite: bool = False
    overlay: Path | None = None
    debug: Path | None = None
    crops: Path | None = None
    sightings: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    reports: list[Report | Failure]
    """A report for each page, or one failure."""
    sightings: list[Sighting] = field(default_factory=list)


class Worker:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.format = plan, FORMATS[plan.format]
        self.detector = Detector(**plan.detector_options)
        self.full_size = bool(plan.crops) or self.detector.reading is not None
        # Pillow's remarks on odd metadata name no file, and ask nothing of the user.
        warnings.filterwarnings("ignore", module=r"PIL\.")

    def __call__(self, item: Input) -> Outcome:
        try:
            return Outcome([Failure(item.source, item.error)]) if item.error else self.process(item)
        except (EdgeReaderError, OSError) as error:
            return Outcome([Failure(item.source, str(error))])

    def process(self, item: Input) -> Outcome:
        outcome = Outcome([])
        for picture in load_pages(item.source if item.data is None else item.data, full_size=self.full_size):
            name = item.name + (names.PAGE.format(picture.page) if picture.page else "")
            self.check_format(item.source, picture)
            labels = self.labels_path(name)
            trace = (
                self.detector.trace(picture) if self.plan.debug else Trace(self.detector.detect(picture), {})
            )
            report = Report(item.source, trace.result, picture.page)
            self.draw(picture, trace, name)
            if self.plan.crops:
                write_crops(picture, trace.result, self.plan.crops, name)
            if labels:
                self.format.save([report], labels)
            if self.plan.sightings:
                outcome.sightings.extend(sightings_of(picture, report))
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

    def draw(self, picture: Picture, trace: Trace, name: str) -> None:
        if not (self.plan.overlay or self.plan.debug):
            return
        pixels, result = backdrop(picture), trace.result
        if self.plan.overlay:
            write_picture(self.plan.overlay / (name + names.OVERLAY), draw_overlay(pixels, result))
        if self.plan.debug:
            stages = dict(trace.stages)
            if result.boards:
                quads = np.array([board.quad for board in result.boards])
                stages.setdefault("boards", Stage(quads, np.ones(len(quads))))
            for number, (title, stage) in enumerate(stages.items(), 1):
                path = self.plan.debug / (name + names.STAGE.format(number, title))
                write_picture(path, draw_stage(pixels, result, title, stage))


def backdrop(picture: Picture) -> np.ndarray:
    """The picture at a size that suits a screen."""
    height, width = picture.pixels.shape[:2]
    size = np.array(working_size(width, height, DRAWING_AREA))
    width, height = np.ceil(size * min(LONGEST_JPEG / size.max(), 1)).astype(int).tolist()
    return shrink(picture.pixels, (width, height))


def write_crops(picture: Picture, result: Result, folder: Path, name: str) -> None:
    paths = (folder / (name + names.CROP.format(number)) for number in count(1))
    for line in result.lines:
        write_picture(next(paths), straighten(picture, line))
    # An earlier run may have found more lines, and its last crops would pass for this one's.
    while (stale := next(paths)).is_file():
        stale.unlink()


def sightings_of(picture: Picture, report: Report) -> list[Sighting]:
    seen = picture.taken or time.time()
    lines = report.result.lines
    return [Sighting(report.title, seen, line, straighten(picture, line), picture.position) for line in lines]
