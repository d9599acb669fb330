"""Reads a picture's lines: a first view of each, the way up, and further views of those that need them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..deadline import NEVER, Deadline, Pace
from ..errors import SettingsError
from ..images import Picture
from ..options import Options
from ..result import DOUBTFUL, Line
from ..scripts import Script, script_of_text
from . import strips
from .evidence import NOTHING, READ_SCRIPTS, Evidence, Sight, Text, plain
from .flicker import without_stripes
from .framing import FIXED_COST, TURNS, Retake, Shot, first_frame, rate_turns, turned
from .opinion import SecondOpinion
from .recogniser import BUNDLED, Recogniser, holds_recogniser
from .strips import Kind

RUBBISH, RUBBISH_EACH = 0.08, 0.6
"""A text is not given if it is less likely than this to be right, both as a whole and for each character.
Nor is a doubtful one, where the strip looks like no text at all."""
SUSPECT_TRUST = 0.45
"""The factor for the score of a text that may be in a script that we do not read. All end up doubtful."""
BATCH_WIDTH = 2048
"""Pixels of strips that are read between two looks at the clock."""
LEAST_WIDTH = 400
"""One line up to this wide is read however late it is."""
BESIDES_THE_NETWORK = 2
"""A view takes this many times as long as the network does, until views have been timed."""
CONCLUDING = 24
"""Pixels of a strip's width that take as long as choosing a line's text and explaining it."""
RETAKES = (
    Retake(letters_below=0.75, squares_below=0.95, least_height=30, margin=0.08),
    Retake(letters_below=0, squares_below=0.85, least_height=40, margin=0.17, stretch=1.25),
    Retake(letters_below=0, squares_below=0.6, least_height=40, margin=0.02, stretch=1.15),
)
"""Square characters gain most from further views, since many differ from another by one short stroke."""
RIVAL_REACH = 4.0
"""Nats by which another turn may be rated lower, and still be tried."""
TURNING_GAIN = 0.3
"""The line is turned that way if its text is then this much likelier to be right."""
EVENING_GAIN = 0.1
"""A view without stripes replaces the others if its text is this much likelier to be right."""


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
    _shots: dict[tuple[Retake, Kind], Shot] = field(default_factory=dict)

    def shot(self, retake: Retake, turn: Kind | None = None) -> Shot:
        key = retake, self.turn if turn is None else turn
        if key not in self._shots:
            self._shots[key] = Shot.again(self.frame, self.first.view, key[1], retake, self.first.texts[0])
        return self._shots[key]

    def needs(self, retake: Retake) -> bool:
        if not self.evidence.sights:
            return True
        return retake.is_wanted(*self.evidence.best) and strips.size_of(self.frame)[1] >= retake.least_height

    @property
    def rival_turn(self) -> Kind | None:
        """The next likeliest turn, if the line reads badly and that turn is worth a view."""
        rival = Kind(np.argsort(self.ratings)[-2])
        is_close = self.ratings[rival] > self.ratings[self.turn] - RIVAL_REACH
        return rival if is_close and self.evidence.best.score < DOUBTFUL else None

    @property
    def may_be_striped(self) -> bool:
        """Whether it is a row, in a script that we read, whose text could gain from losing stripes."""
        return not (self.turn % 2 or self.evidence.is_foreign) and self.evidence.best.score < 1 - EVENING_GAIN


class Reader:
    """Turns found lines into text. It may be shared between threads."""

    def __init__(self, options: Options | None = None) -> None:
        options = options or Options()
        if options.reader is None and options.reader_scripts is not None:
            raise SettingsError("--reader-scripts says what --reader is for, but no --reader was given")
        folder = options.model if options.model and holds_recogniser(options.model) else BUNDLED
        self.recogniser = Recogniser(folder)
        self._second = SecondOpinion(options.reader, options.reader_scripts) if options.reader else None
        self._scripts = options.scripts
        sample = np.tile(np.repeat(np.array([60, 200], np.uint8), 3), (self.recogniser.height, 32))
        sample = strips.normalise(sample, self.recogniser.channels)
        self.pace = Pace.of(lambda: self.recogniser.look([sample]), sample.shape[1] // BESIDES_THE_NETWORK)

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
        if not lines:
            return []
        scale = np.array(picture.pixels.shape[1::-1]) / (picture.width, picture.height)
        frames = [first_frame(line, scale, are_given) for line in lines]
        order = sorted(range(len(lines)), key=lambda k: -strips.size_of(frames[k])[1])
        first = self._look_first(picture.pixels, {k: Shot(frames[k]) for k in order}, deadline)
        deadline = deadline.keeping(seconds=len(first) * CONCLUDING * self.pace.seconds)

        place = {k: n for n, k in enumerate(first)}
        members = ([place[k] for k in sign if k in place] for sign in signs)
        views = [sight.view for sight in first.values()]
        ratings = rate_turns([lines[k] for k in first], views, members, known)
        jobs = {k: self._start(lines[k], frames[k], first[k], ratings[n]) for k, n in place.items()}

        # A turned line has no text until it is cut again, so it goes before those that are merely unsure.
        unseen = {k: job for k, job in jobs.items() if not job.evidence.sights}
        is_all_unread = len(unseen) == len(jobs)
        self._retake(picture.pixels, unseen, RETAKES[0], deadline, LEAST_WIDTH * is_all_unread)
        self._retake(picture.pixels, {k: jobs[k] for k in jobs if k not in unseen}, RETAKES[0], deadline)
        for retake in RETAKES[1:]:
            self._retake(picture.pixels, jobs, retake, deadline)
        self._try_rival_turns(picture.pixels, jobs, deadline)
        self._try_without_stripes(picture.pixels, jobs, deadline)
        for job in jobs.values():
            if self._second and self._second.is_wanted(job.evidence):
                job.evidence = self._second.ask(picture.pixels, job.shot(RETAKES[0]), job.evidence, deadline)
        return [
            jobs[k].evidence if k in jobs else Evidence(line, self.recogniser) for k, line in enumerate(lines)
        ]

    def has_time(self, deadline: Deadline) -> bool:
        """Whether `observe` could begin now, and yet end by the deadline."""
        return self._affords(2 * LEAST_WIDTH, deadline)

    def seconds_for(self, line: Line) -> float:
        """What one view of the line is expected to take."""
        width = strips.width_of(first_frame(line))
        return self.pace.seconds * (width + 2 * FIXED_COST)

    def conclude(self, evidence: Evidence, best: Text | None = None) -> Line:
        """The line with its text, and that text's script. One that was not read stays as it was."""
        line = evidence.line
        if not evidence.sights:
            return line
        # A caller with a glossary may know better than the evidence alone.
        text = NOTHING if evidence.is_foreign else best or evidence.best
        if self._second and evidence.opinion:
            text = self._second.settle(evidence, text, evidence.opinion)
        least = min(RUBBISH, RUBBISH_EACH ** len(plain(text.text)))
        if text.score < (DOUBTFUL if evidence.kinds.argmax() == Kind.NOT_TEXT else least):
            text = NOTHING
        # A clean "Expo" can be suspect too, so the text stays. Cyrillic from a second reader is not doubted.
        if evidence.is_suspect and script_of_text(text.text) in READ_SCRIPTS:
            text = Text(text.text, SUSPECT_TRUST * text.score)
        is_nameless = evidence.is_foreign and line.script in READ_SCRIPTS
        script = script_of_text(text.text) or (Script.OTHER if is_nameless else line.script)
        if self._scripts is not None and script not in self._scripts:
            script = line.script
        return replace(line, script=script, text=text.text, text_score=round(text.score, 3))

    def _start(self, line: Line, frame: np.ndarray, first: Sight, ratings: np.ndarray) -> Job:
        """The first view is evidence only if it showed the line upright."""
        turn = Kind(int(ratings.argmax()))
        is_legible = turn == Kind.ROW or first.view.kinds.argmax() == Kind.OTHER_SCRIPT
        evidence = Evidence(turned(line, turn), self.recogniser, (first,) if is_legible else ())
        return Job(line, frame, first, ratings, turn, evidence)

    def _retake(
        self, pixels: np.ndarray, jobs: dict[int, Job], retake: Retake, deadline: Deadline, least: int = 0
    ) -> None:
        if not (least or self._affords(2 * FIXED_COST, deadline)):
            return
        shots = {k: job.shot(retake) for k, job in jobs.items() if job.needs(retake)}
        for k, sight in self._look(pixels, shots, deadline, least).items():
            jobs[k].evidence = replace(jobs[k].evidence, sights=(*jobs[k].evidence.sights, sight))

    def _try_rival_turns(self, pixels: np.ndarray, jobs: dict[int, Job], deadline: Deadline) -> None:
        if not self._affords(2 * FIXED_COST, deadline):
            return
        turns = {k: turn for k, job in jobs.items() if (turn := job.rival_turn) is not None}
        shots = {k: jobs[k].shot(RETAKES[0], turn) for k, turn in turns.items()}
        for k, sight in self._look(pixels, shots, deadline).items():
            job = jobs[k]
            rival = Evidence(turned(job.line, turns[k]), self.recogniser, (sight,))
            if rival.best.score > job.evidence.best.score + TURNING_GAIN:
                job.turn, job.evidence = turns[k], rival

    def _try_without_stripes(self, pixels: np.ndarray, jobs: dict[int, Job], deadline: Deadline) -> None:
        if not self._affords(2 * FIXED_COST, deadline):
            return
        for k, job in jobs.items():
            if not job.may_be_striped:
                continue
            shot = job.shot(RETAKES[0])
            # Evening the rows takes about as long as a view does.
            if not self._affords(2 * (shot.width + 2 * FIXED_COST), deadline):
                continue
            if not (even := without_stripes(pixels, shot.frame)):
                continue
            for sight in self._look(even[0], {k: replace(shot, frame=even[1])}, deadline).values():
                rival = replace(job.evidence, sights=(sight,))
                if rival.best.score > job.evidence.best.score + EVENING_GAIN:
                    job.evidence = rival

    def _look_first(self, pixels: np.ndarray, shots: dict[int, Shot], deadline: Deadline) -> dict[int, Sight]:
        """A line that proves to be turned needs another view, so time is kept for that as the batches go."""
        sights: dict[int, Sight] = {}
        waiting = deque(shots)
        while waiting:
            # Half of the time at most, in case all of them are turned.
            halfway = deadline.part(0.5)
            batch = [waiting.popleft()]
            width = shots[batch[0]].width + FIXED_COST
            while waiting and self._affords(width := width + shots[waiting[0]].width + FIXED_COST, halfway):
                batch.append(waiting.popleft())
            seen = self._look(pixels, {k: shots[k] for k in batch}, deadline, 0 if sights else LEAST_WIDTH)
            for k, sight in seen.items():
                is_turned = sight.view.kinds[:TURNS].argmax() != Kind.ROW
                kept = CONCLUDING + is_turned * (shots[k].width + 2 * FIXED_COST)
                deadline = deadline.keeping(seconds=self.pace.seconds * kept)
            sights |= seen
        return sights

    def _look(
        self, pixels: np.ndarray, shots: dict[int, Shot], deadline: Deadline, least: int = 0
    ) -> dict[int, Sight]:
        """In batches, the shots for which there is time, and in any case one no wider than `least`."""
        sights: dict[int, Sight] = {}
        waiting = deque(shots)
        while waiting:
            batch: list[int] = []
            width = FIXED_COST
            while waiting and width < BATCH_WIDTH:
                k = waiting.popleft()
                more = shots[k].width + FIXED_COST
                if self._affords(width + more, deadline) or (more <= least and not (batch or sights)):
                    batch.append(k)
                    width += more
            if batch:
                with self.pace.timing(deadline, width):
                    views = self.recogniser.look([shots[k].strip(pixels, self.recogniser) for k in batch])
                    sights |= {k: Sight.of(v, self.recogniser) for k, v in zip(batch, views, strict=True)}
        return sights

    def _affords(self, width: int, deadline: Deadline) -> bool:
        return deadline.allows(width * self.pace.seconds)
