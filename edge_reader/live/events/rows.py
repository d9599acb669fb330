"""Follows a board's rows by what they say, wherever they stand, and tells how they change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...result import DOUBTFUL
from ...scripts import script_of_text
from ...sightings import EventKind
from ...text import similarity
from ..tracking.geometry import thickness
from ..tracking.track import State, Track
from ..tracking.transcript import SURE_TEXT, words_of
from .repeats import is_misreading

HOLD_S = 0.4  # for which a new row must stand still, and say the same, before it is told
PATIENCE_S = 2.0  # for which such a row waits for the rest of the board to finish changing
PAGE_S = 30.0  # for which a row that may be on another page counts as present


class RowChange(NamedTuple):
    kind: EventKind
    clock: float
    row: tuple[str, ...]
    previous_row: tuple[str, ...] = ()


class Row:
    """The cells of a row at one moment. A doubtful cell is a part of its text, but no reason for an event."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        self.tracks = tracks
        self.legible = {track: track.transcript.key for track in tracks if track.transcript.score >= DOUBTFUL}
        """The key of each cell that is not doubtful."""
        self.cells = tuple(track.text or "" for track in tracks)
        self.key = "".join(track.transcript.key for track in tracks)
        self.words = words_of(" ".join(self.cells))
        self.score = min(track.transcript.score for track in tracks)
        self.quads = np.array([track.quad for track in tracks])

    @property
    def is_unchanged(self) -> bool:
        """Whether each cell's track goes on, shown or hidden, and has not overtaken what was told."""
        return not any(t.is_over or t.transcript.overtakes(key, DOUBTFUL) for t, key in self.legible.items())

    @property
    def rest_s(self) -> float:
        return min(track.rest_s for track in self.legible)

    @property
    def began_at(self) -> float:
        return max(track.transcript.changed_at for track in self.legible)

    @property
    def last_seen(self) -> float:
        return min(track.anchor.same_at for track in self.legible)

    @property
    def is_hidden(self) -> bool:
        return any(track.state is not State.SHOWN for track in self.legible)

    def reads_like(self, other: Row) -> bool:
        is_unsure = min(self.score, other.score) < SURE_TEXT
        return self.key == other.key or (is_unsure and is_misreading(self.key, other.key))

    def is_in_place_of(self, other: Row) -> bool:
        """Say whether any cell stands where one of the other row's does, or begins or ends there."""
        middles = np.linalg.norm(self.quads.mean(1)[:, None] - other.quads.mean(1), axis=2)
        corners = np.linalg.norm(self.quads[:, None] - other.quads, axis=3)
        return bool(min(middles.min(), corners.min()) < thickness(self.quads[0]) / 2)

    def is_translation_of(self, other: Row) -> bool:
        """Say whether the words in which the rows differ are in different scripts."""
        ours, theirs = (
            {script_of_text(word) for word in set(one.words) - set(two.words) if word.isalpha()}
            for one, two in ((self, other), (other, self))
        )
        return bool(ours and theirs) and ours.isdisjoint(theirs)

    def is_change_of(self, other: Row, is_alone: bool) -> bool:
        """Say whether this is the other row with a cell changed. It `is_alone` if no other row has gone."""
        shared = (Counter(self.words) & Counter(other.words)).total()
        is_alike = 2 * shared >= max(len(self.words), len(other.words))
        if self.is_translation_of(other):
            return False
        if is_alike and self.words[:1] == other.words[:1]:
            return True
        only_digits_differ = [*filter(str.isalpha, self.key)] == [*filter(str.isalpha, other.key)]
        is_one_cell = len(self.cells) == len(other.cells) == 1
        return (is_alike or only_digits_differ or (is_one_cell and is_alone)) and self.is_in_place_of(other)


@dataclass(eq=False)
class Entry:
    """A row that has been told."""

    row: Row
    left_at: float | None = None
    """When it went out of view."""
    recurs: bool = False
    """It has come back before, so the board shows it in turn with others."""


