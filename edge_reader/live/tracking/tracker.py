"""Keeps the tracks: follows their pixels, gives them each frame's detections, and changes their states.

A detection that does not simply continue a track begins a candidate. That is how a new line appears, and also
how a line changes, grows, splits, joins or comes back: `identity.judge` then says which.
"""

from __future__ import annotations

import copy
import itertools
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...deadline import NEVER, Deadline
from ...finding.overlaps import overlaps
from ...result import DOUBTFUL, Board, Line, Result
from .anchor import Match
from .geometry import NO_MOTION, sides
from .identity import (
    BLURRED,
    Verdict,
    is_part,
    judge,
    letters_of,
    looks_no_better,
    reads_better,
    unchanged_parts,
)
from .matching import SAME_PLACE, claim, contests, is_near
from .motion import View
from .stack import DEPTH
from .track import Reported, State, Track
from .transcript import SURE

SURE_SCORE = 0.9  # a line that the detector is this sure of is shown from its first frame
CONFIRMING_HITS = 3  # any other, from this many
BRIDGED_MISSES = 8  # detections for which a missed line without a sure text is still shown
BRIDGED_DOUBTS = 2  # detections for which a line is still shown though its pixels are not right
CANDIDATE_MISSES = 6
REMEMBERED_S = 3.0  # for which a hidden line keeps its number
INSPECTION_S = 0.3  # between two comparisons of a line's pixels in a still scene
MOST_FOLLOWED, LEAST_FOLLOWED = 24, 2  # tracks whose pixels are compared in one frame, in rotation
MERGED = Reported("", 0, 0)
"""Marks a track that needs no sighting, because its line goes on in another."""


