"""The stages in order."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from .errors import SettingsError
from .finding import stages
from .finding.bands import quads_of
from .finding.blobs import SOURCES, load_source
from .finding.blobs.table import find_components
from .finding.budget import Governor, Meter
from .finding.calibration import measure_costs
from .finding.effort import EFFORTS, METHODS, MOST_THREADS, Effort, Method, look_up
from .finding.fit.characters import find_characters
from .finding.fit.minimise import fit_lines
from .finding.fit.order import agree_on_direction
from .finding.model import BUNDLED, Model, load_model
from .finding.placement import Placement
from .finding.scaling import build_pyramid, count_tiles, working_size
from .finding.trace import Stage, Trace
from .finding.workers import Workers
from .images import Picture, PictureSource, load_picture
from .result import Line, Result, Script

if TYPE_CHECKING:
    from .reading import Reading


class Detector:
    """Finds the lines of text in pictures. One detector may be shared between threads.

    Args:
        effort: `fast`, `balanced` or `thorough`.
        budget_ms: The most time that one picture may take. Decoding it and reading its text are extra.
        blobs: `pyramid`, `sobel`, `niblack`, `sauvola` or `signboard`. The default is the method's own.
        method: `paper` runs the pipeline as it was published.
        model: A folder made by `edge-reader-export train`, in place of the bundled one.
        scripts: Every line is given one of these. By default, any that the model knows.
        threads: The cores over which to spread each picture. The lines are the same.
        characters: Give each line a box for each of its characters.
        read: Give each line its text.
        reader: A folder with a PP-OCR recogniser, to read `reader_scripts` in place of Tesseract.
    """

    def __init__(
        self,
        effort: str | Effort = "balanced",
        budget_ms: float | None = None,
        blobs: str | None = None,
        *,
        method: str | Method = "default",
        model: str | PathLike[str] | Model | None = None,
        scripts: Sequence[str] | None = None,
        threads: int = 1,
        characters: bool = False,
        read: bool = False,
        reader: str | PathLike[str] | None = None,
        reader_scripts: Sequence[str] | None = None,
    ) -> None:
        if budget_ms is not None and not (isinstance(budget_ms, int | float) and 0 < budget_ms < math.inf):
            raise SettingsError(f"budget_ms is {budget_ms!r}; it must be a number above 0")
        if not (isinstance(threads, int) and 1 <= threads <= MOST_THREADS):
            raise SettingsError(f"threads is {threads!r}; it must be a whole number from 1 to {MOST_THREADS}")
        self._effort = effort if isinstance(effort, Effort) else look_up("effort", effort, EFFORTS)
        self._method = method if isinstance(method, Method) else look_up("method", method, METHODS)
        source = self._method.blobs if blobs is None else blobs
        self._find_ink = load_source(look_up("blobs", source, {name: name for name in SOURCES}))
        folder = BUNDLED / self._method.model if model is None else model
        self._model = folder if isinstance(folder, Model) else load_model(Path(folder), threads)
        self.scripts = self._choose_scripts(scripts)
        self._allowed = np.array([script in self.scripts for script in self._model.scripts])
        self._characters = characters
        self._workers = Workers(threads)
        # OpenCV has one pool for the whole process, and would spread each resize over every core.
        cv2.setNumThreads(1)

        self.reading: Reading | None = None
        if read or reader is not None or reader_scripts is not None:
            from . import reading

            self.reading = reading.Reading(
                self.scripts, None if reader is None else Path(reader), reader_scripts
            )
        self.budget_ms, self._governor = budget_ms, None
        if budget_ms is not None:
            costs = measure_costs(self._find, self._effort.area)
            self._governor = Governor(budget_ms, self._effort.area, costs)

    def detect(self, source: PictureSource, *, prior: Sequence[Line] = (), spent_ms: float = 0) -> Result:
        """Find the lines in a path, encoded bytes, a PIL image, or a BGR or grey array.

        `prior` are lines expected in this picture, such as the last frame's. They are verified first, and
        fusion starts from them. `spent_ms` is the part of the budget that the caller needs for its own work.
        """
        return self._run(source, prior, spent_ms, None)

    def trace(self, source: PictureSource) -> Trace:
        """Detect, and keep what each stage passed on."""
        record: dict[str, Stage] = {}
        return Trace(self._run(source, (), 0, record), record)

    def _choose_scripts(self, names: Sequence[str] | None) -> tuple[Script, ...]:
        known = {str(script): script for script in self._model.scripts}
        if names is None:
            return self._model.scripts
        if not names:
            raise SettingsError(f"scripts is empty; name one or more of {', '.join(known)}")
        listed = [names] if isinstance(names, str) else names
        return tuple(dict.fromkeys(look_up("script", name, known) for name in listed))

    def _run(
        self, source: PictureSource, prior: Sequence[Line], spent_ms: float, record: dict[str, Stage] | None
    ) -> Result:
        picture = load_picture(source, full_size=self.reading is not None)
        meter = self._governor.start(spent_ms) if self._governor else Meter()
        result = self._find(picture, meter, prior, record)
        if self._governor:
            self._governor.learn(meter)
        if self.reading:
            lines = tuple(self.reading.read_line(picture, line) for line in result.lines)
            meter.lap("read")
            result = replace(result, lines=lines, timing_ms=meter.timing_ms())
        return result

    def _find(
        self,
        picture: Picture,
        meter: Meter,
        prior: Sequence[Line] = (),
        record: dict[str, Stage] | None = None,
    ) -> Result:
        model, method = self._model, self._method
        height, width = picture.pixels.shape[:2]
        tiles = count_tiles(width, height)
        effort = self._effort if tiles == 1 else self._effort.tiled(tiles)
        # A budget is for the whole picture, however many tiles it has.
        size = working_size(width, height, min(effort.area, meter.most_pixels / tiles))
        meter.cut_short |= size != working_size(width, height, effort.area)
        pyramid = build_pyramid(picture.pixels, size)
        place = Placement(picture, pyramid, model.scripts)
        meter.lap("scale")

        ink = self._find_ink(pyramid)
        facts, runs = find_components(ink.layers, self._workers)
        meter.lap("blobs", size[0] * size[1])

        most = stages.afford(meter, "gate", len(facts), effort.most_blobs)
        blobs = stages.measure_blobs(facts, runs, pyramid, most, method.merge_blobs)
        passed = stages.pass_gate(blobs, pyramid, model.gate, model.groups, effort, meter)
        likely = stages.classify(passed, pyramid, model, effort, self._workers)
        meter.lap("classify", len(passed))

        most = stages.afford(meter, "propose", len(likely.blobs), effort.most_likely)
        proposals = stages.make_proposals(likely, model.ranker, effort, most)
        meter.lap("propose", most)

        if model.verifier:
            search = stages.verify(proposals, place.bands_of(prior), pyramid, model, effort, meter)
            shortlist = search.shortlist
            candidates, members = stages.judge(search, likely, pyramid, model)
        else:
            candidates, members = stages.take_on_trust(proposals, likely, model, method)
            shortlist = [candidates.bands]
        candidates = candidates.limited_to(self._allowed)
        chosen, scripts = fit_lines(
            candidates, members, likely.blobs.looks, likely.probabilities, model.weights, method.choose,
            effort.refits, meter.expired,
        )  # fmt: skip
        chosen = replace(chosen, bands=agree_on_direction(chosen.bands, chosen.vertical))
        characters = None
        if self._characters:
            names = [model.scripts[script] for script in scripts]
            characters = find_characters(chosen, names, blobs, likely.blobs, likely.text)
        lines = place.lines(chosen, scripts, characters)
        boards = place.boards(ink.boards, lines)
        meter.lap("fit", len(members.blob))

        if record is not None:
            record["blobs"] = place.stage(blobs.quads, np.ones(len(blobs)))
            record["classified"] = place.stage(likely.blobs.quads, likely.text, likely.probabilities[:, :-1])
            record["proposed"] = place.stage(quads_of(proposals.bands), proposals.ranks)
            asked = np.concatenate([proposals.bands[:0], *shortlist])
            record["shortlisted"] = place.stage(quads_of(asked), np.ones(len(asked)))
            record["verified"] = place.stage(
                quads_of(candidates.bands), candidates.quality, candidates.scripts
            )
            record["chosen"] = place.stage(
                quads_of(chosen.bands), chosen.quality, np.eye(len(model.scripts))[scripts]
            )
        return Result(lines, picture.width, picture.height, meter.timing_ms(), meter.cut_short, boards)
