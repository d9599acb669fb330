"""The journal's file: its schema, its version, and what SQLite's errors mean to a user."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..errors import JournalError

APPLICATION_ID = int.from_bytes(b"EdRd")
SCHEMA_VERSION = 1
LOCK_WAIT_S = 10.0

# AUTOINCREMENT, so that an id is not given out again after retention has emptied the table.
SCHEMA = (
    """CREATE TABLE sightings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time REAL NOT NULL,
        source TEXT NOT NULL,
        script TEXT NOT NULL,
        score REAL NOT NULL,
        vertical INTEGER NOT NULL,
        text TEXT,
        text_score REAL,
        track INTEGER,
        quad TEXT NOT NULL,
        latitude REAL,
        longitude REAL,
        crop BLOB
    )""",
    "CREATE INDEX sightings_by_time ON sightings (time)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {SCHEMA_VERSION}",
)

CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_BUSY: "another program has it locked",
    sqlite3.SQLITE_READONLY: "there is no permission to write to it and to its folder",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened; check its folder, the permissions and the free space",
    sqlite3.SQLITE_NOTADB: "it is not a journal",
    sqlite3.SQLITE_CORRUPT: "it is damaged; move it aside to start a new one",
}


class DiskError(JournalError):
    """The disk took no more. Unlike a wrong path, this may pass."""


@contextmanager
def connect(path: Path, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """Open in SQLite's rollback mode.

    With a write-ahead log, a copy of the one file would lack the newest rows, and a full disk could
    not even be read. Readers too open for writing where they may, to undo a write that was cut off.
    """
    uri = f"{path.absolute().as_uri()}?mode={'rwc' if create else 'rw'}"
    try:
        with closing(sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_S, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            yield database
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        kind = DiskError if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) else JournalError
        raise kind(f"journal {path}: {CAUSES.get(code, error)}") from error


def has_schema(database: sqlite3.Connection, path: Path) -> bool:
    """False for an empty file. Anything else that is not a journal of this version is an error."""
    application, version, objects = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application or objects):
        return False
    if application != APPLICATION_ID:
        raise JournalError(f"journal {path}: it is another program's database")
    if version != SCHEMA_VERSION:
        raise JournalError(
            f"journal {path}: it has schema version {version}, and this edge-reader knows {SCHEMA_VERSION}"
        )
    return True


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """All that the block writes is on the disk when it ends, or none of it is.

    Each transaction opens the file anew, so a journal that was moved away is followed by a new one.
    """
    with connect(path, create=True) as database:
        # EXTRA also syncs the folder, without which a power cut could undo the last commit.
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute("PRAGMA secure_delete = ON")
        database.execute("BEGIN IMMEDIATE")
        if not has_schema(database, path):
            for statement in SCHEMA:
                database.execute(statement)
        yield database
        database.execute("COMMIT")
