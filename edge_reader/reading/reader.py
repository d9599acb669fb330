"""Reads a picture's lines: a first view of each, the way up, and further views of those that need them."""

from __future__ import annotations

import math
import reprlib
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..errors import SettingsError
from ..images import Picture
from ..options import Options
from ..result import Line, as_quad
from ..scripts import Script, script_of_text
from . import strips
from .evidence import NOTHING, Evidence, Sight, Text, plain
from .framing import Retake, Shot, along_length, choose_turns, turned
from .ppocr import SecondReader
from .recogniser import BATCH_WIDTH, BUNDLED, Recogniser, holds_recogniser
from .strips import Kind

RUBBISH = 0.04
"""A text less likely than this to be right is not given."""
OTHER_SCRIPT = 0.6
"""A line at least this likely to be in a script that we do not read has no text."""
SECOND_OPINION = 0.9
"""A text less likely than this goes to the second reader, if there is one."""
FIXED_COST = 48
"""Pixels of width that take as long as starting a batch does, or a strip."""
LEAST_WIDTH = 400
"""One line up to this wide is read however late it is."""
SECOND_READER_COST = 25
"""Times our own, for a strip of the same width, until it has been timed."""
FARTHEST = 1e6
COLUMN_SHAPE = 1.6
READ_SCRIPTS = {Script.LATIN, Script.DIGIT, Script.HANGUL, Script.HAN, Script.KANA, Script.OTHER}


RETAKES = (Retake(0.95, margin=0.11), Retake(0.75, margin=0.17, stretch=1.25))


class Pace:
    """Seconds for each pixel of a strip's width, as this device has lately taken."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    def affords(self, width: int, until: float) -> bool:
        return time.perf_counter() + width * self.seconds <= until

    def learn(self, width: int, started: float) -> None:
        # One hiccup is not believed, or nothing more would be read and the pace never learnt again.
        self.seconds += 0.3 * (
            min((time.perf_counter() - started) / width, 1.5 * self.seconds) - self.seconds
        )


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
        turns = choose_turns([lines[k] for k in first], [sight.view for sight in first.values()], members)
        evidence = [Evidence(line, self.recogniser) for line in lines]
        for k, turn in zip(first, turns, strict=True):
            is_legible = turn == Kind.ROW or first[k].view.kinds.argmax() == Kind.OTHER_SCRIPT
            evidence[k] = Evidence(turned(lines[k], turn), self.recogniser, (first[k],) if is_legible else ())

        for retake in RETAKES:
            shots = {
                k: Shot.again(frames[k], first[k].view, turn, retake)
                for k, turn in zip(first, turns, strict=True)
                if evidence[k].best.score < retake.below
            }
            for k, sight in self._look(picture.pixels, shots, until).items():
                evidence[k] = replace(evidence[k], sights=(*evidence[k].sights, sight))

        for k, turn in zip(first, turns, strict=True):
            if self._wants_opinion(evidence[k]):
                shot = Shot.again(frames[k], first[k].view, turn, RETAKES[0])
                evidence[k] = self._ask(picture.pixels, shot, evidence[k], until)
        return evidence

    def has_time_for(self, line: Line, until: float) -> bool:
        """Whether a first view of the line would be done by then. `observe` reads one line however late."""
        width = strips.width_of(strips.with_margins(along_length(line)))
        return self._pace.affords(width + 2 * FIXED_COST, until)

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
        text = text if text.score >= RUBBISH else NOTHING
        script = self._allowed(script_of_text(text.text), line)
        return replace(line, script=script, text=text.text, text_score=round(text.score, 3))

    def _allowed(self, script: Script | None, line: Line) -> Script:
        return script if script and (self._scripts is None or script in self._scripts) else line.script

    def _look(
        self, pixels: np.ndarray, shots: dict[int, Shot], until: float, least: int = 0
    ) -> dict[int, Sight]:
        """In batches, the shots for which there is time, and in any case one no wider than `least`."""
        sights: dict[int, Sight] = {}
        waiting = list(shots)[::-1]
        while waiting:
            batch, width = [], FIXED_COST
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
        own = evidence.line.script
        return (
            own if own not in READ_SCRIPTS else script_of_text(evidence.best.text) or own
        ) in self._handed_over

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


def given_line(quad: ArrayLike) -> Line:
    """A line that a caller has found. One that is much taller than wide is first taken for a column."""
    try:
        corners = np.array(quad, np.float64).reshape(4, 2)
    except (TypeError, ValueError):
        raise SettingsError(f"a quad must be four (x, y) corners, not {reprlib.repr(quad)}") from None
    if not (np.abs(corners) < FARTHEST).all():
        raise SettingsError(f"a quad's corners must be numbers of pixels below {FARTHEST:.0f}")
    width, height = strips.size_of(corners)
    if cv2.contourArea(corners.astype(np.float32), oriented=True) < 0:
        corners = corners[[0, 3, 2, 1]]  # Anticlockwise corners would give a mirror image.
        width, height = height, width
    return Line(as_quad(corners), Script.OTHER, 1.0, vertical=height > COLUMN_SHAPE * width)


def whole_picture(picture: Picture) -> Line:
    return given_line(strips.SQUARE * (picture.width, picture.height))


def weigh(own: Text, opinion: Text) -> Text:
    """Two readers that agree are seldom both wrong. Where they differ, each casts doubt on the other."""
    if plain(own.text) == plain(opinion.text):
        return Text(own.text, 1 - (1 - own.score) * (1 - opinion.score / 2) ** 2)
    surer, other = (opinion, own) if opinion.score > own.score**2 else (own, opinion)
    return Text(surer.text, surer.score * (1 - other.score / 2))
