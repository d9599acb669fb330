"""One line, followed from frame to frame."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from ...result import Line, as_quad
from .motion import View, moved
from .patches import Patch, overhang, thickness

SURE_SCORE = 0.9  # a line this sure is shown from its first frame
CONFIRMING_HITS = 3  # any other, from this many
STEADY_GAIN = 0.3  # the share of the way to a new detection that a quad goes
OWN_MOTION = 0.3  # line heights: when all corners are this far off, the line itself moved, and is followed
MEMORY = 0.97  # of a vote, for each later frame
LOYALTY = 2.0  # how many times the votes a settled choice needs to be overturned
SETTLING_VOTES = 4
SHARPER = 1.1  # a smaller gain in sharpness is no reason to wait for more
EDGE = 0.3  # line heights: a line this near the frame's edge may go on beyond it
CUTOUT_MARGIN = 0.75  # line heights
TURNS = np.array([np.roll(np.arange(4), -turn) for turn in range(4)])

Choice = TypeVar("Choice", bound=Hashable)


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
class Cutout:
    """The surroundings of a line, copied so that the frame can go."""

    pixels: np.ndarray
    origin: np.ndarray
    """Of `pixels` in the frame."""
    quad: np.ndarray
    """In the frame."""
    patch: Patch
    whole: bool
    """Clear of the frame's edges."""


class Track:
    def __init__(self, line: Line, clock: float) -> None:
        self.number: int | None = None
        """Given when the line is first shown, so that a flicker uses none up."""
        self.quad = np.array(line.quad)
        """In the corner order of the first detection, whichever way up that was."""
        self.first_seen = time.time()
        self.began_at = self.detected_at = self.sharpened_at = clock
        self.hits = self.misses = 0
        self.best: Cutout | None = None
        """The sharpest view so far. None again once it has been reported."""
        self.reported = False
        self.reading: tuple[str | None, float | None] = (None, None)
        """Text and its score, which the reporter's thread sets in one step."""
        self._score = line.score
        self._script = Vote(line.script)
        self._pose = Vote((0, line.vertical))
        self._characters: np.ndarray | None = None
        self._look: Patch | None = None
        self._new_look: Patch | None = None

    @property
    def confirmed(self) -> bool:
        return self.hits >= CONFIRMING_HITS

    @property
    def sure(self) -> bool:
        return self._score >= SURE_SCORE

    @property
    def disturbed(self) -> bool:
        """It looks different, and the next frame may tell why."""
        return self._new_look is not None

    def line(self, quad: np.ndarray | None = None) -> Line:
        """As the votes stand, at its present place or at `quad`."""
        turn, vertical = self._pose.winner
        text, text_score = self.reading
        return Line(
            as_quad((self.quad if quad is None else quad)[TURNS[turn]]),
            self._script.winner,
            round(self._score, 3),
            vertical=vertical,
            text=text,
            text_score=text_score,
            track=self.number,
            characters=None if self._characters is None else tuple(map(as_quad, self._characters)),
        )

    def best_line(self, best: Cutout) -> Line:
        return replace(self.line(best.quad), characters=None)

    def move(self, motion: np.ndarray) -> None:
        """Go with the camera. Steadying then has only the detector's jitter to remove, and adds no lag."""
        self.quad = moved(self.quad, motion)
        if self._characters is not None:
            self._characters = moved(self._characters, motion)
        for patch in filter(None, (self._look, self._new_look)):
            patch.quad = moved(patch.quad, motion)

    def observe(self, line: Line, view: View, clock: float) -> None:
        self.hits, self.misses, self.detected_at = self.hits + 1, 0, clock
        turned = np.array(line.quad)[TURNS]
        distances = np.linalg.norm(turned - self.quad, axis=2)
        turn = int(distances.sum(1).argmin())
        own_motion = (distances[turn].min() / thickness(self.quad) / OWN_MOTION) ** 2
        entering = not is_whole(self.quad, view)
        gain = 1.0 if entering else min(max(STEADY_GAIN, 1 / self.hits, own_motion), 1.0)
        self.quad = self.quad + gain * (turned[turn] - self.quad)
        self._score += STEADY_GAIN * (line.score - self._score)
        self._script.add(line.script, line.score)
        self._pose.add((-turn % 4, line.vertical), line.score)
        self._characters = None if line.characters is None else np.reshape(line.characters, (-1, 4, 2))

    def is_still_there(self, view: View) -> bool:
        """Whether the pixels vouch for a line that the detector missed."""
        return self._look is not None and self._look.is_in(view)

    def inspect(self, view: View, clock: float) -> bool:
        """Look at the line's pixels, keep them if they are the sharpest, and say if it is the same text.

        Text is rewritten when it looks different, and then the same for a second frame. A passer-by gives
        no two frames alike.
        """
        look, patch = self._look, Patch.of(view, self.quad)
        if look and not look.has_crossed_the_edge(view) and not look.is_in(view):
            if self._new_look is None or not self._new_look.is_in(view):
                self._new_look = patch
                if patch.crispness > SHARPER * look.crispness:
                    self._keep_if_sharpest(view, patch, clock)
                return True
            if look.differs_from(patch, view):
                return False
        self._look, self._new_look = patch, None
        self._keep_if_sharpest(view, patch, clock)
        return True

    def sharpen(self, view: View, clock: float) -> None:
        self._keep_if_sharpest(view, Patch.of(view, self.quad), clock)

    def _keep_if_sharpest(self, view: View, patch: Patch, clock: float) -> None:
        whole = is_whole(self.quad, view)
        best = (self.best.whole, self.best.patch.sharpness) if self.best else (False, -1.0)
        if self.reported or (whole, patch.sharpness) <= best:
            return
        if (whole, patch.sharpness / SHARPER) > best:
            self.sharpened_at = clock
        margin = CUTOUT_MARGIN * thickness(self.quad)
        left, top = origin = np.clip(self.quad.min(0) - margin, 0, np.subtract(view.size, 1)).astype(int)
        right, bottom = np.maximum(self.quad.max(0) + margin, origin).astype(int) + 1
        self.best = Cutout(view.levels[0][top:bottom, left:right].copy(), origin, self.quad, patch, whole)


def is_whole(quad: np.ndarray, view: View) -> bool:
    return overhang(quad, view) < -EDGE * thickness(quad)
