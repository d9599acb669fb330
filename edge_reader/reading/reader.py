"""Reads a picture's lines: a first view of each, the way up, and further views of those that need them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby

import numpy as np

from ..deadline import NEVER, Deadline, Pace
from ..errors import SettingsError
from ..images import Frame, Picture
from ..images.crops import SQUARE
from ..options import Options
from ..result import DOUBTFUL, Line
from ..scripts import Script, info_of, script_of_text
from ..text import key_of
from ..workers import Workers
from . import strips
from .evidence import Evidence
from .flicker import without_stripes
from .framing import FIXED_WORK, Cut, take_views
from .opinion import SecondOpinion
from .recogniser import BUNDLED, Recogniser, holds_recogniser
from .score import NOTHING, Text
from .strips import TURNS
from .views import FURTHER_VIEWS, UPRIGHT, Framing, FurtherView, Job, vote

RUBBISH, RUBBISH_EACH = 0.08, 0.6
"""A text is not given if it is less likely than this to be right, both as a whole and for each character.
Nor is a doubtful one, where the strip looks like no text at all."""
# Work is counted in pixels of a strip's width.
LEAST_WORK = 450
"""The largest line that takes no more than this is read however late it is."""
BATCH_WORK = 8000
"""A thread takes at most about this much at a time. Each batch loads both networks into the cache anew."""
FEWEST_STEPS = 3
"""The time that is left is spent in at least so many steps."""
CONCLUDING_WORK = 48
"""The work of choosing a line's text and explaining it."""


