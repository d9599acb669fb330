"""One line, followed from frame to frame."""

from __future__ import annotations

import math
import time
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Generic, TypeVar

import numpy as np

from ...images import Picture
from ...reading.evidence import plain
from ...result import Line, as_quad
from .geometry import NO_MOTION, TURNS, moved, nearest_turn, shift, sides
from .motion import View
from .stack import HEIGHT, MARGIN, Fit, Stack
from .transcript import SURE, Transcript

STEADY_GAIN = 0.15  # the share of the way to a new detection that an outline goes
MEMORY = 0.97  # of a vote, for each later frame
LOYALTY = 2.0  # how many times the votes a settled choice needs to be overturned
SETTLING_VOTES = 4
CERTAIN_MATCH = 0.9  # correlation, at which no other place is tried
GROWTH, SHARPER = 1.03, 1.15  # a smaller gain in size or in sharpness is no reason to wait for more
FULL_STACK, TOP_UP_S = 4, 0.25  # frames, after which a line that reads surely is added to only this often

# In line heights.
SLACK = 0.45
"""A detection with an end further than this from the outline's frames the line in another way."""
CLEARANCE = np.array([1.2, 0.1])
"""From the frame's edge, at the ends and the sides. A space and half a letter may lie unseen at an end."""

Choice = TypeVar("Choice", bound=Hashable)


class State(Enum):
    CANDIDATE = auto()
    """Found, but not yet believed, or in the place of a track that has a number."""
    SHOWN = auto()
    HIDDEN = auto()
    """Not to be seen just now. It keeps its number and its text."""
    ENDED = auto()


class Match(Enum):
    """How the pixels last compared with the track's stack."""

    SAME = auto()
    ALTERED = auto()
    """The line is there, but some of it looks different."""
    GONE = auto()


class Vote(Generic[Choice]):
    """A majority over the recent past that does not flicker between two close choices."""

    def __init__(self, first: Choice) -> None:
        self.winner = first
        self._weights: defaultdict[Choice, float] = defaultdict(float)
        self._count = 0

    def add(self, choice: Choice, weight: float) -> None:
        for each in self._weights:
            self._weights[each] *= MEMORY
        self._weights[choice] += weight
        self._count += 1
        loyalty = LOYALTY if self._count > SETTLING_VOTES else 1
        if self._weights[choice] > loyalty * self._weights[self.winner]:
            self.winner = choice


@dataclass(frozen=True, slots=True)
class Reported:
    """What a track's sighting said."""

    text: str
    score: float
    crispness: float

    @property
    def letters(self) -> str:
        return plain(self.text)

    @classmethod
    def joined(cls, parts: Sequence[Reported]) -> Reported:
        text = " ".join(part.text for part in parts)
        return cls(text, min(part.score for part in parts), min(part.crispness for part in parts))


