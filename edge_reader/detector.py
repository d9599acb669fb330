"""From a picture to its text: the steps in order."""

from __future__ import annotations

import inspect
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import Any, Concatenate, ParamSpec

from numpy.typing import ArrayLike

from .deadline import Clock, Deadline, Share
from .errors import SettingsError
from .finding.budget import Meter
from .finding.model import MANIFEST
from .finding.pipeline import Finder
from .finding.trace import Scan, Trace
from .images import PictureSource, load_picture
from .images.loading import Loading
from .layout import ArrowFinder, arrange, give_directions, group_lines, make_signs
from .meaning import Explainer
from .options import Options
from .reading import Evidence, Reader
from .reading.given import given_lines, in_best_frame, whole_picture
from .reading.recogniser import holds_recogniser
from .result import Line, Result
from .transcription import Transcription

P = ParamSpec("P")


def _takes(options: Callable[P, object]) -> Callable[[Any], Callable[Concatenate[Any, P], None]]:
    """Show the fields of `options` as a constructor's arguments, to editors and to `help`."""

    def decorate(constructor: Any) -> Any:
        constructor.__signature__ = inspect.signature(inspect.getattr_static(options, "__init__"))
        return constructor

    return decorate


class Detector:
    """Finds the lines of text in pictures, and reads them. Its arguments are the fields of `Options`.

    One detector may be shared between threads, used after a fork, and sent to another process.
    """

    @_takes(Options)
    def __init__(self, *positional: Any, **named: Any) -> None:
        self.options = options = Options(*positional, **named)
        # A model folder may hold a detector, a recogniser or both. The bundled one stands in for the other.
        folder = options.model
        only_reads = folder and holds_recogniser(folder) and not (folder / MANIFEST).exists()
        self.finder = Finder(replace(options, model=None) if only_reads else options)
        self.scripts, self.budget_ms = self.finder.scripts, options.budget_ms
        self.clock: Clock = time.perf_counter
        self.arrow_finder = ArrowFinder()
        self.reader = Reader(options) if options.reads else None
        self.explainer = Explainer(
            options.glossary, bool(options.romanize), options.han_language, options.glossary_encoding
        )
        if self.reader and self.budget_ms:
            self.explainer.warm_up()

    def __reduce__(self) -> tuple[type[Detector], tuple[Any, ...]]:
        """Networks cannot be pickled, and a budget is planned for one device. So a copy is built afresh."""
        return type(self), astuple(self.options)

    def detect(
        self,
        source: PictureSource,
        *,
        prior: Sequence[Line] = (),
        spent_ms: float = 0,
        budgeted: bool = True,
    ) -> Result:
        """Find the lines in a path, an open file, encoded bytes, a PIL image, or a BGR, BGRA or grey array.

        Args:
            prior: Lines expected in this picture, such as the last frame's. They are verified first.
            spent_ms: The part of the budget that the caller needs for its own work.
            budgeted: If false, this picture is not held to the budget and does not change its plan.
        """
        return self._run(source, prior, spent_ms, budgeted)[0]

    def read(self, source: PictureSource, quads: Iterable[ArrayLike] | None = None) -> Result:
        """Read a line for each quad or (x1, y1, x2, y2) box, or the whole picture as one, with no budget."""
        if self.reader is None:
            raise SettingsError("this detector does not read; make it with Detector(read=True)")
        picture = load_picture(source, full_size=True)
        lines = (whole_picture(picture),) if quads is None else given_lines(quads)
        meter, groups = Meter(), group_lines(picture, lines)
        seen = self.reader.observe(picture, lines, groups, are_given=True)
        observe = partial(self.reader.observe, picture, are_given=True, consult=False)
        seen = [in_best_frame(line, each, observe) for line, each in zip(lines, seen, strict=True)]
        lines = self.explainer.conclude(self.reader, seen)
        meter.lap("read")
        result = Result(lines, picture.width, picture.height, signs=make_signs(lines, groups))
        return self._finish(result, meter, seen)

    def trace(self, source: PictureSource) -> Trace:
        """Detect, and keep what each stage of finding passed on."""
        return Trace.of(*self._run(source))

    def loading(self, *, budgeted: bool = True) -> Loading:
        """The arguments with which `detect` calls `load_picture`, for a caller that needs the picture too."""
        # A second decoding in the middle of finding would take time that the budget has not planned for.
        lazily = not (budgeted and self.budget_ms)
        return Loading(full_size=self.reader is not None, lazily=lazily, workers=self.finder.workers)

    def _run(
        self, source: PictureSource, prior: Sequence[Line] = (), spent_ms: float = 0, budgeted: bool = True
    ) -> tuple[Result, list[Scan]]:
        picture = load_picture(source, **self.loading(budgeted=budgeted))
        deadline = Deadline.start(self.budget_ms if budgeted else None, spent_ms, self.clock)
        meter = self.finder.start(deadline.keeping(Share.READING if self.reader else Share.GROUPING))
        result, scans = self.finder.find(picture, meter, lambda: prior)
        seen: list[Evidence] = []
        if self.reader:
            reading = Transcription(picture, self.reader, self.explainer, deadline.keeping(Share.EXPLAINING))
            lines, seen = reading.lines(result.lines, scans, self.finder), reading.seen
            meter.cut_short |= reading.is_cut_short
            result = replace(result, lines=lines, boards=scans[0].boards(lines))
            meter.lap("read")
        result = arrange(result, group_lines(picture, result.lines), picture)
        result = give_directions(result, self.arrow_finder.find(result.lines, scans), picture)
        meter.lap("group")
        return self._finish(result, meter, seen), scans

    def _finish(self, result: Result, meter: Meter, seen: Sequence[Evidence]) -> Result:
        if self.reader:
            lines, signs = self.explainer.explain(result.lines, result.signs, seen)
            result = replace(result, lines=lines, signs=signs)
            meter.lap("explain")
        return replace(result, timing_ms=meter.timing_ms(), cut_short=meter.cut_short)
