"""From a picture to its lines. `Finder._run` shows the stages in order."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..errors import SettingsError
from ..images import Picture, PictureSource, load_picture
from ..options import Options
from ..result import Line, Result
from ..scripts import Script
from . import stages
from .blobs import load_source
from .blobs.table import find_components
from .budget import Governor, Meter
from .calibration import measure_costs
from .effort import EFFORTS, METHODS, Effort, Method, look_up
from .fit.characters import find_characters
from .fit.minimise import fit_lines
from .fit.order import agree_on_direction
from .model import BUNDLED, Model, load_model
from .placement import Placement
from .scaling import build_pyramid, count_tiles, working_size
from .trace import Tables, Trace
from .workers import Workers


class Finder:
    """Finds lines and names their scripts, without reading them. It may be shared between threads.

    For experiments, `effort`, `method` and `model` take the place of the ones that `options` name.
    """

    def __init__(
        self,
        options: Options | None = None,
        *,
        effort: Effort | None = None,
        method: Method | None = None,
        model: Model | None = None,
    ) -> None:
        self.options = options = options or Options()
        self.effort = effort or EFFORTS[options.effort]
        self.method = method or METHODS[options.method]
        self.model = model or load_model(options.model or BUNDLED / self.method.model, options.threads)
        self.find_ink = load_source(options.blobs or self.method.blobs)
        self.scripts = _choose_scripts(options.scripts, self.model.scripts)
        self._allowed = np.array([script in self.scripts for script in self.model.scripts])
        self._workers = Workers(options.threads)
        # OpenCV has one pool for the whole process, and would spread each resize over every core.
        cv2.setNumThreads(1)
        self._governor = None
        if options.budget_ms is not None:
            costs = measure_costs(self._run, self.effort.area)
            self._governor = Governor(options.budget_ms, self.effort.area, costs)

    def start(self, spent_ms: float = 0) -> Meter:
        """Start the clock of one picture. `spent_ms` of its budget are kept for the caller's own work."""
        if not math.isfinite(spent_ms):
            raise SettingsError(f"spent_ms must be a finite number, not {spent_ms!r}")
        return self._governor.start(spent_ms) if self._governor else Meter()

    def detect(
        self,
        source: PictureSource,
        *,
        prior: Sequence[Line] = (),
        spent_ms: float = 0,
        meter: Meter | None = None,
    ) -> Result:
        """The picture's lines. A caller with further steps in the same budget passes a meter from `start`."""
        return self._run_and_learn(load_picture(source), meter or self.start(spent_ms), prior)[0]

    def trace(self, source: PictureSource, *, meter: Meter | None = None) -> Trace:
        """Detect, and keep what each stage passed on."""
        return Trace.of(*self._run_and_learn(load_picture(source), meter or self.start(), ()))

    def _run_and_learn(self, picture: Picture, meter: Meter, prior: Sequence[Line]) -> tuple[Result, Tables]:
        found = self._run(picture, meter, prior)
        if self._governor:
            self._governor.learn(meter)
        return found

    def _run(self, picture: Picture, meter: Meter, prior: Sequence[Line] = ()) -> tuple[Result, Tables]:
        model, method = self.model, self.method
        height, width = picture.pixels.shape[:2]
        tiles = count_tiles(width, height)
        effort = self.effort if tiles == 1 else self.effort.tiled(tiles)
        # A budget is for the whole picture, however many tiles it has.
        size = working_size(width, height, min(effort.area, meter.most_pixels / tiles))
        meter.cut_short |= size != working_size(width, height, effort.area)
        pyramid = build_pyramid(picture.pixels, size)
        place = Placement(picture, pyramid, model.scripts)
        expected = place.bands_of(prior)
        meter.lap("scale")

        ink = self.find_ink(pyramid)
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
            search = stages.verify(proposals, expected, pyramid, model, effort, meter)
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
        if self.options.characters:
            names = [model.scripts[script] for script in scripts]
            characters = find_characters(chosen, names, blobs, likely.blobs, likely.text)
        lines = place.lines(chosen, scripts, characters)
        boards = place.boards(ink.boards, lines)
        meter.lap("fit", len(members.blob))

        result = Result(lines, picture.width, picture.height, meter.timing_ms(), meter.cut_short, boards)
        return result, Tables(place, blobs, likely, proposals, shortlist, candidates, chosen, scripts)


def _choose_scripts(names: Sequence[str] | None, known: tuple[Script, ...]) -> tuple[Script, ...]:
    by_name = {str(script): script for script in known}
    return tuple(dict.fromkeys(look_up("script", name, by_name) for name in names)) if names else known
