import json
import random
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from edge_reader.errors import JournalError
from edge_reader.journal import Journal, migration, read_entries, read_photos, read_signs
from edge_reader.journal.corrections import delete_spans, import_corrections
from edge_reader.journal.stamps import Stamp, checksum
from edge_reader.layout import group_lines

DAY = 86_400


def change(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def test_a_file_that_cannot_be_written_shows_the_signs_that_a_migration_makes(
    old_journal, save, sighting, monkeypatch
):
    real_connect, before = sqlite3.connect, old_journal.read_bytes()
    with monkeypatch.context() as read_only:
        read_only.setattr(
            sqlite3, "connect", lambda name, **rest: real_connect(name.replace("mode=rw", "mode=ro"), **rest)
        )
        signs, photos = list(read_signs(old_journal, crops=True)), list(read_photos(old_journal))
    assert old_journal.read_bytes() == before
    assert sum(len(sign.entries) for sign in signs) == 6 > len(signs) and [
        photo.lines for photo in photos
    ] == [4]
    rows = change(old_journal, "SELECT * FROM sightings")
    save(sighting("new"))
    assert change(old_journal, "PRAGMA user_version") == [(3,)]
    assert change(old_journal, "SELECT * FROM sightings")[:-1] == rows
    assert (list(read_signs(old_journal, crops=True))[:-1], list(read_photos(old_journal))) == (signs, photos)


def test_a_folder_that_was_run_twice_becomes_signs_that_were_seen_twice(old_journal):
    columns = "time, source, script, score, vertical, text, text_score, track, quad, latitude, longitude"
    once = [sign.id for sign in read_signs(old_journal)]
    change(
        old_journal, f"INSERT INTO sightings ({columns}) SELECT {columns} FROM sightings WHERE track IS NULL"
    )
    signs = list(read_signs(old_journal))
    assert [sign.id for sign in signs] == once
    assert {sign.sightings for sign in signs if sign.entries[0].photo_id} == {2}


def test_an_old_photo_is_not_recorded_again(old_journal, save, photo):
    (old,) = read_photos(old_journal)
    save(replace(photo("Exit", time=old.local_time.timestamp(), digest="abc"), source=old.source))
    assert list(read_photos(old_journal)) == [replace(old, digest="abc")]


def test_a_migrated_journal_has_the_columns_and_indexes_of_a_new_one(any_old_journal, tmp_path):
    layout = """
        SELECT m.name, c.name, c.type, c."notnull", c.dflt_value
        FROM sqlite_master m, pragma_table_info(m.name) c
        UNION ALL SELECT m.name, seqno, c.name, 0, 0 FROM sqlite_master m, pragma_index_info(m.name) c"""
    delete_spans(any_old_journal, [])
    Journal(new := tmp_path / "new.db").close()
    assert set(change(any_old_journal, layout)) == set(change(new, layout))


def test_a_full_disk_leaves_the_old_format_whole_and_the_migration_waits_for_room(
    any_old_journal, sighting, disk
):
    before, entries = any_old_journal.read_bytes(), list(read_entries(any_old_journal))
    disk.full = True
    with Journal(any_old_journal) as journal:
        journal.add(sighting("new"))
        with pytest.raises(JournalError, match="the disk is full"):
            journal.flush()
        assert list(read_entries(any_old_journal)) == entries and any_old_journal.read_bytes() == before
        disk.full = False
        with suppress(JournalError):  # A try that began before the disk had room may still fail.
            journal.flush()
    assert list(read_entries(any_old_journal))[:-1] == entries


@pytest.mark.parametrize(("days", "kept"), [(365, 7), (0.5, 7), (2, 1)])
def test_old_lines_go_on_ageing_but_not_by_a_wrong_clock(old_journal, save, sighting, clock, days, kept):
    clock.wall = max(entry.time for entry in read_entries(old_journal)) + days * DAY
    save(sighting(), keep_days=1)
    assert len(list(read_entries(old_journal))) == kept


def test_a_kill_leaves_a_migration_or_an_import_done_or_not_begun(any_old_journal, tmp_path):
    old_journal = any_old_journal
    columns = "source, script, score, vertical, text, text_score, track, quad, latitude, longitude, crop"
    for step in range(5):
        ((newest,),) = change(old_journal, "SELECT max(id) FROM sightings")
        copies = f"SELECT id + {newest}, time + {2**step}, {columns} FROM sightings"
        change(old_journal, f"INSERT INTO sightings (id, time, {columns}) {copies}")
        if change(old_journal, "PRAGMA user_version") == [(2,)]:
            copies = f"SELECT id + {newest}, view, saved FROM lines"
            change(old_journal, f"INSERT INTO lines (id, view, saved) {copies}")
    rows = (
        f"{each.id},,{each.source},text {each.id % 7},{'x' * (each.id % 5 == 0)}\n"
        for each in read_entries(old_journal)
    )
    (edited := tmp_path / "edited.csv").write_text("id,time,source,text,delete\n" + "".join(rows), "utf-8")
    command = [sys.executable, Path(__file__).with_name("kill_changes.py"), old_journal, edited, "15"]
    for outcome in json.loads(subprocess.check_output(command, timeout=600)):
        assert outcome["changes"] and outcome["cut_off"] and outcome["finished"] and not outcome["neither"]


def test_many_old_lines_become_the_signs_that_they_would_be_if_saved_today(
    path, save, sighting, photo, monkeypatch
):
    monkeypatch.setattr(migration, "PAGE_ROWS", 7)
    monkeypatch.setattr(migration, "PHOTOS_AT_ONCE", 3)
    rng, seen = random.Random(0), []
    for _ in range(8):
        for _ in range(rng.randrange(12)):
            seen.append(sighting(rng.choice(["a", "A.", "b", "", None]), source=rng.choice("xy"), track=1))
        for _ in range(rng.randrange(6)):
            shot = photo("/".join(rng.choices(["Exit", "Bank"], k=4)), north=rng.randrange(99))
            corners = (rng.randrange(600) + 1j * rng.randrange(200) for _ in range(4))
            lines = [
                replace(each.line, quad=np.add(each.line.quad, (corner.real, corner.imag)))
                for each, corner in zip(shot.sightings, corners, strict=True)
            ]
            placed = tuple(replace(shot.sightings[0], line=line) for line in lines)
            seen.append(replace(shot, sightings=placed, signs=group_lines(None, lines)))
    save(*seen)

    def filing():
        signs = [(sign.id, sign.sightings, sign.entries[0].id) for sign in read_signs(path)]
        return signs, [(each.sign_id, each.photo_id, each.sign_number) for each in read_entries(path)]

    today = filing()
    for table in ("lines", "views", "signs", "photos", "clock", "events"):
        change(path, f"DROP TABLE {table}")
    change(path, "PRAGMA user_version = 1")
    assert delete_spans(path, []) == 0
    assert filing() == today and 1 < len(today[0]) < len(today[1])


def test_only_the_cells_that_an_old_export_left_empty_may_be_empty(old_journal, tmp_path):
    entry = next(each for each in read_entries(old_journal) if each.photo_id and each.position)
    row = f"{entry.id},{entry.local_time.isoformat()},{entry.source},Way out,,,,"
    old = Stamp(entry.line.script, checksum(entry.line.text), None, "")

    def take(stamp, latitude=entry.position[0]):
        header = "id,time,source,text,line,sign,sign_id,photo_id,latitude,exported"
        (edited := tmp_path / "edited.csv").write_text(f"{header}\n{row},{latitude},{stamp}\n", "utf-8")
        return import_corrections(old_journal, edited)

    with pytest.raises(JournalError, match="was changed to ''"):
        take(old._replace(sign=entry.sign_id))
    with pytest.raises(JournalError, match="latitude was changed"):
        take(old, latitude="")
    assert take(old).corrected == 1