class Rows:
    """Whoever applies the changes in order holds the rows of all of the board's pages."""

    def __init__(self) -> None:
        self._entries: list[Entry] = []
        self._gone: list[tuple[float, Row]] = []
        """Rows lately told as removed or changed, in case they come back."""
        self._fresh: list[Row] = []
        self._stale: list[Entry] = []
        """With `_fresh`, how the view differs from what has been told."""
        self._waiting_since = 0.0

    @property
    def is_waiting(self) -> bool:
        return bool(self._fresh or self._stale)

    def awaits(self, track: Track) -> bool:
        """Say whether a track is in a row that has yet to be told."""
        return any(track in row.tracks for row in self._fresh)

    def update(self, shown: Sequence[Sequence[Track]], clock: float, is_busy: bool) -> list[RowChange]:
        """Compare the tracks in view, row by row, with what has been told.

        Rows that move together are judged together, so this waits while the board `is_busy` changing.
        """
        in_view = [entry for entry in self._entries if entry.left_at is None]
        told = {track for entry in in_view if entry.row.is_unchanged for track in entry.row.legible}
        fresh = [
            Row(tracks)
            for tracks in shown
            if any(track not in told and track.transcript.score >= DOUBTFUL for track in tracks)
        ]
        touched = {track for row in fresh for track in row.tracks}
        stale = [e for e in in_view if not (e.row.is_unchanged and touched.isdisjoint(e.row.legible))]
        # A board that rewrites its rows one after another shows each of them twice for a moment.
        staying = {entry.row.key for entry in in_view if entry not in stale and not entry.row.is_hidden}
        is_moving = stale and any(row.key in staying and clock - row.began_at < PATIENCE_S for row in fresh)
        if is_moving or not self.is_waiting:
            self._waiting_since = clock
        self._fresh, self._stale = fresh, stale
        is_busy = is_busy or any(row.rest_s < HOLD_S for row in fresh)
        is_due = self.is_waiting and clock - self._waiting_since >= (PATIENCE_S if is_busy else HOLD_S / 2)
        return self._expire(clock) + (self.tell(clock, HOLD_S) if is_due else [])

    def tell(self, clock: float, least_rest_s: float = 0) -> list[RowChange]:
        """Stop waiting, but for the rows that have not rested so long and those in whose place they stand."""
        restless = [row for row in self._fresh if row.rest_s < least_rest_s]
        fresh = [row for row in self._fresh if row not in restless]
        stale = [entry for entry in self._stale if not any(row.is_in_place_of(entry.row) for row in restless)]
        self._fresh, self._stale, self._waiting_since = restless, [], clock
        return self._compare(fresh, stale, clock)

    def _expire(self, clock: float) -> list[RowChange]:
        self._gone = [(when, row) for when, row in self._gone if clock - when < PAGE_S]
        old = [e for e in self._entries if e.left_at is not None and clock - e.left_at > PAGE_S]
        return [self._remove(entry, clock) for entry in old]

    def _compare(self, fresh: list[Row], stale: list[Entry], clock: float) -> list[RowChange]:
        """Seek each fresh row among those that were told, and pair the rest with those that have gone."""
        away = stale + [entry for entry in self._entries if entry.left_at is not None]
        hidden = [entry for entry in self._entries if entry not in away and entry.row.is_hidden]
        news, have_moved, is_page = [], False, False
        for row in fresh:
            entry = _likest(row, [each for each in away + hidden if row.reads_like(each.row)])
            if not entry:
                news.append(row)
                continue
            (away if entry in away else hidden).remove(entry)
            if entry.left_at is not None:
                entry.recurs = is_page = True
            elif not row.is_in_place_of(entry.row):
                have_moved = True
                for track in row.tracks:
                    track.note_move()
            entry.row, entry.left_at = row, None
        is_alone = not is_page and sum(entry.left_at is None for entry in away) == 1
        changes = [self._add(row, away, clock, is_alone, have_moved) for row in news]

        # Several rows that go at once may be a page that will return, unless others have closed the gap.
        removals, out_of_view = [], away + hidden
        for entry in [entry for entry in away if entry.left_at is None]:
            entry.left_at = clock
            is_translated = any(
                row.is_in_place_of(entry.row) and row.is_translation_of(entry.row) for row in news
            )
            gone_with_it = sum(abs(e.row.last_seen - entry.row.last_seen) < PATIENCE_S for e in out_of_view)
            if not entry.recurs and (have_moved or not (gone_with_it > 1 or is_page or is_translated)):
                removals.append(self._remove(entry, clock))
        return removals + changes

    def _add(self, row: Row, away: list[Entry], clock: float, is_alone: bool, have_moved: bool) -> RowChange:
        """Tell a row as new, or as a change of one that is `away`, which is then taken out of that list."""
        recurs = any(row.reads_like(gone) for _, gone in self._gone)
        # Two rows that have both come back take turns, and neither is a change of the other.
        others = (entry for entry in away if not (recurs and entry.recurs))
        earlier = _likest(
            row, [each for each in others if row.is_change_of(each.row, is_alone and each.left_at is None)]
        )
        if have_moved and not (earlier and row.is_in_place_of(earlier.row)):
            for track in row.tracks:  # What stood in their places belongs to another row.
                track.note_change(None)
        self._entries.append(
            Entry(row, recurs=recurs or bool(earlier and earlier.recurs and earlier.left_at))
        )
        if not earlier:
            return RowChange(EventKind.ADDED, row.began_at, row.cells)
        away.remove(earlier)
        self._remove(earlier, clock)
        when = max(row.began_at, earlier.row.last_seen)
        return RowChange(EventKind.CHANGED, when, row.cells, earlier.row.cells)

    def _remove(self, entry: Entry, clock: float) -> RowChange:
        self._entries.remove(entry)
        self._gone.append((clock, entry.row))
        return RowChange(EventKind.REMOVED, entry.row.last_seen, entry.row.cells)


def _likest(row: Row, entries: Sequence[Entry]) -> Entry | None:
    return max(
        entries, key=lambda e: (similarity(row.key, e.row.key), row.is_in_place_of(e.row)), default=None
    )
