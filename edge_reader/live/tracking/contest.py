"""Decides whether candidates show the same line as the tracks in whose place they stand, or a changed one.

One logistic regression answers that. `edge-reader-export fit-tracker` fits its weights on simulated clips.
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from pathlib import Path

import numpy as np

from ...text import contains, similarity
from .anchor import BETTER, SLACK, Match
from .geometry import sides, thickness
from .motion import Scene
from .stack import MOST_MISFIT
from .track import BRIDGED_MISSES, CONFIRMING_HITS, Track

WEIGHTS = Path(__file__).parents[2] / "models" / "tracker" / "change.json"

LIKELY, UNLIKELY = 0.6, 0.2
"""Chances of a change. One is declared above the first, and ruled out below the second. Between them it is
declared once the contest has lasted for PATIENCE_S, since a stale text is worse than a spare sighting."""
STEADY_S = 0.1  # for which new pixels must hold still. A passer-by, or a board in mid-change, does not.
PATIENCE_S = 0.7  # after which a contest is judged as it stands


class Verdict(Enum):
    WAIT = auto()
    SAME = auto()
    """The same line, from now on framed and read as the candidates are."""
    CHANGED = auto()


class Side:
    """The tracks on one side of a contest, in reading order, taken as one line."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.tracks = tracks
        self.key = "".join(track.transcript.key for track in tracks)
        self.score = min(track.transcript.score for track in tracks)
        self.worth = sum(track.transcript.worth for track in tracks)
        self.readings = min(track.transcript.readings for track in tracks)
        self.frames = max(min(track.anchor.stack.frames for track in tracks), 1)
        self.crispness = max(*(track.anchor.stack.crispness for track in tracks), 1e-6)
        self.misses = max(track.misses for track in tracks)
        self.began_at = max(track.began_at for track in tracks)
        self.same_at = min(track.anchor.same_at for track in tracks)
        self.is_intact = all(track.is_intact for track in tracks)
        self.has_come_in = any(track.anchor.has_come_in for track in tracks)
        self.longest = max(tracks, key=lambda track: sides(track.quad)[0])

    @property
    def length(self) -> float:
        """Pixels from the start of the first track to the end of the last."""
        start, end = self.longest.quad[:2]
        corners = np.concatenate([track.quad for track in self.tracks])
        return float(np.ptp(corners @ (end - start))) / max(math.dist(start, end), 1e-6)


