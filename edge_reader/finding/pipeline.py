"""From a picture to its lines. `Finder._scan` shows the stages in order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from ..deadline import Deadline
from ..images import Picture, PictureSource, load_picture
from ..images.sizes import count_tiles, working_size
from ..options import Options
from ..result import Line, Result
from ..scripts import Script
from ..workers import Workers
from .blobs.table import find_blobs
from .budget import Governor, Meter
from .calibration import measure_costs
from .classify.cascade import classify
from .effort import EFFORTS, Effort, look_up
from .fit.characters import find_characters
from .fit.members import Members
from .fit.minimise import fit_lines
from .fit.order import agree_on_direction
from .fit.rules import split_at_rules
from .fit.terms import Candidates
from .methods import METHODS, SOURCES, Method
from .model import BUNDLED, Model, load_model
from .paper.stages import take_on_trust
from .placement import Placement, Window
from .propose.proposals import propose
from .runners_up import contest, hopeful, worth_reading
from .scaling import Pyramid, build_pyramid
from .trace import Scan, Trace
from .verify.scorer import score
from .verify.search import verify
from .zoom.leads import find_leads
from .zoom.windows import has_more_to_see, zoom_in

Prior = Callable[[], Sequence[Line]]
"""Gives the lines that are expected. Only the verifier needs them, so another thread may still be at work."""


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
        if options.blobs:
            self.method = replace(self.method, find_ink=SOURCES[options.blobs])
        self.model = model or load_model(options.model or BUNDLED / self.method.model)
        self.scripts = _choose_scripts(options.scripts, self.model.scripts)
        self._allowed = np.array([script in self.scripts for script in self.model.scripts])
        self.workers = Workers(options.threads)
        # OpenCV has one pool for the whole process, and would spread each resize over every core.
        cv2.setNumThreads(1)
        self._governor = None
        if options.budget_ms is not None:
            costs = measure_costs(self._run, self.effort.area)
            self._governor = Governor(options.budget_ms, self.effort.area, costs)

    def start(self, deadline: Deadline | None = None) -> Meter:
        """The meter of a picture that begins now. By default it has the whole budget."""
        deadline = deadline or Deadline.start(self.options.budget_ms)
        return self._governor.start(deadline) if self._governor and deadline.is_set else Meter(deadline)

    def detect(self, source: PictureSource, *, prior: Sequence[Line] = (), spent_ms: float = 0) -> Result:
        return self.detect_with_scans(load_picture(source), prior=lambda: prior, spent_ms=spent_ms)[0]

    def detect_with_scans(
        self, picture: Picture, *, prior: Prior = tuple, spent_ms: float = 0
    ) -> tuple[Result, list[Scan]]:
        return self.find(picture, self.start(Deadline.start(self.options.budget_ms, spent_ms)), prior)

    def trace(self, source: PictureSource) -> Trace:
        """Detect, and keep what each stage passed on."""
        return Trace.of(*self.find(load_picture(source), self.start()))

    def find(self, picture: Picture, meter: Meter, prior: Prior = tuple) -> tuple[Result, list[Scan]]:
        """For a caller with further steps in the same budget. The first scan is of the whole picture."""
        found = self._run(picture, meter, prior)
        if self._governor:
            self._governor.learn(meter)
        return found

    def runners_up(self, scan: Scan, lines: Sequence[Line]) -> tuple[Line, ...]:
        """The further lines of a scan that are worth reading, now that `lines` have been read."""
        # Without a verifier, no quality tells a doubtful line from a false one.
        if not (self.model.verifier and len(candidates := worth_reading(scan, lines))):
            return ()
        members = Members.of(candidates.bands, scan.likely.blobs.properties)
        weights = hopeful(self.model.weights)
        return self._lines_of(*fit_lines(candidates, members, scan.likely, weights, self.method.choose), scan)

    def choose(self, scan: Scan, lines: Sequence[Line], runners_up: Sequence[Line]) -> Sequence[Line]:
        """The lines to keep, once the scan's runners-up have been read too."""
        if not runners_up:
            return lines
        return contest(scan, lines, runners_up, self.model.weights, self.method.choose)

    def _run(self, picture: Picture, meter: Meter, prior: Prior = tuple) -> tuple[Result, list[Scan]]:
        """One scan of the whole picture, and in a large one, of a window wherever there may be far text."""
        pyramid, effort = _scale(picture, self.effort, meter)
        frame = Window.of(picture)
        whole = self._scan(frame, frame, pyramid, effort, meter, prior)
        scans, lines = [whole], whole.lines

        def search(window: Window, size: tuple[int, int]) -> Scan:
            is_fine = size[0] > picture.scale * window.size[0] + 1
            pixels, window = window.cut(picture)
            closer = build_pyramid(pixels, size, picture.fine_brightness(window.corners) if is_fine else None)
            meter.lap("zoom")
            scans.append(self._scan(window, frame, closer, effort, meter, prior))
            return scans[-1]

        if self.model.verifier and has_more_to_see(picture, effort):
            leads, lowest = find_leads(whole, self.model, effort, meter, self.workers)
            unit = picture.width / pyramid.size[0]
            source = picture if picture.is_fine_print(lowest * unit) else replace(picture, original=None)
            lines = zoom_in(source, lines, leads, unit, effort, meter, search)
            meter.lap("zoom")
        boards = whole.boards(lines)
        return Result(lines, picture.width, picture.height, meter.timing_ms(), meter.cut_short, boards), scans

    def _scan(
        self,
        window: Window,
        frame: Window,
        pyramid: Pyramid,
        effort: Effort,
        meter: Meter,
        prior: Prior,
    ) -> Scan:
        """Each stage makes one table from those before it, and asks the meter how much it can afford."""
        model, method = self.model, self.method
        place = Placement(window, frame, pyramid, model.scripts)

        # From pixels to blobs that may be text.
        ink = method.find_ink(pyramid)
        blobs = find_blobs(ink, pyramid, effort, meter, method.regroup, self.workers)
        likely = classify(blobs, pyramid, model, effort, meter, self.workers)

        # From those blobs to candidate lines, many of which are rivals.
        proposals = propose(likely, model.ranker, effort, meter, self.workers)
        expected = place.in_view(prior())
        meter.lap("propose")  # A wait for the prior must not make the verifier seem slow.
        if model.verifier:
            search = verify(proposals, expected, likely, pyramid, model, effort, meter, self.workers)
            (candidates, members), shortlist = score(search, likely, pyramid, model), search.shortlist
        else:
            candidates, members = take_on_trust(proposals, likely, model, method.tall)
            shortlist = [candidates.bands]

        # The energy chooses among them.
        chosen, scripts = fit_lines(
            candidates,
            members,
            likely,
            model.weights,
            method.choose,
            refits=effort.refits,
            least_narrowing=model.least_narrowing,
            expired=meter.expired,
        )
        scan = Scan(place, pyramid, expected, ink, blobs, likely, proposals, shortlist, candidates)
        scan = replace(scan, lines=self._lines_of(chosen, scripts, scan))
        meter.lap("fit", len(members.rows))
        return scan

    def _lines_of(self, chosen: Candidates, scripts: np.ndarray, scan: Scan) -> tuple[Line, ...]:
        """In the user's pixels. Scripts are limited only now, so that no line is lost to that."""
        if not len(chosen):
            return ()
        if self.model.verifier:  # It reads across painted rules.
            chosen, scripts = split_at_rules(chosen, scripts, scan.pyramid)
        if self.options.scripts:
            scripts = chosen.limit_scripts(scripts, self._allowed)
        names = [self.model.scripts[script] for script in scripts.tolist()]
        chosen = replace(chosen, bands=agree_on_direction(chosen.bands, chosen.vertical))
        boxes = find_characters(chosen, names, scan.blobs, scan.likely) if self.options.characters else None
        return scan.place.lines(chosen, names, boxes)


def _scale(picture: Picture, effort: Effort, meter: Meter) -> tuple[Pyramid, Effort]:
    """The picture at the working size that the budget allows, and the effort's caps for its shape."""
    height, width = picture.pixels.shape[:2]
    tiles = count_tiles(width, height)
    # A budget is for the whole picture, however many tiles it has.
    size = working_size(width, height, min(effort.area, meter.most_pixels / tiles))
    meter.cut_short |= size != working_size(width, height, effort.area)
    pyramid = build_pyramid(picture.pixels, size)
    meter.lap("scale")
    return pyramid, effort if tiles == 1 else effort.tiled(tiles)


def _choose_scripts(names: Sequence[str] | None, known: tuple[Script, ...]) -> tuple[Script, ...]:
    by_name = {str(script): script for script in known}
    return tuple(dict.fromkeys(look_up("script", name, by_name) for name in names)) if names else known
