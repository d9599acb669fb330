"""Turns each frame's detections into lines that keep their number and hold still."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from ...result import Board, Line, Result
from .motion import View
from .track import Track

LEAST_IOU = 0.4  # of a track and the detection that continues it
SAME_PLACE = 0.5  # share of the smaller quad: two tracks that overlap this much are never both shown
BRIDGED_MISSES = 8  # frames for which a missed line is still shown, if its pixels are still there
REMEMBERED_S = 2.0  # for which a hidden line keeps its number
TENTATIVE_MISSES = 2
INSPECTIONS = 6  # tracks whose pixels are looked at in one frame, in rotation, to bound the time


def overlaps(these: Sequence[np.ndarray], those: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """For each pair of quads, the shared area over their union, and over the smaller one."""
    a, b = (np.array(quads, np.float32).reshape(-1, 4, 2) for quads in (these, those))
    near = ((a.min(1)[:, None] < b.max(1)) & (b.min(1) < a.max(1)[:, None])).all(2)
    shared = np.zeros(near.shape)
    for i, j in zip(*near.nonzero(), strict=True):
        shared[i, j] = cv2.intersectConvexConvex(a[i], b[j])[0]
    area_a, area_b = (np.array([max(cv2.contourArea(quad), 1e-6) for quad in quads]) for quads in (a, b))
    smaller = np.minimum.outer(area_a, area_b)
    shared = shared.clip(0, smaller)
    return shared / (np.add.outer(area_a, area_b) - shared), shared / smaller


def match(tracks: Sequence[Track], lines: Sequence[Line]) -> dict[int, Track]:
    """Pair the best overlaps first, and confirmed tracks before others. Keys are indices into `lines`."""
    iou = overlaps([track.quad for track in tracks], [np.array(line.quad) for line in lines])[0]
    pairs = [(tracks[i].confirmed, iou[i, j], i, j) for i, j in np.argwhere(iou >= LEAST_IOU).tolist()]
    matched: dict[int, Track] = {}
    taken = set()
    for *_, i, j in sorted(pairs, reverse=True):
        if i not in taken and j not in matched:
            matched[j] = tracks[i]
            taken.add(i)
    return matched


class Tracker:
    """For each frame: `move` or `cut`, detect from `lines`, then `update`."""

    def __init__(self) -> None:
        self.tracks: deque[Track] = deque()
        """The longest uninspected first."""
        self._shown: list[Track] = []
        self._ended: list[Track] = []
        self._boards: list[tuple[Board, set[Track]]] = []
        self._numbers = itertools.count(1)

    @property
    def settled(self) -> bool:
        """Another look at the same scene would decide nothing."""
        return all(track.confirmed and not track.disturbed for track in self.tracks) and not any(
            track.misses for track in self._shown
        )

    def lines(self) -> tuple[Line, ...]:
        return tuple(track.line() for track in self._shown)

    def boards(self) -> tuple[Board, ...]:
        return tuple(
            replace(board, lines=tuple(i for i, track in enumerate(self._shown) if track in members))
            for board, members in self._boards
        )

    def take_ended(self) -> list[Track]:
        ended, self._ended = self._ended, []
        return ended

    def move(self, motion: np.ndarray) -> None:
        for track in self.tracks:
            track.move(motion)

    def cut(self) -> None:
        self._ended += self.tracks
        self.tracks, self._shown, self._boards = deque(), [], []

    def update(self, result: Result, view: View, clock: float) -> None:
        matched = match(list(self.tracks), result.lines)
        for track in self.tracks:
            track.misses += 1
        found = [matched.get(i) or self._begin(line, clock) for i, line in enumerate(result.lines)]
        for track, line in zip(found, result.lines, strict=True):
            track.observe(line, view, clock)
        for track in self._rewritten(view, clock):
            self._end(track)
            i = found.index(track)
            found[i] = self._begin(result.lines[i], clock)
            found[i].observe(result.lines[i], view, clock)
        self._shown = self._choose_shown(found, view)
        for track in self._shown:
            track.number = track.number or next(self._numbers)
        self._boards = [(board, {found[i] for i in board.lines}) for board in result.boards]
        for track in [track for track in self.tracks if self._is_gone(track, clock)]:
            self._end(track)

    def sharpen(self, view: View, clock: float) -> None:
        """In place of `update` on a still frame, where the focus may improve and no thumbnail show it."""
        for track in [track for track in self._shown if not track.reported][:INSPECTIONS]:
            track.sharpen(view, clock)

    def _begin(self, line: Line, clock: float) -> Track:
        self.tracks.appendleft(Track(line, clock))
        return self.tracks[0]

    def _end(self, track: Track) -> None:
        self.tracks.remove(track)
        self._ended.append(track)

    def _is_gone(self, track: Track, clock: float) -> bool:
        if not track.confirmed:
            return track.misses > TENTATIVE_MISSES
        return track.misses > BRIDGED_MISSES and clock - track.detected_at > REMEMBERED_S

    def _rewritten(self, view: View, clock: float) -> list[Track]:
        due = [track for track in self.tracks if not track.misses][:INSPECTIONS]
        for track in due:
            self.tracks.remove(track)
            self.tracks.append(track)
        return [track for track in due if not track.inspect(view, clock)]

    def _convincing(self, found: list[Track]) -> list[Track]:
        """A new line where an old one was may be a piece of it, however sure the detector is."""
        new = [track for track in found if track.sure and not track.confirmed]
        if new and (old := [track.quad for track in self._shown if track.confirmed and track in self.tracks]):
            clashes = overlaps([track.quad for track in new], old)[1].max(1) > SAME_PLACE
            new = [track for track, clash in zip(new, clashes, strict=True) if not clash]
        return [track for track in found if track.confirmed or track in new]

    def _choose_shown(self, found: list[Track], view: View) -> list[Track]:
        """In the detector's reading order, with each missed line after the one that it followed before."""
        missed = [track for track in self._shown if track.confirmed and 0 < track.misses <= BRIDGED_MISSES]
        bridged = [track for track in missed[:INSPECTIONS] if track.is_still_there(view)]
        shown = self._convincing(found)
        if not bridged:
            return shown
        # A line that is found in pieces, or joined to the next, for a frame or two stays as it was.
        clashes = overlaps([t.quad for t in bridged], [t.quad for t in shown])[1] > SAME_PLACE
        rivals = {
            track: [shown[j] for j in row.nonzero()[0]] for track, row in zip(bridged, clashes, strict=True)
        }
        place = 0
        for track in self._shown:
            if track in rivals and not any(rival in self._shown for rival in rivals[track]):
                place -= sum(other in rivals[track] for other in shown[:place])
                shown = [other for other in shown if other not in rivals[track]]
                shown.insert(place, track)
            if track in shown:
                place = shown.index(track) + 1
        return shown
