"""Messages that the broker has not yet acknowledged, kept on the disk so that they outlast a power cut."""

from __future__ import annotations

import secrets
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from ..errors import OutputError

APPLICATION_ID = int.from_bytes(b"EdOb")
VERSION = 1
MOST_MESSAGES = 500_000
SCHEMA = f"""
    BEGIN;
    CREATE TABLE messages (id INTEGER PRIMARY KEY AUTOINCREMENT, payload TEXT NOT NULL);
    CREATE TABLE device (id TEXT NOT NULL);
    INSERT INTO device VALUES ('{{}}');
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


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
            self.size = self._one("SELECT count(*) FROM messages")
        except sqlite3.Error as error:
            self._database.close()
            busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            raise OutputError(f"mqtt.outbox {path}: {'another server uses it' if busy else error}") from None

    def put(self, payloads: Sequence[str]) -> None:
        if self.size + len(payloads) > MOST_MESSAGES:
            raise sqlite3.OperationalError(f"it is full, with {self.size} messages")
        with self._database:
            self._database.executemany("INSERT INTO messages (payload) VALUES (?)", zip(payloads))
        self.size += len(payloads)

    def oldest(self, after: int, count: int) -> dict[int, str]:
        query = "SELECT id, payload FROM messages WHERE id > ? ORDER BY id LIMIT ?"
        return dict(self._database.execute(query, (after, count)))

    def remove(self, through: int) -> None:
        with self._database:
            removed = self._database.execute("DELETE FROM messages WHERE id <= ?", (through,)).rowcount
        self.size -= removed

    def close(self) -> None:
        self._database.close()

    def _one(self, query: str) -> int:
        return int(self._database.execute(query).fetchone()[0])
