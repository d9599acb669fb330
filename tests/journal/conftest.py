import shutil
import sqlite3
from itertools import chain, count
from pathlib import Path

import numpy as np
import pytest

from edge_reader import Line, Script
from edge_reader.journal import Journal, Photo, writer
from edge_reader.scripts import script_of_text
from edge_reader.sightings import Sighting

RELEASED = Path(__file__).parents[1] / "released"
QUAD = ((1.0, 2.0), (90.5, 2.0), (90.5, 30.0), (1.0, 30.0))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "seen #1 100%?.db"


@pytest.fixture
def sighting():
    noise = np.random.default_rng(0).integers(0, 256, (32, 96, 3), np.uint8)

    def make(text="Exit", *, source="gate", time=1.8e9, script="latin", crop=noise, position=None, **fields):
        return Sighting(source, time, Line(QUAD, Script(script), 0.9, text=text, **fields), crop, position)

    return make


@pytest.fixture
def save(path):
    def save(*sightings, **retention):
        with Journal(path, **retention) as journal:
            for one in sightings:
                journal.add(one)

    return save


@pytest.fixture
def photo(sighting):
    """A photo `north` metres from a fixed spot. Each sign is its lines' texts, joined by slashes."""
    numbers = count(1)

    def make(*signs, north=0, time=1.8e9, utc_offset=32_400, score=0.95, digest=None):
        source, position = (
            f"IMG_{next(numbers)}.jpg",
            None if north is None else (37.5 + north / 111_195, 127.0),
        )
        texts, indices = [sign.split("/") for sign in signs], count()
        about = {"source": source, "time": time, "position": position, "text_score": score}
        lines = tuple(
            sighting(text, script=script_of_text(text) or "latin", **about) for text in chain(*texts)
        )
        groups = tuple(tuple(next(indices) for _ in sign) for sign in texts)
        return Photo(digest or source, source, time, utc_offset, position, None, lines, groups)

    return make


@pytest.fixture
def old_journal(path):
    return shutil.copyfile(RELEASED / "format-1/journal.db", path)


@pytest.fixture(params=["format-1", "format-2"])
def any_old_journal(path, request):
    return shutil.copyfile(RELEASED / request.param / "journal.db", path)


@pytest.fixture
def disk(monkeypatch):
    """While `disk.full` is set the file cannot grow, and SQLite fails as it does on a full disk."""
    real_connect = sqlite3.connect

    class Disk:
        full = False

    def connect(*args, **options):
        database = real_connect(*args, **options)
        if Disk.full and args[0]:  # A temporary database has no name, and is on another disk.
            database.execute("PRAGMA max_page_count = 1")
        return database

    monkeypatch.setattr(sqlite3, "connect", connect)
    monkeypatch.setattr(writer, "RETRY_S", 0.01)
    return Disk


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        wall = 1000.0 * 86_400
        time = classmethod(lambda cls: cls.wall)

    monkeypatch.setattr("edge_reader.journal.clock.time", Clock)
    return Clock
