"""Reads a picture's lines: a first view of each, the way up, and further views of those that need them."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..errors import SettingsError
from ..images import Picture
from ..options import Options
from ..result import Line
from ..scripts import Script, script_of_text
from . import strips
from .evidence import DOUBTFUL, NOTHING, Evidence, Sight, Text, plain, weigh
from .framing import Retake, Shot, along_length, rate_turns, turned
from .pace import FIXED_COST, Pace
from .ppocr import SecondReader
from .recogniser import BATCH_WIDTH, BUNDLED, Recogniser, holds_recogniser
from .strips import Kind

RUBBISH, RUBBISH_EACH = 0.04, 0.6
"""A text is not given if it is less likely than this to be right, both as a whole and for each character."""
OTHER_SCRIPT = 0.6
"""A line at least this likely to be in a script that we do not read has no text."""
SECOND_OPINION = 0.9
"""A text less likely than this goes to the second reader, if there is one."""
LEAST_WIDTH = 400
"""One line up to this wide is read however late it is."""
SECOND_READER_COST = 25
"""Times our own, for a strip of the same width, until it has been timed."""
READ_SCRIPTS = {Script.LATIN, Script.DIGIT, Script.HANGUL, Script.HAN, Script.KANA, Script.OTHER}
RETAKES = (Retake(0.95, margin=0.11), Retake(0.75, margin=0.17, stretch=1.25))
RIVAL_REACH = 6.0
"""Nats by which another turn may be rated lower, and still be tried."""
TURNING_GAIN = 0.3
"""The line is turned that way if its text is then this much likelier to be right."""


@dataclass(slots=True)
class Job:
    """One line, after its first view."""

    line: Line
    frame: np.ndarray
    first: Sight
    ratings: np.ndarray
    """Of each way in which it may be turned."""
    turn: Kind
    evidence: Evidence

    def shot(self, retake: Retake, turn: Kind | None = None) -> Shot:
        return Shot.again(self.frame, self.first.view, self.turn if turn is None else turn, retake)

    @property
    def rival_turn(self) -> Kind | None:
        """The next likeliest turn, if the line reads badly and that turn is worth a view."""
        rival = Kind(np.argsort(self.ratings)[-2])
        is_close = self.ratings[rival] > self.ratings[self.turn] - RIVAL_REACH
        return rival if is_close and self.evidence.best.score < DOUBTFUL else None


class Reader:
    """Turns found lines into text. It may be shared between threads."""

    def __init__(self, options: Options | None = None) -> None:
        options = options or Options()
        if options.reader is None and options.reader_scripts is not None:
            raise SettingsError("--reader-scripts says what --reader is for, but no --reader was given")
        folder = options.model if options.model and holds_recogniser(options.model) else BUNDLED
        self.recogniser = Recogniser(folder)
        self._second = None if options.reader is None else SecondReader(options.reader)
        self._handed_over = (
            self._second.choose(options.reader_scripts, READ_SCRIPTS) if self._second else set()
        )
        self._scripts = options.scripts
        sample = np.tile(np.repeat(np.array([60, 200], np.uint8), 3), (strips.HEIGHT, 32))
        for _ in range(2):  # The first run is much slower than later ones.
            started = time.perf_counter()
            self.recogniser.look([sample])
        self._pace = Pace(2 * (time.perf_counter() - started) / sample.shape[1])
        self._second_pace = Pace(SECOND_READER_COST * self._pace.seconds)

    def read(
        self,
        picture: Picture,
        lines: Sequence[Line],
        signs: Iterable[Sequence[int]] = (),
        until: float = math.inf,
    ) -> tuple[Line, ...]:
        return tuple(map(self.conclude, self.observe(picture, lines, signs, until)))

    def observe(
        self,
        picture: Picture,
        lines: Sequence[Line],
        signs: Iterable[Sequence[int]] = (),
        until: float = math.inf,
    ) -> list[Evidence]:
        """The evidence for each line. The largest are read first, for as long as there is time.

        `signs` are the indices of the lines on each sign, and `until` is a time of `time.perf_counter`.
        """
        scale = np.array(picture.pixels.shape[1::-1]) / (picture.width, picture.height)
        frames = [strips.with_margins(along_length(line) * scale) for line in lines]
        order = sorted(range(len(lines)), key=lambda k: -strips.size_of(frames[k])[1])
        first = self._look(picture.pixels, {k: Shot(frames[k]) for k in order}, until, LEAST_WIDTH)

        place = {k: n for n, k in enumerate(first)}
        members = ([place[k] for k in sign if k in place] for sign in signs)
        ratings = rate_turns([lines[k] for k in first], [sight.view for sight in first.values()], members)
        jobs = {k: self._start(lines[k], frames[k], first[k], ratings[n]) for k, n in place.items()}

        for retake in RETAKES:
            self._retake(picture.pixels, jobs, retake, until)
        self._try_rival_turns(picture.pixels, jobs, until)
        for job in jobs.values():
            if self._wants_opinion(job.evidence):
                job.evidence = self._ask(picture.pixels, job.shot(RETAKES[0]), job.evidence, until)
        return [
            jobs[k].evidence if k in jobs else Evidence(line, self.recogniser) for k, line in enumerate(lines)
        ]

    def seconds_for(self, line: Line) -> float:
        """What one view of the line is expected to take."""
        width = strips.width_of(strips.with_margins(along_length(line)))
        return self._pace.seconds * (width + 2 * FIXED_COST)

    def conclude(self, evidence: Evidence, best: Text | None = None) -> Line:
        """The line with its text, and that text's script. One that was not read stays as it was."""
        line, opinion = evidence.line, evidence.opinion
        if not evidence.sights:
            return line
        if opinion and self._is_handed_over(evidence):
            text = opinion
        elif line.script not in READ_SCRIPTS and evidence.kinds[Kind.OTHER_SCRIPT] >= 1 - OTHER_SCRIPT:
            return replace(line, text="", text_score=0.0)  # A user's own model has named its script.
        elif evidence.kinds[Kind.OTHER_SCRIPT] >= OTHER_SCRIPT:
            return replace(line, script=self._allowed(Script.OTHER, line), text="", text_score=0.0)
        else:
            best = best or evidence.best  # A caller with a glossary may know better.
            text = weigh(best, opinion) if opinion else best
        text = text if text.score >= min(RUBBISH, RUBBISH_EACH ** len(plain(text.text))) else NOTHING
        script = self._allowed(script_of_text(text.text), line)
        return replace(line, script=script, text=text.text, text_score=round(text.score, 3))

    def _allowed(self, script: Script | None, line: Line) -> Script:
        return script if script and (self._scripts is None or script in self._scripts) else line.script

    def _start(self, line: Line, frame: np.ndarray, first: Sight, ratings: np.ndarray) -> Job:
        """The first view is evidence only if it showed the line upright."""
        turn = Kind(int(ratings.argmax()))
        is_legible = turn == Kind.ROW or first.view.kinds.argmax() == Kind.OTHER_SCRIPT
        evidence = Evidence(turned(line, turn), self.recogniser, (first,) if is_legible else ())
        return Job(line, frame, first, ratings, turn, evidence)

    def _retake(self, pixels: np.ndarray, jobs: dict[int, Job], retake: Retake, until: float) -> None:
        shots = {k: job.shot(retake) for k, job in jobs.items() if job.evidence.best.score < retake.below}
        for k, sight in self._look(pixels, shots, until).items():
            jobs[k].evidence = replace(jobs[k].evidence, sights=(*jobs[k].evidence.sights, sight))

    def _try_rival_turns(self, pixels: np.ndarray, jobs: dict[int, Job], until: float) -> None:
        turns = {k: turn for k, job in jobs.items() if (turn := job.rival_turn) is not None}
        shots = {k: jobs[k].shot(RETAKES[0], turn) for k, turn in turns.items()}
        for k, sight in self._look(pixels, shots, until).items():
            job = jobs[k]
            rival = Evidence(turned(job.line, turns[k]), self.recogniser, (sight,))
            if rival.best.score > job.evidence.best.score + TURNING_GAIN:
                job.turn, job.evidence = turns[k], rival

    def _look(
        self, pixels: np.ndarray, shots: dict[int, Shot], until: float, least: int = 0
    ) -> dict[int, Sight]:
        """In batches, the shots for which there is time, and in any case one no wider than `least`."""
        sights: dict[int, Sight] = {}
        waiting = list(shots)[::-1]
        while waiting:
            batch: list[int] = []
            width = FIXED_COST
            while waiting and width < BATCH_WIDTH:
                k = waiting.pop()
                more = shots[k].width + FIXED_COST
                if self._pace.affords(width + more, until) or (more <= least and not (batch or sights)):
                    batch.append(k)
                    width += more
            if batch:
                started = time.perf_counter()
                views = self.recogniser.look([shots[k].strip(pixels) for k in batch])
                sights |= {k: Sight.of(view, self.recogniser) for k, view in zip(batch, views, strict=True)}
                self._pace.learn(width, started)
        return sights

    def _is_handed_over(self, evidence: Evidence) -> bool:
        script = evidence.line.script
        if script in READ_SCRIPTS:
            script = script_of_text(evidence.best.text) or script
        return script in self._handed_over

    def _wants_opinion(self, evidence: Evidence) -> bool:
        if not (self._second and evidence.sights):
            return False
        is_unsure = evidence.best.score < SECOND_OPINION and evidence.kinds[Kind.OTHER_SCRIPT] < OTHER_SCRIPT
        return self._is_handed_over(evidence) or (
            is_unsure and self._second.covers(evidence.best.text, evidence.line.script)
        )

    def _ask(self, pixels: np.ndarray, shot: Shot, evidence: Evidence, until: float) -> Evidence:
        assert self._second
        if not self._second_pace.affords(shot.width + FIXED_COST, until):
            return replace(evidence, sights=()) if self._is_handed_over(evidence) else evidence
        started = time.perf_counter()
        opinion = self._second.read(shot.crop(pixels, self._second.height))
        self._second_pace.learn(shot.width + FIXED_COST, started)
        return replace(evidence, opinion=opinion)
