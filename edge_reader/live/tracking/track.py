"""One line, followed from frame to frame."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from ...images import Picture
from ...reading.crops import straighten
from ...result import Line, as_quad
from ...text import letters
from .anchor import Anchor, Match
from .geometry import TURNS, moved
from .motion import View
from .transcript import SURE, Transcript
from .vote import Vote


class State(Enum):
    CANDIDATE = auto()
    """Found, but not yet believed, or in the place of a track that has a number."""
    SHOWN = auto()
    HIDDEN = auto()
    """Not to be seen just now. It keeps its number and its text."""
    ENDED = auto()


@dataclass(frozen=True, slots=True)
class Reported:
    """What a track's sighting said."""

    text: str
    score: float
    crispness: float

    @property
    def letters(self) -> str:
        return letters(self.text)

    @classmethod
    def joined(cls, parts: Sequence[Reported]) -> Reported:
        text = " ".join(part.text for part in parts)
        return cls(text, min(part.score for part in parts), min(part.crispness for part in parts))


class Track:
    def __init__(self, line: Line, clock: float, size: tuple[int, int]) -> None:
        self.state = State.CANDIDATE
        self.number: int | None = None
        """Given when the line is first shown, so that a flicker uses none up."""
        self.anchor = Anchor(line, clock, size)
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
        return self.anchor.quad

    @property
    def match(self) -> Match:
        return self.anchor.match

    @property
    def text(self) -> str | None:
        return self.transcript.line.text if self.transcript.line else None

    def line(self, quad: np.ndarray | None = None) -> Line:
        """As the votes and the readings stand, at its present place or at `quad`."""
        anchor, read = self.anchor, self.transcript.line
        turn, vertical = anchor.layout.winner
        boxes = None if quad is not None else anchor.characters
        return Line(
            as_quad((self.quad if quad is None else quad)[TURNS[turn]]),
            self.transcript.script or self._script.winner,
            round(self.score, 3),
            vertical=vertical,
            text=self.text,
            text_score=read.text_score if read else None,
            track=self.number,
            characters=None if boxes is None else tuple(map(as_quad, moved(boxes, anchor.pose))),
            previous_text=self.previous_text,
            row_texts=self.row_texts,
        )

    def upright(self, sharpening: float) -> tuple[Picture, Line]:
        picture, quad = self.anchor.upright(sharpening)
        return picture, replace(self.line(), quad=as_quad(quad), characters=None)

    def crop(self) -> np.ndarray:
        picture, quad = self.anchor.portrait()
        return straighten(picture, replace(self.line(), quad=as_quad(quad)))

    def absorb(self, view: View, clock: float) -> None:
        self.anchor.absorb(view, clock, self.transcript.score >= SURE or self.reported is not None)

    def observe(self, line: Line, clock: float) -> None:
        self.hits, self.misses, self.seen_at = self.hits + 1, 0, clock
        self.score += 0.3 * (line.score - self.score)
        self._script.add(line.script, line.score)
        # Once there is text, the reader knows the way up better than the detector does.
        self.anchor.observe(line, self.followed_at == clock, votes=not self.transcript.letters)

    def start_again(self, line: Line, clock: float, size: tuple[int, int]) -> None:
        """For a candidate whose pixels have not held still."""
        self.anchor, self.transcript, self.followed_at = Anchor(line, clock, size), Transcript(), clock

    def take_over(self, other: Track) -> None:
        """Go on as a candidate that has turned out to be this line."""
        if self.transcript.letters and other.transcript.letters == self.transcript.letters:
            other.transcript.changed_at = self.transcript.changed_at
        self.anchor, self.transcript, self.followed_at = other.anchor, other.transcript, other.followed_at
        self.hits, self.misses, self.doubts, self.seen_at = self.hits + 1, 0, 0, other.seen_at
        self.has_lost_its_place = False
