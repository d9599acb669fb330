"""Writes a journal on a thread of its own, so that a slow or full disk never holds up a frame."""

from __future__ import annotations

import atexit
import logging
import threading
from collections import deque
from contextlib import suppress
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Self

from ..errors import JournalError
from ..sightings import Event, Sighting
from . import clock, rows
from .database import DiskError, check_writable, transaction
from .photo import Photo
from .retention import Retention
from .schema import LARGEST_INTEGER

log = logging.getLogger(__name__)

BACKLOG_BYTES = 64 * 2**20
SIGHTING_BYTES = 2048
"""What a waiting event, or a sighting without its crop, is taken to weigh."""
BATCH_ROWS = 200
RETRY_S = 2.0
RETENTION_PERIOD_S = 600.0

Item = Sighting | Photo | Event


def sightings_of(item: Item) -> tuple[Sighting, ...]:
    if isinstance(item, Event):
        return ()
    return item.sightings if isinstance(item, Photo) else (item,)


def check_storable(item: Item) -> None:
    """Raise a `JournalError` for a number that cannot be stored, since it would hold up all that follows."""
    numbers: list[float | None] = [item.time]
    numbers += [item.utc_offset, item.page] if isinstance(item, Photo) else [item.video_time]
    for each in sightings_of(item):
        line = each.line
        numbers += [each.time, each.video_time, line.score, line.text_score, line.track, *chain(*line.quad)]
    placed = (each for each in (item, *sightings_of(item)) if not isinstance(each, Event))
    # A position that is not a number is stored as none.
    degrees = [value for each in placed for value in each.position or () if value == value]
    if not all(abs(number or 0) <= LARGEST_INTEGER for number in numbers + degrees):
        raise JournalError(
            f"a time, score, position or corner from {item.source} is not a number, or too large"
        )


def weight(item: Item) -> int:
    crops = [0 if sighting.crop is None else sighting.crop.nbytes for sighting in sightings_of(item)]
    return SIGHTING_BYTES * max(len(crops), 1) + sum(crops)