@dataclass(frozen=True)
class Contest:
    """Numbered tracks, and the candidates in their place."""

    old: Side
    new: Side
    scene: Scene
    clock: float

    def judge(self, chance_of_change: ChangeScore) -> Verdict:
        old, new = self.old, self.new
        if old.has_come_in and self._growth > 0 and (old.is_intact or contains(new.key, old.key, errors=1)):
            return Verdict.SAME  # The frame's edge has let more of the line be seen.
        if new.frames == 1 and any(track.is_intact and track.reads_well for track in old.tracks):
            return Verdict.WAIT  # A cell that stands still is not joined to text that scrolls beside it.
        if old.is_intact:
            return Verdict.SAME if self._is_framed_better else Verdict.WAIT
        chance = 0 if old.key and old.key == new.key else chance_of_change(self)
        if chance <= UNLIKELY:
            return Verdict.SAME if self._shows_as_much else Verdict.WAIT
        is_overdue = self.clock - max(new.began_at, old.same_at) >= PATIENCE_S
        is_plain = chance > LIKELY or old.frames == 1  # One frame's text is not worth the wait.
        is_decided = not new.misses and (is_overdue or (is_plain and self.is_steady))
        return Verdict.CHANGED if is_decided else Verdict.WAIT

    def features(self) -> dict[str, float]:
        """Return what the chance of a change is worked out from. Each is between 0 and 5."""
        old, new = self.old, self.new
        altered = [track.anchor for track in old.tracks if not track.is_intact]
        fits = [(anchor.fit.misfit, anchor.stack.tolerance(anchor.fit)) for anchor in altered if anchor.fit]
        misfit, tolerance = max(fits, default=(1, 1))
        cover = max((a.stack.cover(self.scene, a.pose) for a in altered if a.stack.frames), default=0)
        focus = math.log(new.crispness / old.crispness)
        return {
            "constant": 1,
            # How the pixels differ.
            "misfit": math.log(min(max(misfit, 0.01), 1) / 0.01),
            "surprise": min(math.log(max(misfit / tolerance, 1)), 3),
            "gone": any(anchor.match is Match.GONE for anchor in altered),
            "reframed": abs(self._growth) > SLACK,
            # What else could explain that.
            "sharper": _excess(focus, 2),
            "softer": _excess(-focus, 2),
            "resized": min(abs(math.log(thickness(new.longest.quad) / thickness(old.longest.quad))), 1),
            "covered": _excess(cover, 1),
            "came_in": old.has_come_in,
            "cut_off": self._is_cut_off,
            "unsteady": not self.is_steady,
            "young": 1 / old.frames,
            # What the reader says. Scores are calibrated, so they mean the same for any recogniser.
            "unread": not (old.readings or new.readings),
            "old_score": old.score,
            "new_score": new.score,
            "surely_unlike": min(old.score, new.score) * (1 - similarity(old.key, new.key)),
        }

    @property
    def is_steady(self) -> bool:
        """Whether the candidates have held still for long enough to be read twice."""
        held_s = self.clock - max(track.anchor.began_at for track in self.new.tracks)
        return held_s > 0.99 * STEADY_S and self.new.frames > 1 and self.new.readings != 1

    @property
    def keeps_its_stack(self) -> bool:
        """Whether the old stack, with all its frames, is still the better picture of the same line."""
        old, new, anchor = self.old, self.new, self.old.longest.anchor
        if old.is_intact or not anchor.fit or old.key != new.key or len(old.tracks) + len(new.tracks) > 2:
            return False
        sharpest = BETTER if anchor.fit.misfit < MOST_MISFIT / 2 else 1 / BETTER
        return anchor.fit.crispness < sharpest * old.crispness and anchor.frames_alike(new.longest.line())

    @property
    def _growth(self) -> float:
        """Line heights by which the candidates are longer."""
        return (self.new.length - self.old.length) / thickness(self.old.longest.quad)

    @property
    def _is_cut_off(self) -> bool:
        was_whole = any(track.anchor.is_whole for track in self.old.tracks)
        return was_whole and any(track.anchor.touches_edge for track in self.new.tracks)

    @property
    def _shows_as_much(self) -> bool:
        """Whether the candidates are as good a view of a line whose pixels have altered."""
        old, new = self.old, self.new
        if (old.key and old.key == new.key) or new.worth > BETTER * old.worth:
            return True
        is_outdated = old.has_come_in or (old.frames == 1 and new.readings > 1)
        is_as_clear = is_outdated or (new.worth >= old.worth and BETTER * new.crispness > old.crispness)
        return is_as_clear and self._growth > -SLACK and not self._is_cut_off

    @property
    def _is_framed_better(self) -> bool:
        """Whether another framing of unchanged pixels reads better, or the detector has long preferred it."""
        old, new, is_shorter = self.old, self.new, self._growth < -SLACK
        if len(old.tracks) > 1 and new.longest.line().vertical and not any(map(str.isalpha, new.key)):
            return False  # Figures that stand one above another are cells of several rows.
        if new.readings > 1 and new.worth > BETTER * old.worth and not self._is_cut_off:
            return True
        is_preferred = not new.misses and min(track.hits for track in new.tracks) > 1
        patience = BRIDGED_MISSES if is_shorter or len(new.tracks) > len(old.tracks) else CONFIRMING_HITS
        is_no_worse = not (is_shorter and old.worth) and BETTER**2 * new.worth >= old.worth
        return is_preferred and is_no_worse and old.misses >= patience


ChangeScore = Callable[[Contest], float]


def fitted_chance(contest: Contest) -> float:
    """Return the probability that the text has changed, by the bundled weights."""
    return chance_by(_weights(), contest.features())


def chance_by(weights: dict[str, float], features: dict[str, float]) -> float:
    odds = sum(weights[name] * value for name, value in features.items())
    return 0.5 + 0.5 * math.tanh(odds / 2)


@cache
def _weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())["weights"]


def _excess(value: float, most: float) -> float:
    """Return the part of a measure beyond 0.2, which is about what a new text alone makes it."""
    return min(max(value, 0.2), most) - 0.2
