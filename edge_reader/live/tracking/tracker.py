"""Keeps the tracks: follows their pixels, gives them each frame's detections, and settles their contests.

A detection that does not simply continue a track begins a candidate. That is how a new line appears, and also
how a line changes, grows, splits, joins or comes back: `Contest.judge` then says which.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...deadline import NEVER, Deadline
from ...finding.overlaps import overlaps
from ...result import Board, Line, Result
from ...text import contains
from .anchor import SETTLED_PAUSE_S, Match
from .contest import ChangeScore, Contest, Side, Verdict, fitted_chance
from .matching import SAME_PLACE, claim, is_near, rivals, unchanged_parts
from .motion import Scene
from .stack import DEPTH
from .track import Cue, State, Track

MOST_FOLLOWED, LEAST_FOLLOWED = 24, 2  # tracks whose pixels are compared in one frame, in rotation
NUMBERED = State.SHOWN, State.HIDDEN, State.ADRIFT


class Tracker:
    """For each frame: `follow`, detect from `expected`, `update`, read, `decide` and `expire`."""

    def __init__(self, chance_of_change: ChangeScore = fitted_chance) -> None:
        self.tracks: list[Track] = []
        self._chance_of_change = chance_of_change
        self._ended: list[Track] = []
        self._boards: list[tuple[Board, set[Track]]] = []
        self._was_cut_short = False
        self._numbers = itertools.count(1)

    @property
    def shown(self) -> list[Track]:
        return self._in(State.SHOWN)

    @property
    def is_settled(self) -> bool:
        """Whether another detection of the same scene would decide nothing."""
        return not any(track.is_in_doubt for track in self.tracks)

    @property
    def is_contested(self) -> bool:
        """Whether a line that looks different may be about to be replaced."""
        return bool(self._in(State.CANDIDATE)) and any(track.doubts for track in self.tracks)

    def expected(self) -> tuple[Line, ...]:
        """Return the lines for the detector to verify first, with those in most doubt at the front."""
        tracks = [t for t in self._in(*NUMBERED) if t.state is State.SHOWN or t.match is Match.ALTERED]
        return tuple(track.line() for track in sorted(tracks, key=lambda t: (t.is_intact, -t.misses)))

    def boards(self, tracks: Sequence[Track]) -> tuple[Board, ...]:
        return tuple(
            replace(board, lines=tuple(i for i, track in enumerate(tracks) if track in members))
            for board, members in self._boards
        )

    def take_ended(self) -> list[Track]:
        ended, self._ended = self._ended, []
        return ended

    def end_all(self) -> None:
        for track in self.tracks:
            track.on(Cue.OVER)
        self._boards = []
        self._sweep()

    def follow(self, scene: Scene, motion: np.ndarray | None, clock: float, deadline: Deadline) -> None:
        """Compare the tracks with a new frame. `motion` is the camera's, or None where the scene was cut."""
        waiting, stayed = set(self.tracks), 0
        for track in self._in_rotation(self.tracks, MOST_FOLLOWED, deadline):
            waiting.remove(track)
            track.anchor.carry(motion)
            stayed += (1 if track.follow(scene, clock) else -1) * track.is_intact
        if stayed <= 0:  # Otherwise, what was taken for the camera's motion is that of something passing.
            for track in waiting:
                track.anchor.carry(motion)
        if motion is None:
            for track in self.tracks:
                if track in waiting and stayed <= 0:
                    track.anchor.lose()
                if track.match is Match.GONE:
                    track.on(Cue.CUT)
            self._sweep()

    def inspect(self, scene: Scene, clock: float, changed_at: float, deadline: Deadline) -> bool:
        """Stand in for `follow` on a still frame. Say if a line has changed, unseen in the thumbnail."""
        filling = [track for track in self.shown if _is_filling(track) or track.followed_at < changed_at]
        others = [t for t in self.shown if t not in filling and clock - t.followed_at >= SETTLED_PAUSE_S]
        due, has_changed = filling + list(self._in_rotation(others, LEAST_FOLLOWED, NEVER)), False
        for track in self._in_rotation(due, MOST_FOLLOWED, deadline):
            was = track.match
            track.follow(scene, clock, is_still=True)
            has_changed |= track.match is not was
        return has_changed

    def update(self, result: Result, scene: Scene, clock: float, deadline: Deadline) -> None:
        """Give each detection to the track that it continues, or to a new candidate."""
        lines, self._was_cut_short = result.lines, result.cut_short
        for track in self.tracks:
            track.miss()
        owners = claim(self.tracks, lines)
        if self._find_again(
            [line for i, line in enumerate(lines) if i not in owners], scene, clock, deadline
        ):
            owners = claim(self.tracks, lines)
        for i, line in enumerate(lines):
            if i not in owners:
                owners[i] = Track(line, clock, scene.size, self._numbers)
                self.tracks.append(owners[i])
            owners[i].observe(line, clock)
        empty = [track for track in owners.values() if not track.anchor.stack.frames]
        for track in self._in_rotation(empty, len(empty), deadline):
            track.follow(scene, clock)
        self._boards = [(board, {owners[i] for i in board.lines}) for board in result.boards]

    def decide(self, scene: Scene, clock: float, reads: bool) -> None:
        """Change the tracks' states, after a detection and its readings."""
        candidates = self._in(State.CANDIDATE)
        contested = self._settle([track for track in candidates if not track.misses], scene, clock, reads)
        # The detector finds some lines only now and then. One that reads well counts in between too.
        for track in candidates:
            if track.misses and track.is_intact and track.reads_well and track.transcript.readings > 1:
                self._settle([track], scene, clock, reads)
        for track in self.tracks:
            if not track.is_over:
                track.review(clock, track in contested, reads and self._was_cut_short)
        self._part_overlapping()

    def expire(self, clock: float) -> bool:
        """Forget the tracks that have been hidden for too long. Say if any track has ended."""
        count = len(self.tracks)
        for track in self.tracks:
            track.expire(clock)
        self._sweep()
        return len(self.tracks) < count

    def renew(self, track: Track, clock: float) -> None:
        self.tracks.append(track.renew(clock))
        self._sweep()

    def _in(self, *states: State) -> list[Track]:
        return [track for track in self.tracks if track.state in states]

    def _sweep(self) -> None:
        self._ended += self._in(State.ENDED)
        self.tracks = [track for track in self.tracks if not track.is_over]

    def _in_rotation(self, tracks: Sequence[Track], most: int, deadline: Deadline) -> Iterator[Track]:
        for count, track in enumerate(sorted(tracks, key=lambda track: track.followed_at)[:most]):
            if count >= LEAST_FOLLOWED and not deadline.allows():
                return
            yield track

    def _find_again(self, unclaimed: Sequence[Line], scene: Scene, clock: float, deadline: Deadline) -> bool:
        """Try each lost track on the nearest detection of its size. Say if any was found."""
        lost = [t for t in self.tracks if t.match is Match.GONE and t.state is not State.ADRIFT]
        free = dict(enumerate(np.array(line.quad) for line in unclaimed if lost))
        count = len(free)
        for track in self._in_rotation(lost, MOST_FOLLOWED, deadline):
            quad = track.quad
            if near := [i for i in free if is_near(quad, free[i])]:
                i = min(near, key=lambda i: math.dist(quad.mean(0), free[i].mean(0)))
                if track.anchor.find_at(scene, free[i]):
                    track.absorb(scene, clock)
                    del free[i]
        return len(free) < count

    def _settle(self, candidates: list[Track], scene: Scene, clock: float, reads: bool) -> set[Track]:
        """Show the candidates that have earned it, and return the tracks whose place is still contested."""
        contested: set[Track] = set()
        for olds, news in rivals(self._in(*NUMBERED), candidates):
            if not olds:
                if news[0].is_convincing or news[0].misses:
                    news[0].on(Cue.SEEN)
                continue
            contest = Contest(Side(olds), Side(news), scene, clock)
            is_unread = reads and any(new.transcript.read_at == -math.inf for new in news)
            match Verdict.WAIT if is_unread else contest.judge(self._chance_of_change):
                case Verdict.SAME:
                    _continue(contest)
                case Verdict.CHANGED:
                    _replace(contest)
                case Verdict.WAIT:
                    contested.update(olds)
        return contested

    def _part_overlapping(self) -> None:
        """Of two tracks in one place, keep the one that is detected, or else reads better."""
        tracks = self._in(*NUMBERED)
        if not any(track.misses for track in tracks):
            return
        tracks.sort(key=lambda t: (t.state is not State.SHOWN, t.misses > 0, -t.transcript.worth))
        quads = [track.quad for track in tracks]
        for i, j in np.argwhere(np.triu(overlaps(quads, quads)[1] > SAME_PLACE, 1)).tolist():
            winner, loser = tracks[i], tracks[j]
            if winner.state is not State.SHOWN or not loser.misses:
                continue
            says_no_more = not loser.reads_well or contains(winner.transcript.key, loser.transcript.key, 1)
            is_one_line = says_no_more and loser.match is not Match.GONE
            if is_one_line and loser.reported and not winner.reported:
                winner.inherit([loser.reported])
            loser.on(Cue.MERGED if is_one_line else Cue.LOST)