class Journal:
    """A journal that is open for writing. Safe to share between threads; several processes may share a file.

    A path that cannot be a journal raises `JournalError` here. Later trouble, such as a full disk, is
    logged once and shown by `error`, while sightings wait in memory and are tried again.
    Nothing is deleted unless `keep_days` or `keep_rows` is given. They are applied at once, or with
    `defer_retention` at `apply_retention`, at the first sighting or after ten minutes.
    """

    def __init__(
        self,
        path: str | PathLike[str],
        *,
        keep_days: float | None = None,
        keep_rows: int | None = None,
        defer_retention: bool = False,
    ) -> None:
        self.path = Path(path).expanduser().absolute()
        self.saved = 0
        """How many sightings are on the disk for good."""
        self.lost = 0
        """How many were given up: the backlog was full, or the journal closed without a working disk."""
        self.saved_events = self.lost_events = 0
        """The same for events."""
        self.repeats = 0
        """How many photos were passed over, because the journal had them already."""
        self._retention = Retention(keep_days, keep_rows)
        self._retention_due = bool(self._retention) and not defer_retention
        self._backlog: deque[Item] = deque()
        self._items_done = self._photos_lost = 0
        self._backlog_bytes = 0
        self._changed = threading.Condition()
        self._closed = False
        self._error: str | None = None
        self._failures = 0
        if not self.path.parent.is_dir():
            raise JournalError(f"journal {self.path}: there is no folder {self.path.parent}")
        try:
            check_writable(self.path)
        except DiskError as error:
            self._fail(str(error))
        self._thread = threading.Thread(target=self._run, name="journal", daemon=True)
        self._thread.start()
        atexit.register(self._finish)

    @property
    def error(self) -> str | None:
        """Why sightings are not being saved just now, or None while all is well."""
        return self._error

    @property
    def healthy(self) -> bool:
        return self._error is None

    @property
    def pending(self) -> int:
        """How many sightings wait in memory."""
        with self._changed:
            return sum(len(sightings_of(item)) for item in self._backlog)

    def add(self, sighting: Item, *, wait: bool = False) -> None:
        """Hand over an event or a sighting, whose crop must not change afterwards, and return at once.

        A `Photo` is saved whole, with all its lines or with none, unless the journal has it already.
        A caller that can outrun a working disk, and has no camera to keep up with, passes `wait=True`
        to pause while the backlog is full.
        """
        check_storable(sighting)
        with self._changed:
            if wait:
                self._changed.wait_for(lambda: self._backlog_bytes < BACKLOG_BYTES or not self.healthy)
            if self._closed:
                raise JournalError(f"journal {self.path}: it is closed")
            if self._backlog_bytes >= BACKLOG_BYTES:
                self._lose(sighting)
                self._report(self._error or f"journal {self.path}: the disk cannot keep up")
                return
            self._backlog.append(sighting)
            self._backlog_bytes += weight(sighting)
            self._changed.notify_all()

    def apply_retention(self) -> None:
        """Have what is too old deleted, and return at once."""
        with self._changed:
            self._retention_due = bool(self._retention)
            self._changed.notify_all()

    def flush(self) -> None:
        """Return when all that waits now is on the disk, or raise `JournalError` at the next failure."""
        with self._changed:
            target, failures = self._items_done + len(self._backlog), self._failures
            self._changed.wait_for(lambda: self._items_done >= target or self._failures > failures)
            if self._items_done < target:
                raise JournalError(self._error or f"journal {self.path}: a write failed")

    def close(self) -> None:
        """Save what waits. Raises `JournalError` if anything since opening was lost."""
        self._finish()
        atexit.unregister(self._finish)
        if self.lost or self._photos_lost or self.lost_events:
            cause = self._error or f"journal {self.path}: the disk was full or too slow for a while"
            others = {"photos": self._photos_lost, "events": self.lost_events}
            more = "".join(f", nor were {count} {noun}" for noun, count in others.items() if count)
            raise JournalError(
                f"{cause}; {self.lost} of {self.lost + self.saved} sightings were not saved{more}"
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _finish(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()

    def _run(self) -> None:
        unfinished = not self.healthy  # A disk that was full at the start is tried again.
        while True:
            with self._changed:
                if not unfinished:
                    idle_s = RETENTION_PERIOD_S if self._retention else None
                    self._changed.wait_for(
                        lambda: self._backlog or self._closed or self._retention_due, idle_s
                    )
                self._retention_due = False
                batch, closed = list(islice(self._backlog, BATCH_ROWS)), self._closed
            if closed and not batch:
                return
            try:
                unfinished = self._save(batch)
            # Whatever went wrong must show in the health, and not end this thread in silence.
            except Exception as error:
                unfinished = True
                with self._changed:
                    self._fail(str(error) if isinstance(error, JournalError) else f"journal: {error!r}")
                    if closed:
                        while self._backlog:
                            self._lose(self._backlog.pop())
                        return
                    self._changed.wait_for(lambda: self._closed, RETRY_S)

    def _save(self, batch: list[Item]) -> bool:
        """Write one batch, and say whether retention has more to delete."""
        saved = repeats = 0
        try:
            with transaction(self.path) as database:
                now = clock.advance(database)
                for item in batch:
                    if isinstance(item, Sighting):
                        rows.add_track(database, item, now)
                    elif isinstance(item, Event):
                        rows.add_event(database, item, now)
                    elif not rows.add_photo(database, item, now):
                        repeats += 1
                        continue
                    saved += len(sightings_of(item))
                unfinished = self._retention.apply(database, now)
        except DiskError:
            # New rows reuse the space of expired ones, so deleting on its own may let the next try pass.
            if self._retention:
                with suppress(DiskError), transaction(self.path) as database:
                    self._retention.apply(database, clock.advance(database))
            raise
        with self._changed:
            for _ in batch:
                self._backlog_bytes -= weight(self._backlog.popleft())
            self._items_done += len(batch)
            self.saved += saved
            self.saved_events += sum(isinstance(item, Event) for item in batch)
            self.repeats += repeats
            self._report(None)
            self._changed.notify_all()
        return unfinished

    def _lose(self, item: Item) -> None:
        self.lost += len(sightings_of(item))
        self._photos_lost += isinstance(item, Photo)
        self.lost_events += isinstance(item, Event)

    def _fail(self, message: str) -> None:
        with self._changed:
            self._failures += 1
            self._report(message)
            self._changed.notify_all()

    def _report(self, error: str | None) -> None:
        if error and error != self._error:
            log.error("%s. Detection goes on, and saving will be tried again.", error)
        elif self._error and not error:
            log.warning("journal %s: saving works again; %d sightings lost so far", self.path, self.lost)
        self._error = error