class Framing:
    """Where a line is and how it looks. Pixels move the stack's pose, and detections the outline on it."""

    def __init__(self, line: Line, clock: float, size: tuple[int, int]) -> None:
        quad = np.array(line.quad)
        width, height = sides(quad)
        first = int(line.vertical or height > 2 * width)
        self.stack = Stack(quad[TURNS[first]])
        self.outline = moved(quad[TURNS[first]], np.linalg.inv(self.stack.pose))
        """On the stack's canvas."""
        self.drift = NO_MOTION
        """The camera's motion since the pixels last showed the line."""
        self.match = Match.SAME
        self.fit: Fit | None = None
        self.layout = Vote((-first % 4, line.vertical))
        """The corner of the outline that is the text's top-left, and whether the line is a column."""
        self.characters: np.ndarray | None = None
        self.detections = 0
        self.began_at = self.same_at = self.added_at = self.improved_at = clock
        self._first_overhang = self._overhang(size)
        self.began_whole = self._first_overhang < 0
        self.whole_quad = self.quad
        """Where the line last was, or was first, clear of the frame's edge."""
        self._best_scale, self._best_sharpness = self.stack.scale, 0.0

    @property
    def pose(self) -> np.ndarray:
        return self.drift @ self.stack.pose

    @property
    def quad(self) -> np.ndarray:
        return moved(self.outline, self.pose)

    def is_clear_of(self, size: tuple[int, int], clearance: np.ndarray = CLEARANCE) -> bool:
        return self._overhang(size, clearance) < 0

    def has_come_in(self, size: tuple[int, int]) -> bool:
        """Whether the frame's edge may have cut the line, and now leaves more room for it."""
        return not self.began_whole and self._overhang(size) < self._first_overhang - HEIGHT / 4

    def _overhang(self, size: tuple[int, int], clearance: np.ndarray = CLEARANCE) -> float:
        """How far the line and its clearance stick out of the frame, in pixels of the canvas."""
        outwards = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * clearance * HEIGHT
        corners = moved(self.outline + outwards, self.pose)
        return float(max(-corners.min(), (corners - size).max())) / self.stack.scale

    def follow(self, view: View) -> bool:
        """Look where the line was, and then where the camera's motion would take it. Say if it stayed."""
        stack = self.stack
        if not stack.frames:
            stack.pose, self.drift = self.pose, NO_MOTION
            return False
        way = np.abs(self.quad - moved(self.outline, stack.pose)).max() / stack.scale
        stayed = stack.fit(view, stack.pose) if way > HEIGHT / 8 or self.drift is NO_MOTION else None
        if self.drift is NO_MOTION or (stayed and stayed.correlation > CERTAIN_MATCH):
            fit = stayed
        else:
            fits = filter(None, (stayed, stack.fit(view, self.pose)))
            fit = max(fits, key=lambda each: each.correlation, default=None)
        self._settle_on(fit)
        return fit is not None and fit is stayed

    def find_at(self, view: View, quad: np.ndarray) -> bool:
        """Try a detection's place, for a line that moves by itself."""
        fit = self.stack.fit(view, shift(*(quad.mean(0) - self.quad.mean(0))) @ self.pose)
        if found := bool(fit and fit.correlation > CERTAIN_MATCH and self.stack.agrees_with(fit)):
            self._settle_on(fit)
        return found

    def _settle_on(self, fit: Fit | None) -> None:
        self.fit = fit
        self.match = Match.GONE if not fit else Match.SAME if self.stack.agrees_with(fit) else Match.ALTERED
        if fit:
            self.stack.pose, self.drift = fit.pose, NO_MOTION

    def absorb(self, view: View, clock: float, is_known: bool) -> None:
        """Add a frame that shows the same text."""
        stack, fit, self.same_at = self.stack, self.fit, clock
        if not stack.frames:
            stack.begin(view)
            self._best_sharpness = stack.sharpness
        elif fit:
            stack.expect(fit)
            rests = is_known and stack.frames >= FULL_STACK and clock - self.added_at < TOP_UP_S
            if fit.is_complete and not (rests and fit.sharpness < SHARPER * stack.sharpness):
                stack.add(view, fit)
                self.added_at = clock
        if stack.scale > GROWTH * self._best_scale or stack.sharpness > SHARPER * self._best_sharpness:
            self._best_scale = max(self._best_scale, stack.scale)
            self._best_sharpness, self.improved_at = max(self._best_sharpness, stack.sharpness), clock
        if not self.began_whole or self.is_clear_of(view.size, np.zeros(2)):
            self.whole_quad = self.quad

    def place(self, line: Line) -> tuple[np.ndarray, int]:
        """A detection on the canvas, in the outline's corner order, and the corner that was its first."""
        quad = moved(np.array(line.quad), np.linalg.inv(self.pose))
        turn = nearest_turn(quad, self.outline)
        return quad[TURNS[turn]], -turn % 4

    def frames_alike(self, quad: np.ndarray) -> bool:
        """Whether a quad on the canvas holds the same characters as the outline, with room around them."""
        ends = np.abs((quad - self.outline)[[0, 1], 0] + (quad - self.outline)[[3, 2], 0]) / 2
        beyond = np.maximum(-quad.min(0), quad.max(0) - self.stack.size) + MARGIN / 4
        return bool(ends.max() < SLACK * HEIGHT and beyond.max() < 0)

    def observe(self, line: Line, was_followed: bool, votes: bool) -> None:
        quad, turn = self.place(line)
        self.detections += 1
        if was_followed:
            self.outline = self.outline + max(STEADY_GAIN, 1 / self.detections) * (quad - self.outline)
        else:
            self.drift = shift(*(np.mean(line.quad, axis=0) - self.quad.mean(0)) / 2) @ self.drift
        if votes:
            self.layout.add((turn, line.vertical), line.score)
        if line.characters is not None:
            self.characters = moved(np.reshape(line.characters, (-1, 4, 2)), np.linalg.inv(self.pose))

    def upright(self, sharpening: float) -> tuple[Picture, np.ndarray]:
        """The stack with its text upright, and the line's corners on it from the text's top-left."""
        turn = self.layout.winner[0]
        pixels, outline = self.stack.picture(sharpening), self.outline
        for _ in range(turn):
            pixels, outline = (
                np.rot90(pixels),
                np.column_stack([outline[:, 1], pixels.shape[1] - outline[:, 0]]),
            )
        return Picture(np.ascontiguousarray(pixels), *pixels.shape[1::-1]), outline[TURNS[turn]]


