"""The journal's file: opening it in any format, and what SQLite's errors mean to a user."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..errors import JournalError
from ..text import fold
from . import schema
from .migration import migrate

LOCK_WAIT_S = 10.0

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
    if create:
        # Positions and crops are for the owner alone. If this fails, SQLite says why.
        with suppress(OSError):
            os.close(os.open(os.path.realpath(path), os.O_CREAT | os.O_EXCL, 0o600))
    elif not path.is_file():
        raise JournalError(f"journal {path}: there is no such file")
    try:
        with _opened(_uri(path, "rwc" if create else "rw")) as database:
            yield database
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        kind = DiskError if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR) else JournalError
        raise kind(f"journal {path}: {CAUSES.get(code, error)}") from error


def _uri(path: Path, mode: str) -> str:
    return f"{path.absolute().as_uri()}?mode={mode}"


def _opened(uri: str) -> closing[sqlite3.Connection]:
    database = sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_S, isolation_level=None)
    database.row_factory = sqlite3.Row
    database.create_function("fold", 1, fold, deterministic=True)
    return closing(database)


def version_of(database: sqlite3.Connection, path: Path) -> int:
    """0 for an empty file. Anything else that is not a journal of a known format is an error."""
    application, version, objects = database.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application or objects):
        return 0
    if application != schema.APPLICATION_ID:
        raise JournalError(f"journal {path}: it is another program's database")
    if not 1 <= version <= schema.VERSION:
        raise JournalError(
            f"journal {path}: it has schema version {version}, "
            f"and this edge-reader knows up to {schema.VERSION}"
        )
    return int(version)


def check_readable(path: Path) -> None:
    """Raise a `JournalError` unless this is a journal of a known format. It waits for no migration."""
    with connect(path) as database:
        version_of(database, path)


def check_writable(path: Path) -> None:
    """Make a new journal or try an existing one, without the wait for a migration."""
    with connect(path, create=True) as database:
        if version_of(database, path):
            # SQLite opens a read-only file in silence, and complains only at the first write.
            database.execute("DELETE FROM sightings WHERE 0")
            return
    with transaction(path):
        pass


@contextmanager
def transaction(path: Path, *, create: bool = True) -> Iterator[sqlite3.Connection]:
    """All that the block writes is on the disk when it ends, or none of it is. That goes for a migration too.

    Each transaction opens the file anew, so a journal that was moved away is followed by a new one.
    """
    with connect(path, create=create) as database:
        # EXTRA also syncs the folder, without which a power cut could undo the last commit.
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute("PRAGMA secure_delete = ON")
        database.execute("BEGIN IMMEDIATE")
        migrate(database, version_of(database, path))
        yield database
        database.execute("COMMIT")


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the journal in today's format. An older file is left alone, and a temporary copy migrated."""
    path = path.expanduser()
    with connect(path) as database:
        if version_of(database, path) == schema.VERSION:
            yield database
            return
        with _opened("") as copy:
            copy.execute("ATTACH ? AS stored", (_uri(path, "rw"),))
            copy.execute("BEGIN")
            migrate(copy, _copy_tables(copy))
            copy.execute("COMMIT")
            yield copy


def _copy_tables(copy: sqlite3.Connection) -> int:
    """Copy the attached journal, and return its version.

    The table `sightings` holds the crops and no migration changes it, so SQLite is left to find it in place.
    """
    query = """
        SELECT type, name, sql FROM stored.sqlite_master
        WHERE tbl_name IN ('photos', 'signs', 'views', 'lines', 'clock', 'events') AND sql NOT NULL
        ORDER BY type DESC"""
    for kind, name, definition in copy.execute(query).fetchall():
        copy.execute(definition)
        if kind == "table":
            copy.execute(f"INSERT INTO main.{name} SELECT * FROM stored.{name}")
    return int(copy.execute("PRAGMA stored.user_version").fetchone()[0])
