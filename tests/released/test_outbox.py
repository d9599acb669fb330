"""Versions 0.1.0 and 0.2.0 share one form of outbox. A device may go back to either."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from edge_reader.kiosk.outbox import Outbox

STORED = Path(__file__).with_name("format-1") / "outbox.db"
ASKED_BY_THE_RELEASES = (
    "PRAGMA application_id",
    "PRAGMA user_version",
    "SELECT count(*) FROM device",
    "SELECT name, type, pk FROM pragma_table_info('messages')",
    "SELECT payload FROM messages ORDER BY id",
)


def as_a_release_sees(path):
    with closing(sqlite3.connect(path)) as database:
        return [database.execute(query).fetchall() for query in ASKED_BY_THE_RELEASES]


def test_opening_writes_nothing_so_that_a_full_disk_does_not_stop_an_upgrade(tmp_path):
    with closing(Outbox(path := Path(shutil.copy(STORED, tmp_path)))) as outbox:
        assert (outbox.sightings.size, outbox.events.size, outbox.events.oldest(0, 9)) == (2, 0, [])
    assert path.read_bytes() == STORED.read_bytes()


@pytest.mark.parametrize("is_new", [False, True])
def test_events_wait_out_a_downgrade_and_are_not_taken_for_sightings(tmp_path, is_new):
    path = tmp_path / "outbox.db"
    released = as_a_release_sees(shutil.copy(STORED, tmp_path / "old.db" if is_new else path))
    with closing(Outbox(path)) as outbox:
        if is_new:
            outbox.sightings.put([payload for (payload,) in released[-1]])
        outbox.events.put(["an event"])
    assert as_a_release_sees(path) == released
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("DELETE FROM messages")
    with closing(Outbox(path)) as outbox:
        assert (outbox.sightings.size, outbox.events.oldest(0, 9)) == (0, [(1, "an event")])