class Track:
    def __init__(self, line: Line, clock: float, size: tuple[int, int]) -> None:
        self.state = State.CANDIDATE
        self.number: int | None = None
        """Given when the line is first shown, so that a flicker uses none up."""
        self.framing = Framing(line, clock, size)
        self.transcript = Transcript()
        self.first_seen = time.time()
        self.began_at = self.seen_at = clock
        self.followed_at = -math.inf
        self.hits = 0
        """Frames in which it was detected or shown."""
        self.misses = 0
        """Detections running that have not found it."""
        self.doubts = 0
        """Detections running at which its pixels were not as they should be."""
        self.has_lost_its_place = False
        """The scene was cut since it was seen, so what stands there now did not replace it."""
        self.previous_text: str | None = None
        self.row_texts: tuple[str, ...] = ()
        self.explained: Line | None = None
        """As it was last shown, with the language that its sign suggested."""
        self.reported: Reported | None = None
        self.score = line.score
        self._script = Vote(line.script)

    @property
    def quad(self) -> np.ndarray:
        return self.framing.quad

    @property
    def match(self) -> Match:
        return self.framing.match

    @property
    def text(self) -> str | None:
        return self.transcript.line and self.transcript.line.text

    def line(self, quad: np.ndarray | None = None) -> Line:
        """As the votes and the readings stand, at its present place or at `quad`."""
        framing, read = self.framing, self.transcript.line
        turn, vertical = framing.layout.winner
        boxes = None if quad is not None else framing.characters
        return Line(
            as_quad((self.quad if quad is None else quad)[TURNS[turn]]),
            read.script if read and (read.text or read.script == "other") else self._script.winner,
            round(self.score, 3),
            vertical=vertical,
            text=read and read.text,
            text_score=read and read.text_score,
            track=self.number,
            characters=None if boxes is None else tuple(map(as_quad, moved(boxes, framing.pose))),
            previous_text=self.previous_text,
            row_texts=self.row_texts,
        )

    def upright(self, sharpening: float = 0) -> tuple[Picture, Line]:
        picture, quad = self.framing.upright(sharpening)
        return picture, replace(self.line(), quad=as_quad(quad), characters=None)

    def absorb(self, view: View, clock: float) -> None:
        self.framing.absorb(view, clock, self.transcript.score >= SURE or self.reported is not None)

    def observe(self, line: Line, clock: float) -> None:
        self.hits, self.misses, self.seen_at = self.hits + 1, 0, clock
        self.score += 0.3 * (line.score - self.score)
        self._script.add(line.script, line.score)
        # Once there is text, the reader knows the way up better than the detector does.
        self.framing.observe(line, self.followed_at == clock, votes=not self.transcript.letters)

    def start_again(self, line: Line, clock: float, size: tuple[int, int]) -> None:
        """For a candidate whose pixels have not held still."""
        self.framing, self.transcript, self.followed_at = Framing(line, clock, size), Transcript(), clock

    def take_over(self, other: Track) -> None:
        """Go on as a candidate that has turned out to be this line."""
        if self.transcript.letters and other.transcript.letters == self.transcript.letters:
            other.transcript.changed_at = self.transcript.changed_at
        self.framing, self.transcript, self.followed_at = other.framing, other.transcript, other.followed_at
        self.hits, self.misses, self.doubts, self.seen_at = self.hits + 1, 0, 0, other.seen_at
        self.has_lost_its_place = False