class Tracker:
    """For each frame: `follow`, detect from `expected`, `update`, read, and `decide`."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self._ended: list[Track] = []
        self._boards: list[tuple[Board, set[Track]]] = []
        self._was_cut_short = False
        self._numbers = itertools.count(1)

    @property
    def shown(self) -> list[Track]:
        return self._in(State.SHOWN)

    @property
    def settled(self) -> bool:
        """Another detection of the same scene would decide nothing."""
        return not self._in(State.CANDIDATE) and not any(
            track.doubts or track.hits < CONFIRMING_HITS or (track.misses and not _reads_well(track))
            for track in self.shown
        )

    @property
    def is_contested(self) -> bool:
        """A line that looks different may be about to be replaced."""
        return bool(self._in(State.CANDIDATE)) and any(track.doubts for track in self.tracks)

    def expected(self) -> tuple[Line, ...]:
        """For the detector to try first. Should its time run out, those in most doubt have been tried."""
        tracks = [t for t in self.tracks if t.state is State.SHOWN or (t.number and t.match is Match.ALTERED)]
        return tuple(t.line() for t in sorted(tracks, key=lambda t: (t.match is Match.SAME, -t.misses)))

    def boards(self, tracks: Sequence[Track]) -> tuple[Board, ...]:
        return tuple(
            replace(board, lines=tuple(i for i, track in enumerate(tracks) if track in members))
            for board, members in self._boards
        )

    def take_ended(self) -> list[Track]:
        ended, self._ended = self._ended, []
        return ended

    def end_all(self) -> None:
        for track in self.tracks[:]:
            self._end(track)
        self._boards = []

    def follow(self, view: View, motion: np.ndarray | None, clock: float, deadline: Deadline = NEVER) -> None:
        """`motion` is the camera's, or None where the scene was cut."""
        before = {track: track.anchor.drift for track in self.tracks}
        if motion is not None and motion is not NO_MOTION:
            for track in self.tracks:
                track.anchor.drift = motion @ track.anchor.drift
        stayed = 0
        for track in self._in_rotation(self.tracks, MOST_FOLLOWED, deadline):
            del before[track]
            stays = self._follow(track, view, clock)
            stayed += (1 if stays else -1) * (track.match is Match.SAME)
        for track, drift in before.items():
            if stayed > 0:  # What was taken for the camera's motion is that of something passing.
                track.anchor.drift = drift
            elif motion is None:
                track.anchor.match = Match.GONE
        if motion is None:
            for track in self.tracks[:]:
                if track.match is Match.GONE:
                    track.has_lost_its_place = True
                    self._hide(track)

    def inspect(self, view: View, clock: float, changed_at: float, deadline: Deadline = NEVER) -> bool:
        """In place of `follow` on a still frame. Say if a line has changed unseen in the thumbnail."""
        filling = [track for track in self.shown if _is_filling(track) or track.followed_at < changed_at]
        others = [t for t in self.shown if t not in filling and clock - t.followed_at >= INSPECTION_S]
        due, has_changed = filling + list(self._in_rotation(others, LEAST_FOLLOWED, NEVER)), False
        for track in self._in_rotation(due, MOST_FOLLOWED, deadline):
            was = track.match
            self._follow(track, view, clock)
            track.hits += 1
            has_changed |= track.match is not was
        return has_changed

    def update(self, result: Result, view: View, clock: float, deadline: Deadline = NEVER) -> None:
        lines = result.lines
        for track in self.tracks:
            track.misses += 1
        self._was_cut_short = result.cut_short
        owners = claim(self.tracks, lines)
        if self._find_again(lines, owners, view, clock, deadline):
            owners = claim(self.tracks, lines)
        for i, line in enumerate(lines):
            if i not in owners:
                owners[i] = Track(line, clock, view.size)
                self.tracks.append(owners[i])
            elif owners[i].match is not Match.SAME:
                owners[i].start_again(line, clock, view.size)
            owners[i].observe(line, clock)
        empty = [track for track in owners.values() if not track.anchor.stack.frames]
        for track in self._in_rotation(empty, len(empty), deadline):
            self._follow(track, view, clock)
        self._boards = [(board, {owners[i] for i in board.lines}) for board in result.boards]

    def decide(self, view: View, clock: float, reads: bool) -> None:
        """After a detection and its readings."""
        found = [track for track in self._in(State.CANDIDATE) if not track.misses]
        contested: set[Track] = set()
        for olds, news in contests(self._in(State.SHOWN, State.HIDDEN), found):
            if not olds:
                if _is_convincing(news[0]):
                    self._show(news[0])
                continue
            is_ready = not reads or all(new.transcript.read_at > -math.inf for new in news)
            verdict = judge(olds, news, clock) if is_ready else Verdict.WAIT
            if verdict is Verdict.SAME:
                self._continue(olds, news, view, clock)
            elif verdict is Verdict.CHANGED:
                self._replace(olds, news)
            else:
                contested.update(olds)
        for track in self._in(State.CANDIDATE):
            is_read_twice = track.transcript.readings > 1
            if track.misses and track.match is Match.SAME and is_read_twice and _reads_well(track):
                self._believe_reader(track, view, clock)
        for track in self.tracks[:]:
            self._review(track, track in contested, clock, reads)
        self._part_overlapping()

    def renew(self, track: Track, clock: float) -> None:
        """End a track whose sighting has been overtaken by a surer reading, and go on under a new number."""
        assert track.reported
        heir, said = copy.copy(track), track.reported
        is_as_sharp = track.anchor.stack.crispness < math.sqrt(BLURRED) * said.crispness
        has_changed = said.score >= SURE and is_as_sharp and said.letters not in track.transcript.letters
        heir.previous_text = said.text if has_changed else None
        heir.number, heir.reported, heir.row_texts = next(self._numbers), None, ()
        heir.first_seen, heir.began_at = time.time(), clock
        self._end(track)
        self.tracks.append(heir)

    def _in(self, *states: State) -> list[Track]:
        return [track for track in self.tracks if track.state in states]

    def _in_rotation(self, tracks: Sequence[Track], most: int, deadline: Deadline) -> Iterator[Track]:
        for count, track in enumerate(sorted(tracks, key=lambda track: track.followed_at)[:most]):
            if count >= LEAST_FOLLOWED and not deadline.allows():
                return
            yield track

    def _follow(self, track: Track, view: View, clock: float) -> bool:
        stayed = track.anchor.follow(view)
        track.followed_at = clock
        if track.match is Match.SAME:
            track.absorb(view, clock)
        return stayed

    def _find_again(
        self, lines: Sequence[Line], owners: dict[int, Track], view: View, clock: float, deadline: Deadline
    ) -> bool:
        """Try each lost track on the nearest detection of its size that has no track."""
        lost = [track for track in self.tracks if track.match is Match.GONE and not track.has_lost_its_place]
        free = {i: np.array(line.quad) for i, line in enumerate(lines) if lost and i not in owners}
        count = len(free)
        for track in self._in_rotation(lost, MOST_FOLLOWED, deadline):
            quad = track.quad
            near = [i for i in free if is_near(quad, free[i])]
            if near:
                i = min(near, key=lambda i: math.dist(quad.mean(0), free[i].mean(0)))
                if track.anchor.find_at(view, free[i]):
                    track.absorb(view, clock)
                    del free[i]
        return len(free) < count

    def _believe_reader(self, track: Track, view: View, clock: float) -> None:
        """For a candidate that the detector finds only now and then, but that reads well."""
        ((olds, news),) = contests(self._in(State.SHOWN, State.HIDDEN), [track])
        if not olds:
            self._show(track)
        elif all(old.match is Match.SAME for old in olds) and reads_better(olds, news):
            self._continue(olds, news, view, clock)

    def _continue(self, olds: list[Track], news: list[Track], view: View, clock: float) -> None:
        """The longest candidate goes on under the oldest number."""
        old = min(olds, key=lambda track: track.number or 0)
        new = max(news, key=lambda track: sides(track.quad)[0])
        if len(olds) == len(news) == 1 and looks_no_better(old, new):
            old.anchor.match = Match.SAME
            old.absorb(view, clock)
            old.observe(new.line(), clock)
            self._end(new)
            return
        reported = [track.reported for track in olds if track.reported]
        said = Reported.joined(reported) if reported else None
        old.take_over(new)
        old.state = State.SHOWN
        for track in olds:
            if track is not old:
                track.reported = MERGED
                self._end(track)
        self._end(new)
        for track in [old, *(each for each in news if each is not new)]:
            is_news = track is not old and said and track.transcript.letters not in said.letters
            track.reported = None if is_news else said
            self._show(track)

    def _replace(self, olds: list[Track], news: list[Track]) -> None:
        shares = overlaps([new.quad for new in news], [old.quad for old in olds])[0]
        unchanged = unchanged_parts(letters_of(olds), [new.transcript.letters for new in news])
        for new, row, is_unchanged in zip(news, shares, unchanged, strict=True):
            if is_unchanged:
                new.reported = olds[int(row.argmax())].reported
            else:
                covered = [each.text for each, share in zip(olds, row, strict=True) if share and each.text]
                new.previous_text = " ".join(covered) or None
            self._show(new)
        for old in olds:
            self._end(old)

    def _review(self, track: Track, is_contested: bool, clock: float, reads: bool) -> None:
        if track.state is State.CANDIDATE:
            if track.misses > (CANDIDATE_MISSES if track.match is Match.SAME else 1):
                self._end(track)
            return
        if track.match is Match.SAME:
            track.doubts = 0
            is_there = not track.misses or is_contested or _reads_well(track)
            is_there |= track.misses <= (BRIDGED_MISSES if track.hits >= CONFIRMING_HITS else 0)
            # A detector that was short of time says little by missing a line, so its reading is awaited.
            is_there |= reads and self._was_cut_short and track.transcript.read_at == -math.inf
        else:
            track.doubts += 1
            is_there = is_contested and (track.match is Match.ALTERED or track.doubts <= BRIDGED_DOUBTS)
            is_there |= track.match is Match.ALTERED and track.doubts <= BRIDGED_DOUBTS
        if is_there and (track.state is State.SHOWN or track.match is Match.SAME):
            track.state, track.has_lost_its_place = State.SHOWN, False
            track.hits += track.misses > 0 and _reads_well(track)
        else:
            self._hide(track)
        if track.state is State.SHOWN or is_contested:
            track.seen_at = clock

    def expire(self, clock: float) -> None:
        for track in self._in(State.HIDDEN):
            is_flicker = track.hits < CONFIRMING_HITS and track.misses > BRIDGED_DOUBTS
            if is_flicker or clock - track.seen_at > REMEMBERED_S:
                self._end(track)

    def _part_overlapping(self) -> None:
        """Of two tracks in one place, the one that is detected, or else reads better, stays."""
        tracks = self._in(State.SHOWN, State.HIDDEN)
        if not any(track.misses for track in tracks):
            return
        tracks.sort(key=lambda t: (t.state is State.HIDDEN, t.misses > 0, -t.transcript.worth))
        quads = [track.quad for track in tracks]
        for i, j in np.argwhere(np.triu(overlaps(quads, quads)[1] > SAME_PLACE, 1)).tolist():
            winner, loser = tracks[i], tracks[j]
            if winner.state is not State.SHOWN or not loser.misses:
                continue
            ours, theirs = winner.transcript.letters, loser.transcript.letters
            says_no_more = not _reads_well(loser) or theirs in ours or is_part(theirs, ours)
            if loser.match is not Match.GONE and says_no_more:  # The two are one line.
                winner.reported = winner.reported or loser.reported
                loser.reported = MERGED
                self._end(loser)
            elif loser.state is State.SHOWN:
                self._hide(loser)

    def _show(self, track: Track) -> None:
        track.state, track.number = State.SHOWN, track.number or next(self._numbers)

    def _hide(self, track: Track) -> None:
        if track.number:
            track.state = State.HIDDEN
        else:
            self._end(track)

    def _end(self, track: Track) -> None:
        if track.state is not State.ENDED:
            track.state = State.ENDED
            self.tracks.remove(track)
            if track.number:
                self._ended.append(track)


def _reads_well(track: Track) -> bool:
    return track.transcript.score >= DOUBTFUL and len(track.transcript.letters) > 1


def _is_filling(track: Track) -> bool:
    return not track.reported and track.match is Match.SAME and track.anchor.stack.frames < DEPTH


def _is_convincing(track: Track) -> bool:
    return track.score >= SURE_SCORE or track.hits >= CONFIRMING_HITS - _reads_well(track)