def _continue(contest: Contest) -> None:
    """Let the longest candidate go on under the oldest number, and any others under new ones."""
    olds, longest = contest.old.tracks, contest.new.longest
    oldest = min(olds, key=lambda track: track.number or 0)
    oldest.on(Cue.SEEN)
    if contest.keeps_its_stack:
        oldest.absorb(contest.scene, contest.clock)
        oldest.observe(longest.line(), contest.clock)
        longest.on(Cue.MERGED)
        return
    reports = [track.reported for track in olds if track.reported]
    oldest.take_over(longest)
    oldest.inherit(reports)
    for track in olds:
        if track is not oldest:
            track.on(Cue.MERGED)
    for track in contest.new.tracks:
        track.on(Cue.SEEN)
        if oldest.reported and track.transcript.key in oldest.reported.key:
            track.inherit(reports)


def _replace(contest: Contest) -> None:
    """End the old tracks. A piece that stands as it did needs no new sighting."""
    olds, news = contest.old.tracks, contest.new.tracks
    shares = overlaps([new.quad for new in news], [old.quad for old in olds])[0]
    unchanged = unchanged_parts(" ".join(old.text or "" for old in olds), [new.text or "" for new in news])
    for new, row, is_unchanged in zip(news, shares, unchanged, strict=True):
        covered = [old for old, share in zip(olds, row, strict=True) if share]
        if is_unchanged:
            new.inherit([old.reported for old in covered if old.reported])
        else:
            new.note_change(" ".join(old.text for old in covered if old.text) or None)
        new.on(Cue.SEEN)
    for old in olds:
        old.on(Cue.OVER)


def _is_filling(track: Track) -> bool:
    return not track.reported and track.is_intact and track.anchor.stack.frames < DEPTH
