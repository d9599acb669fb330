"""Messages that the broker has not yet acknowledged, kept on the disk so that they outlast a power cut."""

from __future__ import annotations

import secrets
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from ..errors import OutputError

APPLICATION_ID = int.from_bytes(b"EdOb")
VERSION = 1
"""A further queue needs no new version, since a release passes over the tables that it does not know."""
MOST_MESSAGES = 500_000
QUEUE = "CREATE TABLE {} (id INTEGER PRIMARY KEY AUTOINCREMENT, payload TEXT NOT NULL)"
SCHEMA = f"""
    BEGIN;
    {QUEUE.format("messages")};
    CREATE TABLE device (id TEXT NOT NULL);
    INSERT INTO device VALUES ('{{}}');
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class Queue:
    """The waiting messages of the subtopic `name`, oldest first.

    Its table is made with the first message, so that opening an outbox needs no room on the disk.
    """

    def __init__(self, database: sqlite3.Connection, table: str, name: str) -> None:
        self.name, self._database, self._table = name, database, table
        self._has_table = bool(database.execute(f"PRAGMA table_info({table})").fetchall())
        self.size = database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] if self._has_table else 0

    def put(self, payloads: Sequence[str]) -> None:
        if self.size + len(payloads) > MOST_MESSAGES:
            raise sqlite3.OperationalError(f"it is full, with {self.size} {self.name}")
        if not self._has_table:
            self._database.execute(QUEUE.format(self._table))
            self._has_table = True
        with self._database:
            self._database.executemany(f"INSERT INTO {self._table} (payload) VALUES (?)", zip(payloads))
        self.size += len(payloads)

    def oldest(self, after: int, count: int) -> list[tuple[int, str]]:
        """The row and the payload of the first `count` messages past the row `after`."""
        query = f"SELECT id, payload FROM {self._table} WHERE id > ? ORDER BY id LIMIT ?"
        return self._database.execute(query, (after, count)).fetchall() if self._has_table else []

    def remove(self, rows: Sequence[int]) -> None:
        with self._database:
            removed = self._database.executemany(
                f"DELETE FROM {self._table} WHERE id = ?", zip(rows)
            ).rowcount
        self.size -= removed


class Outbox:
    """For one thread at a time. After the constructor, trouble with the disk is an `sqlite3.Error`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
            self._database = sqlite3.connect(path, timeout=0, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise OutputError(f"mqtt.outbox {path}: {getattr(error, 'strerror', error)}") from None
        try:
            # The lock is held until the end: a second server would send every message twice.
            self._database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            if not self._one("SELECT count(*) FROM sqlite_master"):
                self._database.executescript(SCHEMA.format(secrets.randbits(63)))
            if (self._one("PRAGMA application_id"), self._one("PRAGMA user_version")) != (
                APPLICATION_ID,
                VERSION,
            ):
                raise sqlite3.DatabaseError(f"this is not an outbox of version {VERSION}")
            self.device = self._one("SELECT id FROM device")
            self.sightings = Queue(self._database, "messages", "sightings")
            self.events = Queue(self._database, "events", "events")
        except sqlite3.Error as error:
            self._database.close()
            busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            raise OutputError(f"mqtt.outbox {path}: {'another server uses it' if busy else error}") from None

    def close(self) -> None:
        self._database.close()

    def _one(self, query: str) -> int:
        return int(self._database.execute(query).fetchone()[0])
