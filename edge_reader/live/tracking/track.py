"""One line, followed from frame to frame, and the states that it goes through."""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ...images import Picture
from ...images.crops import straighten
from ...reading import Evidence
from ...result import DOUBTFUL, Line, as_quad
from .anchor import BETTER, Anchor, Match
from .geometry import TURNS, moved, nearest_turn, thickness
from .motion import Scene
from .transcript import SURE_TEXT, Conclude, Transcript, steady_key
from .vote import Vote

SURE_LINE = 0.9  # the detector's score from which a line is shown at its first detection
CONFIRMING_HITS = 3  # frames, from which any other is believed to have come, or to have gone
BRIDGED_MISSES = 8  # detections that may miss a line whose pixels stay, if its text is doubtful
REMEMBERED_S = 3.0  # for which a hidden line keeps its number


class State(Enum):
    CANDIDATE = auto()
    """Found, but not yet believed, or in the place of another track. It has no number."""
    SHOWN = auto()
    HIDDEN = auto()
    """Not to be seen just now. It keeps its number and its text."""
    ADRIFT = auto()
    """Hidden by a cut of the scene, so what stands in its place now did not replace it."""
    ENDED = auto()
    DROPPED = auto()
    """Ended with no sighting due: it was never shown, or its line goes on in another track."""


class Cue(Enum):
    """What can happen to a track."""

    SEEN = auto()
    LOST = auto()
    CUT = auto()
    MERGED = auto()
    OVER = auto()
    """It was replaced or forgotten, or the video has ended."""


_ENDINGS = {Cue.MERGED: State.DROPPED, Cue.OVER: State.ENDED}
TRANSITIONS: dict[State, dict[Cue, State]] = {
    State.CANDIDATE: dict.fromkeys(Cue, State.DROPPED) | {Cue.SEEN: State.SHOWN},
    State.SHOWN: {Cue.LOST: State.HIDDEN, Cue.CUT: State.ADRIFT, **_ENDINGS},
    State.HIDDEN: {Cue.SEEN: State.SHOWN, Cue.CUT: State.ADRIFT, **_ENDINGS},
    State.ADRIFT: {Cue.SEEN: State.SHOWN, **_ENDINGS},
    State.ENDED: {},
    State.DROPPED: {},
}
"""The state to which each cue leads. One that is not listed changes nothing."""


class Reported(NamedTuple):
    """What a track's sighting said."""

    text: str
    score: float
    crispness: float

    @property
    def key(self) -> str:
        return steady_key(self.text)


