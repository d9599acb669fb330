"""Reads the lines that were found in one picture, and lets their text revise which lines there are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from .deadline import Deadline
from .finding.pipeline import Finder
from .finding.trace import Scan
from .images import Picture
from .layout import group_lines
from .meaning import Explainer
from .mending.arcs import Arc, join_arcs
from .mending.columns import read_down
from .mending.departures import complete_rows
from .mending.loose_ends import take_in_ends
from .reading import Evidence, Reader
from .reading.views import FURTHER_VIEWS, GLANCE, FurtherView
from .result import Line, Quad


@dataclass(slots=True)
class Transcription:
    picture: Picture
    reader: Reader
    explainer: Explainer
    deadline: Deadline
    seen: list[Evidence] = field(default_factory=list)
    """For every line that was concluded, whether or not it was kept."""
    is_cut_short: bool = False

    def lines(self, found: Sequence[Line], scans: Sequence[Scan], finder: Finder) -> tuple[Line, ...]:
        """Weigh the found lines against each scan's runners-up, and then mend boards, grids and arcs."""
        # Lines that are near each other vote on which way is up. Signs are made later, of the final lines.
        first = self.reader.observe(self.picture, found, group_lines(None, found), self.deadline)
        read = self._legible(first)
        lines: Sequence[Line] = tuple(read)
        for scan in scans:
            if not self._has_time():
                break
            further = self._read_beside(lines, finder.runners_up(scan, lines), views=GLANCE)
            read += further
            lines = finder.choose(scan, lines, [line for line in further if line.text])
        if self._has_time():
            lines = take_in_ends(scans[0], lines, partial(self._read_beside, lines))
        if self._has_time():
            known = [line for line in lines if line.text]
            glance = partial(
                self.reader.observe,
                self.picture,
                deadline=self.deadline,
                known=known,
                views=GLANCE,
                consult=False,
            )
            lines = complete_rows(
                self.picture, lines, glance, partial(self._read_beside, lines), self.deadline
            )
        if self._has_time():
            prior = self.reader.recogniser.language.prior
            lines = read_down(lines, self._evidence(), prior, partial(self._read_beside, lines))
        if self._has_time():
            lines = join_arcs(self.picture, lines, read, self._read_along, self.deadline)
        if finder.options.characters:
            evidence = self._evidence()
            lines = [_with_characters(line, evidence) for line in lines]
        return tuple(lines)

    def _has_time(self) -> bool:
        """Whether a further step can begin. If not, the picture counts as cut short."""
        has_time = self.reader.has_time(self.deadline)
        self.is_cut_short |= not has_time
        return has_time

    def _evidence(self) -> dict[Quad, Evidence]:
        return {each.line.quad: each for each in self.seen if each.views}

    def _read_beside(
        self, read: Sequence[Line], lines: Sequence[Line], views: Sequence[FurtherView] = FURTHER_VIEWS
    ) -> list[Line]:
        known = [line for line in read if line.text]
        return self._legible(self.reader.observe(self.picture, lines, (), self.deadline, known, views=views))

    def _read_along(self, arc: Arc) -> list[Line]:
        straight = [arc.straight_line] if self._has_time() else []
        seen = self.reader.observe(arc.straightened, straight, (), self.deadline, views=GLANCE)
        return self._legible([replace(each, line=arc.line) for each in seen])

    def _legible(self, seen: Sequence[Evidence]) -> list[Line]:
        """The lines that have a text, or that lack one for want of time or of their script."""
        self.seen += seen
        lines = self.explainer.conclude(self.reader, seen, self.deadline)
        self.is_cut_short |= any(line.text is None for line in lines)
        return [
            line for line in lines if line.text != "" or line.script not in self.reader.recogniser.scripts
        ]


def _with_characters(line: Line, evidence: dict[Quad, Evidence]) -> Line:
    """A line that reading made has no boxes from the finder, so the recogniser places its characters."""
    if line.characters is not None:
        return line
    text = line.text or ""
    spans = [(k, k + 1) for k, character in enumerate(text) if not character.isspace()]
    parts = evidence[line.quad].parts(text, spans) if spans else []
    return replace(line, characters=tuple(quad for quad, _ in parts))
