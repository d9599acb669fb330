"""From a picture to its text: the steps in order."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

from .finding.budget import Meter
from .finding.pipeline import Finder
from .finding.trace import Trace
from .images import Picture, PictureSource, load_picture
from .meaning import Explainer, arrange, group_lines
from .options import Options
from .result import Line, Result

if TYPE_CHECKING:
    from .reading import Reading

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
        self.finder = Finder(options)
        self.scripts, self.budget_ms = self.finder.scripts, options.budget_ms
        self.explainer = Explainer(options.glossary, bool(options.romanize), options.han_language)
        self.reading: Reading | None = None
        if options.reads:
            from . import reading

            self.reading = reading.Reading(self.scripts, options.reader, options.reader_scripts)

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
        """Find the lines in a path, encoded bytes, a PIL image, or a BGR or grey array.

        Args:
            prior: Lines expected in this picture, such as the last frame's. They are verified first.
            spent_ms: The part of the budget that the caller needs for its own work.
            budgeted: If false, this picture is not held to the budget and does not change its plan.
        """
        picture = load_picture(source, full_size=self.reading is not None)
        meter = self.finder.start(spent_ms) if budgeted else Meter()
        return self._after_finding(picture, self.finder.detect(picture, prior=prior, meter=meter), meter)

    def trace(self, source: PictureSource) -> Trace:
        """Detect, and keep what each stage of finding passed on."""
        picture = load_picture(source, full_size=self.reading is not None)
        meter = self.finder.start()
        trace = self.finder.trace(picture, meter=meter)
        return replace(trace, result=self._after_finding(picture, trace.result, meter))

    def _after_finding(self, picture: Picture, result: Result, meter: Meter) -> Result:
        groups = group_lines(picture, result.lines)
        meter.lap("group")
        if self.reading:
            lines = tuple(self.reading.read_line(picture, line) for line in result.lines)
            result = replace(result, lines=lines)
            meter.lap("read")
        result = arrange(result, groups)
        if self.reading:
            result = replace(result, lines=self.explainer.explain(result.lines, result.signs))
            meter.lap("explain")
        return replace(result, timing_ms=meter.timing_ms(), cut_short=meter.cut_short)
