import json
from contextlib import suppress
from dataclasses import replace

import pytest

from edge_reader.cli import main
from edge_reader.errors import JournalError
from edge_reader.journal import Journal, read_events
from edge_reader.sightings import Event, EventKind

CHANGE = Event(
    "gate", 1.8e9, EventKind.CHANGED, ("10:30", "부산", "8"), ("10:30", "부산", "6"), video_time=2.5
)
MESSAGE = Event(
    "hall", 1.8e9 + 60, EventKind.MESSAGE, text="운행 중지", language="ko", meaning={"en": "No service"}
)


def events(path, **conditions):
    return [entry.event for entry in read_events(path, **conditions)]


def test_events_come_back_as_they_went_in_and_can_be_chosen(path, save, sighting):
    save(CHANGE, sighting(), MESSAGE)
    assert events(path) == [CHANGE, MESSAGE]
    for conditions in ({"text": "부산"}, {"text": "6"}, {"source": "gate"}, {"before": 1.8e9 + 1}):
        assert events(path, **conditions) == [CHANGE]
    for conditions in ({"text": "운행중지"}, {"after": 1}, {"last": 1}):
        assert events(path, **conditions) == [MESSAGE]


def test_the_command_lists_and_deletes_events(path, save, capsys):
    def run(*options, status=0):
        assert main(["journal", str(path), "--by", "event", *options]) == status
        return capsys.readouterr().out

    save(CHANGE, MESSAGE)
    assert json.loads(run("--last", "1"))["meaning"] == {"en": "No service"}
    assert "changed  gate at 2.5 s: 10:30 | 부산 | 8 (was 10:30 | 부산 | 6)" in run("--format", "table")
    assert ",changed,10:30 | 부산 | 8,10:30 | 부산 | 6," in run("--format", "csv")
    run("--scripts", "han", status=2)
    run("--delete", "1")
    assert events(path) == [MESSAGE] and "부산".encode() not in path.read_bytes()


def test_events_wait_for_a_full_disk_and_a_loss_is_counted(path, disk):
    long = replace(MESSAGE, text="x" * 10_000)
    journal = Journal(path)
    disk.full = True
    journal.add(long)
    with pytest.raises(JournalError, match="the disk is full"):
        journal.flush()
    disk.full = False
    with suppress(JournalError):  # A try that began before the disk had room may still fail.
        journal.flush()
    journal.flush()
    disk.full = True
    journal.add(long)
    with pytest.raises(JournalError, match="nor were 1 events"):
        journal.close()
    assert (journal.saved_events, journal.lost_events, events(path)) == (1, 1, [long])


def test_events_expire_as_lines_do(path, save, clock):
    save(CHANGE, CHANGE, MESSAGE, keep_rows=2)
    assert events(path) == [CHANGE, MESSAGE]
    clock.wall += 2 * 86_400
    save(CHANGE, keep_days=1)
    assert events(path) == [CHANGE]