class Reader:
    """Turns found lines into text. It may be shared between threads."""

    def __init__(self, options: Options | None = None) -> None:
        options = options or Options()
        if options.reader is None and options.reader_scripts is not None:
            raise SettingsError("--reader-scripts says what --reader is for, but no --reader was given")
        folder = options.model if options.model and holds_recogniser(options.model) else BUNDLED
        self.recogniser = recogniser = Recogniser(folder, options.allow)
        self._second = (
            SecondOpinion(options.reader, options.reader_scripts, recogniser) if options.reader else None
        )
        self._scripts, self._workers = options.scripts, Workers(options.threads)
        bars = np.tile(np.repeat(np.array([60, 200], np.uint8), 3), (32, 32))
        sample = Cut(bars, Frame.of(SQUARE * bars.shape[::-1]))
        self.pace = Pace.of(lambda: take_views(recogniser, [sample]), sample.work)

    def read(
        self,
        picture: Picture,
        lines: Sequence[Line],
        signs: Iterable[Sequence[int]] = (),
        deadline: Deadline = NEVER,
    ) -> tuple[Line, ...]:
        return tuple(map(self.conclude, self.observe(picture, lines, signs, deadline)))

    def observe(
        self,
        picture: Picture,
        lines: Sequence[Line],
        signs: Iterable[Sequence[int]] = (),
        deadline: Deadline = NEVER,
        known: Sequence[Line] = (),
        are_given: bool = False,
        views: Sequence[FurtherView] = FURTHER_VIEWS,
        consult: bool = True,
    ) -> list[Evidence]:
        """The evidence for each line. The largest are read first, for as long as there is time.

        `signs` are the indices of the lines on each sign.
        `known` are lines of the picture that have been read, and so show the way up.
        Lines that `are_given` come from a caller, who may have pasted them together from many pictures.
        Without `consult`, the second reader is not asked.
        """
        jobs, recogniser = [], self.recogniser
        for line in lines:
            frame, stretch = Frame.of_line(line), recogniser.stretches[info_of(line.script).square]
            jobs.append(Job(line, frame, Cut.first(picture, frame, are_given, stretch)))
        if begun := self._begin(jobs, deadline):
            vote(begun, [[jobs[k] for k in sign] for sign in signs], known, recogniser, are_given)
            deadline = self._before_concluding(len(begun), deadline)
            for further in views:
                self._view_further(further, begun, deadline)
            if self._second and consult:
                self._workers.map(partial(self._second.consult, deadline), begun)
        elif jobs:
            self.pace.relax()
        return [job.evidence if job.taken else Evidence(job.line, recogniser) for job in jobs]

    def has_time(self, deadline: Deadline) -> bool:
        """Whether `observe` could begin now, and yet end by the deadline."""
        return deadline.allows(2 * LEAST_WORK * self.pace.seconds)

    def seconds_for(self, line: Line) -> float:
        """What one view of the line is expected to take."""
        frame = Frame.of_line(line).with_margins(strips.SIDE_MARGIN, strips.END_MARGIN)
        return self.pace.seconds * (strips.width_of(frame) + FIXED_WORK)

    def conclude(self, evidence: Evidence, listed: Text | None = None) -> Line:
        """The line with its likeliest text, and that text's script. One that was not read stays as it was.

        `listed` is a glossary's text for the line, with the probability that the glossary gives it.
        """
        line = evidence.line
        if not evidence.views:
            return line
        text = (self._second and self._second.handed_over(evidence)) or choose(evidence, listed)
        is_nameless = evidence.is_foreign and line.script in self.recogniser.scripts
        script = script_of_text(text.text) or (Script.OTHER if is_nameless else line.script)
        if self._scripts is not None and script not in self._scripts:
            script = line.script
        said = evidence.in_reading_order(text.text)
        return replace(line, script=script, text=said, text_score=round(text.score, 3))

    def _begin(self, jobs: list[Job], deadline: Deadline) -> list[Job]:
        """The jobs whose first view there was time for, the largest first."""
        jobs = sorted(jobs, key=lambda job: -job.frame.height)
        steps = [([job for job in jobs if job.cut.work <= LEAST_WORK][:1], NEVER)] if deadline.is_set else []
        for batch, end in [*steps, *((batch, deadline) for batch in self._in_steps(jobs, deadline))]:
            end = self._before_concluding(sum(bool(job.taken) for job in jobs), end)
            if not end.allows():
                break
            self._take(None, dict.fromkeys(batch, 0), end)
            # A turned line has no text until it is cut again, so smaller lines must not take that time.
            kinds = {job: job.first.kinds[:TURNS] for job in batch if job.taken}
            turns = {job: own.index(max(own)) for job, own in kinds.items()}
            self._take(UPRIGHT, {job: turn for job, turn in turns.items() if turn}, end)
        return [job for job in jobs if job.taken]

    def _before_concluding(self, lines: int, deadline: Deadline) -> Deadline:
        return deadline.keeping(seconds=lines * CONCLUDING_WORK * self.pace.seconds)

    def _in_steps(self, jobs: list[Job], deadline: Deadline) -> list[list[Job]]:
        """The clock is read again between steps, so a wrong pace cannot use up all of the time."""
        if not (jobs and deadline.is_set):
            return [jobs] * bool(jobs)
        return _runs({job: job.cut.work for job in jobs}, deadline.left / self.pace.seconds / FEWEST_STEPS)

    def _view_further(self, further: FurtherView, jobs: list[Job], deadline: Deadline) -> None:
        turns = {job: turn for job in jobs if (turn := job.turn_for(further)) is not None}
        for step in self._in_steps(list(turns), deadline):
            self._take(further.framing, {job: turns[job] for job in step}, deadline)
        for job, turn in turns.items():
            if (view := job.taken.get((further.framing, turn))) and view not in job.evidence.views:
                job.accept(view, turn)

    def _take(self, framing: Framing | None, turns: dict[Job, int], deadline: Deadline) -> None:
        """View each job in that framing and turn, unless it is too late or that would show nothing new."""
        cuts, work, seconds = {}, 0, self.pace.seconds
        for job, turn in turns.items():
            if (framing, turn) in job.taken or not deadline.allows((work + FIXED_WORK) * seconds):
                continue
            cut = job.cut
            if framing and framing.is_destriped:
                if not (even := without_stripes(cut.pixels, cut.frame)):
                    continue
                cut = replace(cut, pixels=even[0], frame=even[1])
            if framing:
                cut = cut.again(job.first, turn, framing.side, framing.stretch)
            if deadline.allows((work + cut.work) * seconds):
                cuts[job], work = cut, work + cut.work

        def take(batch: list[Job]) -> None:
            with self.pace.timing(deadline, sum(cuts[job].work for job in batch)):
                views = take_views(self.recogniser, [cuts[job] for job in batch])
            for job, view in zip(batch, views, strict=True):
                job.taken[framing, turns[job]] = view

        # Only this part is shared out. Threads that ran the Python round it would wait for each other.
        parts = self._workers.count * math.ceil(work / BATCH_WORK / self._workers.count)
        # Little of a strip's fixed work is in its batch, so the batches are made equal by their widths.
        widths = {job: cuts[job].width for job in sorted(cuts, key=lambda job: -cuts[job].width)}
        self._workers.map(take, _runs(widths, sum(widths.values()) / max(parts, 1)))


def _runs(works: dict[Job, int], size: float) -> list[list[Job]]:
    """The jobs in their order, in runs of about so much work."""
    ends = accumulate(works.values())
    numbers = {job: (end - works[job] / 2) // max(size, 1) for job, end in zip(works, ends, strict=True)}
    return [list(run) for _, run in groupby(works, numbers.__getitem__)]


def choose(evidence: Evidence, listed: Text | None) -> Text:
    """The highest scoring of our own text, the second reader's and a glossary's, unless that is rubbish."""
    if evidence.is_foreign:
        return NOTHING
    text = evidence.best
    if listed or evidence.opinion:
        text = max(evidence.scores(listed), key=lambda text: text.score, default=NOTHING)
    if evidence.pool.is_no_text:
        return text if text.score >= DOUBTFUL else NOTHING
    # With an unknown character the text is surely wrong, and yet the rest of it is of use.
    is_rubbish = text.score < min(RUBBISH, RUBBISH_EACH ** len(key_of(text.text)))
    return NOTHING if is_rubbish and evidence.pool.unknown < DOUBTFUL else text