class Track:
    """Others read its fields, and only its own methods write them."""

    def __init__(self, line: Line, clock: float, size: tuple[int, int], numbers: Iterator[int]) -> None:
        self.state = State.CANDIDATE
        self.number: int | None = None
        """Taken from `numbers` when the line is first shown, so that a flicker uses none up."""
        self.anchor, self.transcript = Anchor(line, clock, size), Transcript()
        self.first_seen = time.time()
        self.began_at = self.seen_at = clock
        self.followed_at = -math.inf
        self.hits = 0
        """Frames in which it was detected or shown."""
        self.misses = 0
        """Consecutive detections that have not found it."""
        self.doubts = 0
        """Consecutive detections at which its pixels did not match its stack."""
        self.previous_text: str | None = None
        self.row_texts: tuple[str, ...] = ()
        self.reported: Reported | None = None
        self._rest, self._moved_at = self.quad.mean(0), clock
        self._score, self._script, self._numbers = line.score, Vote(line.script), numbers

    @property
    def quad(self) -> np.ndarray:
        return self.anchor.quad

    @property
    def match(self) -> Match:
        return self.anchor.match

    @property
    def is_intact(self) -> bool:
        """Whether its pixels matched its stack when they were last compared."""
        return self.anchor.match is Match.SAME

    @property
    def is_over(self) -> bool:
        return not TRANSITIONS[self.state]

    @property
    def text(self) -> str | None:
        return self.transcript.line.text if self.transcript.line else None

    @property
    def reads_well(self) -> bool:
        """Whether its text shows that it is text. One character must be sure, since many shapes pass."""
        return self.transcript.score >= (DOUBTFUL if len(self.transcript.key) > 1 else SURE_TEXT)

    @property
    def rest_s(self) -> float:
        """Seconds for which it was last seen to stand in one place and say one thing."""
        return self.anchor.same_at - max(self._moved_at, self.transcript.changed_at)

    @property
    def is_convincing(self) -> bool:
        return self._score >= SURE_LINE or self.hits + self.reads_well >= CONFIRMING_HITS

    @property
    def is_in_doubt(self) -> bool:
        """Whether another detection of the same scene could change its state."""
        is_unconfirmed = self.hits < CONFIRMING_HITS or (self.misses > 0 and not self.reads_well)
        return self.state is State.CANDIDATE or (
            self.state is State.SHOWN and (self.doubts > 0 or is_unconfirmed)
        )

    def line(self, quad: np.ndarray | None = None) -> Line:
        """Return the line as the votes and the readings stand, at its present place or at `quad`."""
        anchor, read = self.anchor, self.transcript.line
        turn, vertical = anchor.layout.winner
        boxes = None if quad is not None else anchor.characters
        return Line(
            as_quad((self.quad if quad is None else quad)[TURNS[turn]]),
            self.transcript.script or self._script.winner,
            round(self._score, 3),
            vertical=vertical and len(self.transcript.key) != 1,  # A lone character stays in its row.
            text=self.text,
            text_score=read.text_score if read else None,
            track=self.number,
            characters=None if boxes is None else tuple(map(as_quad, moved(boxes, anchor.pose))),
            previous_text=self.previous_text,
            row_texts=self.row_texts,
        )

    def upright(self, sharpening: float) -> tuple[Picture, Line]:
        """Return the stack as a picture to read, and the line on it."""
        picture, quad = self.anchor.upright(sharpening)
        return picture, replace(self.line(), quad=as_quad(quad), characters=None)

    def crop(self) -> np.ndarray:
        picture, quad = self.anchor.portrait()
        return straighten(picture, replace(self.line(), quad=as_quad(quad)))

    def on(self, cue: Cue) -> None:
        """Take the transition for a cue. No other method changes the state."""
        self.state = TRANSITIONS[self.state].get(cue, self.state)
        if self.state is State.SHOWN and self.number is None:
            self.number = next(self._numbers)

    def follow(self, scene: Scene, clock: float, is_still: bool = False) -> bool:
        """Compare the frame with the stack, and add it if it matches. Say if the line stayed in its place."""
        stayed = self.anchor.follow(scene)
        self.followed_at = clock
        if is_still:  # No detection will say so, but the line is in view.
            self.hits, self.seen_at = self.hits + 1, clock
        if self.is_intact:
            self.absorb(scene, clock)
        return stayed

    def absorb(self, scene: Scene, clock: float) -> None:
        """Take the frame that was last compared to show the same text."""
        self.anchor.absorb(scene, clock, self.transcript.score >= SURE_TEXT or self.reported is not None)
        quad = self.quad
        if math.dist(middle := quad.mean(0), self._rest) > thickness(quad) / 2:
            self._rest, self._moved_at = middle, clock

    def miss(self) -> None:
        self.misses += 1

    def observe(self, line: Line, clock: float) -> None:
        """Take a detection. A candidate whose pixels have not held still starts again from it."""
        if not self.is_intact:
            self.anchor, self.transcript = Anchor(line, clock, self.anchor.frame_size), Transcript()
            self.followed_at = clock
        self.hits, self.misses, self.seen_at = self.hits + 1, 0, clock
        self._score += 0.3 * (line.score - self._score)
        self._script.add(line.script, line.score)
        # Once there is text, the reader knows the way up better than the detector does.
        self.anchor.observe(line, self.followed_at == clock, votes=not self.transcript.key)

    def add_first_reading(self, evidence: Evidence, conclude: Conclude, clock: float) -> None:
        """Take a reading of the frame itself, which also tells the way up."""
        self.anchor.turn_to(self.anchor.place(evidence.line)[1], evidence.line.vertical)
        self.transcript.add(evidence, conclude, clock)
        if self.anchor.stack.frames == 1:
            self.anchor.stack.mark_read()

    def add_stack_reading(self, asked: Line, evidence: Evidence, conclude: Conclude, clock: float) -> None:
        """Take a reading of `upright`. One that turns the line counts only if it beats all the others."""
        turn = nearest_turn(np.array(asked.quad), np.array(evidence.line.quad))
        if turn and evidence.best.score > self.transcript.score:
            self.anchor.turn_to(self.anchor.layout.winner[0] + turn, evidence.line.vertical)
            self.transcript, turn = Transcript(), 0
        self.transcript.note_attempt(clock)
        if evidence.views and not turn:
            self.transcript.add(evidence, conclude, clock)

    def review(self, clock: float, is_contested: bool, was_hurried: bool) -> None:
        """Decide after a detection whether the line is still there.

        A detector that `was_hurried` says little by missing a line, so the line's first reading is awaited.
        """
        if self.state is State.CANDIDATE:
            if self.misses > (BRIDGED_MISSES if self.is_intact else 1):
                self.on(Cue.LOST)
            return
        if self.is_intact:
            self.doubts = 0
            is_bridged = self.misses <= (BRIDGED_MISSES if self.hits >= CONFIRMING_HITS else 0)
            is_awaited = was_hurried and self.transcript.read_at == -math.inf
            is_there = is_bridged or is_awaited or is_contested or self.reads_well
            self.hits += self.misses > 0 and self.reads_well
        else:
            self.doubts += 1
            reasons = (self.match is Match.ALTERED, is_contested, self.doubts < CONFIRMING_HITS)
            is_there = self.state is State.SHOWN and sum(reasons) >= 2
        self.on(Cue.SEEN if is_there else Cue.LOST)
        if is_there or is_contested:
            self.seen_at = clock

    def expire(self, clock: float) -> None:
        is_flicker = self.hits < CONFIRMING_HITS <= self.misses
        if self.state in (State.HIDDEN, State.ADRIFT) and (is_flicker or clock - self.seen_at > REMEMBERED_S):
            self.on(Cue.OVER)

    def take_over(self, candidate: Track) -> None:
        """Go on with the framing, stack and text of a candidate that has turned out to be this line."""
        candidate.transcript.succeed(self.transcript)
        self.anchor, self.transcript = candidate.anchor, candidate.transcript
        self.followed_at, self.seen_at = candidate.followed_at, candidate.seen_at
        self.hits, self.misses, self.doubts = self.hits + 1, 0, 0
        candidate.on(Cue.MERGED)

    def inherit(self, reports: Sequence[Reported]) -> None:
        """Count as reported by the sightings of the tracks that it continues, in reading order."""
        if reports:
            texts, scores, crispnesses = zip(*reports, strict=True)
            self.reported = Reported(" ".join(texts), min(scores), min(crispnesses))

    def note_change(self, previous_text: str | None, row_texts: tuple[str, ...] = ()) -> None:
        self.previous_text, self.row_texts = previous_text, row_texts

    def note_sighting(self) -> None:
        self.reported = Reported(self.text or "", self.transcript.score, self.anchor.stack.crispness)

    def note_move(self) -> None:
        """Its row has only moved here, so it has replaced nothing and has been reported before."""
        self.note_change(None)
        self.note_sighting()

    def renew(self, clock: float) -> Track:
        """End, and return an heir with a new number, because the text has overtaken the sighting."""
        heir, said = copy.copy(self), self.reported
        assert said
        # A sure text that reads otherwise with no better picture has changed, though the pixels let it pass.
        is_sharper = self.anchor.stack.crispness > BETTER * said.crispness
        has_changed = said.score >= SURE_TEXT and not is_sharper and said.key not in self.transcript.key
        heir.note_change(said.text if has_changed else None)
        heir.number, heir.reported = next(self._numbers), None
        heir.first_seen, heir.began_at = time.time(), clock
        self.on(Cue.OVER)
        return heir
