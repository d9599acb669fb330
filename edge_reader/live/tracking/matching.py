"""Which detections continue which tracks, and which candidates stand in whose place."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...finding.overlaps import overlaps
from ...layout import join_groups
from ...result import Line
from .anchor import Match
from .geometry import sides, thickness
from .track import State, Track
from .transcript import words_of

LEAST_IOU = 0.5  # of a track and the detection that continues it
SAME_PLACE = 0.4  # share of the smaller quad: two tracks that overlap this much are never both shown
NEAR = 4.0  # line heights, within which a line that was lost may be found again


def claim(tracks: Sequence[Track], lines: Sequence[Line]) -> dict[int, Track]:
    """Return the track that each detection continues, by its index. A track with a number comes first."""
    tracks = [t for t in tracks if t.is_intact or t.state is State.CANDIDATE]
    iou = overlaps([track.quad for track in tracks], [np.array(line.quad) for line in lines])[0]
    pairs = [(bool(tracks[i].number), iou[i, j], i, j) for i, j in np.argwhere(iou >= LEAST_IOU).tolist()]
    owners: dict[int, Track] = {}
    taken = set()
    for *_, i, j in sorted(pairs, reverse=True):
        if i in taken or j in owners:
            continue
        if not tracks[i].is_intact or tracks[i].anchor.frames_alike(lines[j]):
            owners[j] = tracks[i]
            taken.add(i)
    return owners


def rivals(numbered: list[Track], found: list[Track]) -> Iterator[tuple[list[Track], list[Track]]]:
    """Yield groups of numbered tracks and of the candidates in their place, each in reading order."""
    if not found:
        return
    linked = overlaps([t.quad for t in found], [t.quad for t in numbered])[1] > SAME_PLACE
    for j, old in enumerate(numbered):
        if old.state is not State.SHOWN or old.match is Match.GONE:
            same = [
                i for i, new in enumerate(found) if _says_the_same(old, new) and is_near(old.quad, new.quad)
            ]
            if old.state is State.ADRIFT:
                linked[:, j] = False
            if same and not (linked[:, j].any() or linked[same[0]].any()):
                linked[same[0], j] = True
    for rows in join_groups([[i] for i in range(len(found))], np.argwhere(linked @ linked.T)):
        olds = [numbered[j] for j in np.flatnonzero(linked[rows].any(0))]
        # A line that is in view has the better claim to its place than one that was lost there.
        olds = [old for old in olds if old.state is State.SHOWN] or olds
        yield _in_reading_order(olds), _in_reading_order([found[i] for i in rows])


def is_near(quad: np.ndarray, other: np.ndarray) -> bool:
    """Say whether two quads are close together, and about as long as each other."""
    ours, theirs = max(sides(quad)), max(sides(other))
    reach = NEAR * thickness(quad)
    return abs(ours - theirs) < 0.25 * ours and math.dist(quad.mean(0), other.mean(0)) < max(reach, ours / 2)


def unchanged_parts(was: str, parts: Sequence[str]) -> list[bool]:
    """Say which pieces of a changed line are words of the old text. Platform 3 is not the 3 of 10:30."""
    words = set(words_of(was))
    kept = [bool(part) and words.issuperset(words_of(part)) for part in parts]
    # Where words have only gone, any piece may have lost them.
    return [False] * len(parts) if all(kept) else kept


def _says_the_same(old: Track, new: Track) -> bool:
    return bool(old.transcript.key) and old.transcript.key == new.transcript.key


def _in_reading_order(tracks: list[Track]) -> list[Track]:
    if len(tracks) < 2:
        return tracks
    line = max(tracks, key=lambda track: sides(track.quad)[0]).line()
    direction = np.subtract(line.quad[3 if line.vertical else 1], line.quad[0])
    return sorted(tracks, key=lambda track: float(track.quad.mean(0) @ direction))
