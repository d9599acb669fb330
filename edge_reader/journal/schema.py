"""The journal's tables. docs/survey.md describes each column."""

from __future__ import annotations

import sqlite3

APPLICATION_ID = int.from_bytes(b"EdRd")
VERSION = 3
LARGEST_INTEGER = 2**63 - 1

# Each line as it was read. This is all of format 1, and its rows are never changed. They hold the crops, so
# rewriting them would take as much free space as the journal itself.
# AUTOINCREMENT, so that an id is not given out again after retention has emptied a table.
SIGHTINGS = """
    CREATE TABLE sightings (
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
    );
    CREATE INDEX sightings_by_time ON sightings (time)
"""

# The first holds all that a listing of signs needs, so that it is read from end to end and the table is not.
VIEW_INDEXES = """
    CREATE INDEX views_by_sign ON views (sign, id, time, utc_offset, source, worth, is_corrected, is_pinned);
    CREATE INDEX views_by_wording ON views (place, wording, sign)
"""

SURVEY = f"""
    CREATE TABLE photos (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        digest TEXT,
        page INTEGER,
        source TEXT NOT NULL,
        time REAL NOT NULL,
        utc_offset INTEGER,
        latitude REAL,
        longitude REAL,
        saved REAL NOT NULL,
        last_line INTEGER NOT NULL
    );
    CREATE INDEX photos_by_digest ON photos (digest, time);
    CREATE INDEX photos_by_saved ON photos (saved);
    CREATE INDEX photos_by_last_line ON photos (last_line);

    CREATE TABLE signs (id INTEGER PRIMARY KEY AUTOINCREMENT, point TEXT NOT NULL);

    CREATE TABLE views (
        id INTEGER PRIMARY KEY,
        sign INTEGER NOT NULL REFERENCES signs,
        photo INTEGER REFERENCES photos,
        number INTEGER,
        place TEXT,
        wording TEXT NOT NULL,
        scores TEXT NOT NULL,
        source TEXT,
        time REAL,
        utc_offset INTEGER,
        worth REAL NOT NULL DEFAULT 0,
        is_corrected INTEGER NOT NULL DEFAULT 0,
        is_pinned INTEGER NOT NULL DEFAULT 0,
        meaning TEXT
    );
    {VIEW_INDEXES};
    CREATE INDEX views_by_photo ON views (photo) WHERE photo IS NOT NULL;
    CREATE INDEX views_by_place ON views (place) WHERE photo IS NOT NULL;

    CREATE TABLE lines (
        id INTEGER PRIMARY KEY REFERENCES sightings,
        view INTEGER NOT NULL REFERENCES views,
        number INTEGER,
        saved REAL NOT NULL,
        utc_offset INTEGER,
        previous_text TEXT,
        row_texts TEXT,
        video_time REAL,
        language TEXT,
        romanized TEXT,
        meaning TEXT,
        corrected_text TEXT,
        corrected_script TEXT,
        corrected_language TEXT,
        row INTEGER,
        cell INTEGER,
        direction TEXT
    );
    CREATE INDEX lines_by_view ON lines (view);
    CREATE INDEX lines_by_saved ON lines (saved);

    CREATE TABLE clock (age REAL NOT NULL, time REAL);
    INSERT INTO clock VALUES (0, NULL)
"""

EVENTS = """
    CREATE TABLE events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        source TEXT NOT NULL,
        time REAL NOT NULL,
        utc_offset INTEGER,
        video_time REAL,
        saved REAL NOT NULL,
        kind TEXT NOT NULL,
        row TEXT,
        previous_row TEXT,
        text TEXT,
        language TEXT,
        meaning TEXT
    );
    CREATE INDEX events_by_saved ON events (saved)
"""


def create(database: sqlite3.Connection, statements: str) -> None:
    """Unlike `executescript`, this stays inside the caller's transaction."""
    for statement in statements.split(";"):
        database.execute(statement)


def insert(database: sqlite3.Connection, table: str, **values: object) -> int:
    """Add a row, and give its id."""
    statement = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    return database.execute(statement, tuple(values.values())).lastrowid or 0
