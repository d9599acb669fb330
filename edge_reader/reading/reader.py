"""Reads a picture's lines: a first view of each, the way up, and further views of those that need them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..deadline import NEVER, Deadline, Pace
from ..errors import SettingsError
from ..images import Picture
from ..options import Options
from ..result import DOUBTFUL, Line
from ..scripts import Script, script_of_text
from ..text import key_of
from ..workers import Workers
from . import strips
from .evidence import Evidence
from .flicker import without_stripes
from .framing import FIXED_WORK, TURNS, Cut, rate_turns
from .language import language_costs
from .opinion import SecondOpinion
from .recogniser import BUNDLED, Recogniser, View, holds_recogniser
from .score import NOTHING, Text, probability
from .strips import Kind
from .views import FURTHER_VIEWS, UPRIGHT, FurtherView, Job

RUBBISH, RUBBISH_EACH = 0.08, 0.6
"""A text is not given if it is less likely than this to be right, both as a whole and for each character.
Nor is a doubtful one, where the strip looks like no text at all."""
# Work is counted in pixels of a strip's width.
LEAST_WORK = 450
"""The largest line that takes no more than this is read however late it is."""
CONCLUDING_WORK = 48
"""Choosing a line's text and explaining it."""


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
        sample = Cut(strips.SQUARE * bars.shape[::-1], 0)
        self.pace = Pace.of(lambda: sample.view(bars, recogniser), sample.work)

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
    ) -> list[Evidence]:
        """The evidence for each line. The largest are read first, for as long as there is time.

        `signs` are the indices of the lines on each sign.
        `known` are lines of the picture that have been read, and so show the way up.
        Lines that `are_given` come from a caller, and not from the finder.
        """
        pixels = picture.pixels
        started = self._start(picture, lines, are_given, deadline)
        deadline = deadline.keeping(seconds=len(started) * CONCLUDING_WORK * self.pace.seconds)

        # The lines of a sign vote on the way up and on the language.
        jobs, place = list(started.values()), {k: n for n, k in enumerate(started)}
        members = [[place[k] for k in sign if k in place] for sign in signs]
        ratings = rate_turns([job.line for job in jobs], [job.first for job in jobs], members, known)
        texts = [
            job.first.texts[0] * (turn == Kind.ROW)
            for job, turn in zip(jobs, ratings.argmax(1).tolist(), strict=True)
        ]
        for job, *votes in zip(jobs, ratings.tolist(), language_costs(texts, members), strict=True):
            job.face(*votes)

        # Without a deadline each line runs through the list by itself. With one, all get a view before any
        # gets the next, which gives the same texts if there is time.
        for stage in [[further] for further in FURTHER_VIEWS] if deadline.is_set else [FURTHER_VIEWS]:
            self._workers.map(partial(self._look_further, pixels, stage, deadline), jobs)
        if self._second:
            self._workers.map(partial(self._second.consult, pixels, deadline), jobs)
        return [
            started[k].evidence if k in started else Evidence(line, self.recogniser)
            for k, line in enumerate(lines)
        ]

    def has_time(self, deadline: Deadline) -> bool:
        """Whether `observe` could begin now, and yet end by the deadline."""
        return deadline.allows(2 * LEAST_WORK * self.pace.seconds)

    def seconds_for(self, line: Line) -> float:
        """What one view of the line is expected to take."""
        return self.pace.seconds * Cut.first(line).work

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

    def _start(
        self, picture: Picture, lines: Sequence[Line], are_given: bool, deadline: Deadline
    ) -> dict[int, Job]:
        """The first view of each line for which there is time, by its index, the largest first."""
        pixels = picture.pixels
        scale = np.array(pixels.shape[1::-1]) / (picture.width, picture.height)
        cuts = [Cut.first(line, scale, are_given) for line in lines]
        order = sorted(range(len(lines)), key=lambda k: -strips.size_of(cuts[k].frame)[1])
        in_any_case = next((k for k in order if cuts[k].work <= LEAST_WORK), None)

        def start(rank: int) -> Job | None:
            line, cut = lines[order[rank]], cuts[order[rank]]
            own = deadline.keeping(seconds=rank * CONCLUDING_WORK * self.pace.seconds)
            own = NEVER if order[rank] == in_any_case else own
            if not (first := self._view(pixels, cut, own)):
                return None
            job = Job(
                line,
                cut,
                first,
                Evidence(line, self.recogniser, is_at_edge=not are_given and cut.leaves(pixels)),
            )
            # A turned line has no text until it is cut again, so smaller lines must not take that time.
            if deadline.is_set and (turn := Kind(first.kinds[:TURNS].argmax())) != Kind.ROW:
                self._take(pixels, job, UPRIGHT, turn, own)
            return job

        jobs = self._workers.map(start, range(len(order)))
        return {k: job for k, job in zip(order, jobs, strict=True) if job}

    def _look_further(
        self, pixels: np.ndarray, wanted: Iterable[FurtherView], deadline: Deadline, job: Job
    ) -> None:
        for further in wanted:
            turn = job.turn_for(further)
            if turn is not None and (view := self._take(pixels, job, further, turn, deadline)):
                job.accept(view, turn)

    def _take(
        self, pixels: np.ndarray, job: Job, further: FurtherView, turn: Kind, deadline: Deadline
    ) -> View | None:
        """A further view, unless it is too late for it or it has nothing to show."""
        if (further, turn) not in job.taken and deadline.allows(FIXED_WORK * self.pace.seconds):
            cut = job.cut_for(further, turn)
            if further.is_destriped:
                if not (even := without_stripes(pixels, cut.frame)):
                    return None
                pixels, cut = even[0], replace(cut, frame=even[1])
            job.taken[further, turn] = self._view(pixels, cut, deadline)
        return job.taken.get((further, turn))

    def _view(self, pixels: np.ndarray, cut: Cut, deadline: Deadline) -> View | None:
        if not deadline.allows((work := cut.work) * self.pace.seconds):
            return None
        with self.pace.timing(deadline, work):
            return cut.view(pixels, self.recogniser)


def choose(evidence: Evidence, listed: Text | None) -> Text:
    """The highest scoring of our own text and the witnesses', unless that is rubbish."""
    if evidence.is_foreign:
        return NOTHING
    weights = evidence.recogniser.calibration
    texts = (
        Text(text, probability(features, weights)) for text, features in evidence.features(listed).items()
    )
    text = max(texts, key=lambda text: text.score, default=NOTHING)
    if evidence.kinds.argmax() == Kind.NOT_TEXT:
        return text if text.score >= DOUBTFUL else NOTHING
    # With an unknown character the text is surely wrong, and yet the rest of it is of use.
    is_rubbish = (
        text.score < min(RUBBISH, RUBBISH_EACH ** len(key_of(text.text))) and evidence.unknown < DOUBTFUL
    )
    return NOTHING if is_rubbish else text
