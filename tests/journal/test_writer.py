import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge_reader.errors import JournalError, SettingsError
from edge_reader.journal import Journal, read_entries, read_photos, read_signs, retention, writer

DAY = 86_400


def texts(path):
    return [entry.line.text for entry in read_entries(path)]


@pytest.fixture
def large(sighting):
    """A sighting that does not fit in what is left of a page."""
    crop = np.random.default_rng(0).integers(0, 256, (64, 256, 3), np.uint8)
    return lambda text, **fields: sighting(text, crop=crop, **fields)


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        yield


def flush_patiently(journal):
    """A try that began before the disk had room may still fail."""
    for _ in range(3):
        try:
            return journal.flush()
        except JournalError:
            continue
    return journal.flush()


def test_every_field_comes_back(path, save, sighting):
    seen = sighting("서울역", script="kana", position=(37.5, -127.0), vertical=True, text_score=0.5, track=7)
    line = replace(seen.line, language="ko", romanized="seoullyeok", meaning={"en": "Seoul Station"})
    seen = replace(seen, line=line, previous_text="시청", row_texts=("10:30", "6"), video_time=2.5)
    save(seen, sighting(None, crop=None))
    full, bare = read_entries(path, crops=True)
    assert (full.source, full.time, full.line, full.position) == ("gate", seen.time, seen.line, seen.position)
    assert (full.previous_text, full.row_texts, full.video_time) == ("시청", ("10:30", "6"), 2.5)
    assert cv2.imdecode(np.frombuffer(full.crop, np.uint8), cv2.IMREAD_COLOR).shape == seen.crop.shape
    assert (bare.line.text, bare.position, bare.crop) == (None, None, None)


def test_what_was_reported_as_saved_survives_200_kills(path):
    command = [sys.executable, Path(__file__).with_name("kill_writers.py"), path, "200"]
    outcome = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=600).stdout)
    found = defaultdict(list)
    for entry in read_entries(path, crops=True):
        assert entry.crop.endswith(b"\xff\xd9")
        found[entry.source].append(int(entry.line.text))
    assert outcome["integrity"] == "ok"
    assert outcome["cut_off"] > 0
    assert sum(count > 0 for count in outcome["reported"].values()) > 100
    for source, count in outcome["reported"].items():
        assert len(found[source]) >= count
        assert found[source] == list(range(1, len(found[source]) + 1))


def test_a_copy_of_the_one_file_holds_all_that_was_saved(path, sighting, tmp_path):
    with Journal(path) as journal:
        journal.add(sighting())
        journal.flush()
        assert texts(shutil.copy(path, tmp_path / "copy.db")) == ["Exit"]


def test_a_program_that_forgets_to_close_loses_nothing(path):
    program = """if True:
        import sys, edge_reader.journal, edge_reader.sightings
        line = edge_reader.Line(((0, 0),) * 4, "han", 1, text="last")
        edge_reader.journal.Journal(sys.argv[1]).add(edge_reader.sightings.Sighting("", 0, line, None))"""
    subprocess.run([sys.executable, "-c", program, path], check=True)
    assert texts(path) == ["last"]


@pytest.mark.parametrize(
    ("shape", "stored"), [((720, 960), (64, 85)), ((900, 90), (640, 64)), ((1, 70000), (1, 2048))]
)
def test_a_crop_the_size_of_a_frame_is_not_stored_at_that_size(path, save, sighting, shape, stored):
    save(sighting(crop=np.zeros(shape, np.uint8)))
    (entry,) = read_entries(path, crops=True)
    assert cv2.imdecode(np.frombuffer(entry.crop, np.uint8), cv2.IMREAD_GRAYSCALE).shape == stored


def test_a_file_name_that_is_not_unicode_is_kept(path, save, sighting):
    save(sighting(source="caf\udce9.jpg", crop=np.zeros((0, 5), np.uint8)))
    assert [entry.source for entry in read_entries(path, source="caf\udce9")] == ["caf\\udce9.jpg"]


def test_order_does_not_follow_a_clock_that_went_back(path, save, sighting):
    save(sighting("first", time=1.8e9))
    save(sighting("second", time=12.0), sighting("third", time=5.0))
    assert texts(path) == ["first", "second", "third"]


def test_adding_returns_while_the_disk_is_stuck(path, sighting):
    with Journal(path) as journal, locked(path):
        for _ in range(50):
            journal.add(sighting())
        assert (journal.saved, journal.pending) == (0, 50)
    assert len(texts(path)) == 50


def test_a_caller_that_waits_loses_nothing_to_a_small_backlog(path, sighting, monkeypatch):
    monkeypatch.setattr(writer, "BACKLOG_BYTES", 1)
    with Journal(path) as journal:
        for _ in range(20):
            journal.add(sighting(), wait=True)
    assert len(texts(path)) == 20


def test_writers_may_share_a_new_file(path, sighting):
    together = threading.Barrier(4)

    def write(name):
        together.wait()
        with Journal(path) as journal:
            for _ in range(5):
                journal.add(sighting(name))
                journal.flush()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, "abcd"))
    assert sorted(texts(path)) == sorted("abcd" * 5)


def test_a_full_disk_is_told_once_and_nothing_is_lost_if_room_returns(path, save, large, disk, caplog):
    save(large("old"))
    with Journal(path) as journal:
        disk.full = True
        journal.add(large("new"))
        for _ in range(3):
            with pytest.raises(JournalError, match="the disk is full"):
                journal.flush()
        assert not journal.healthy
        assert caplog.text.count("the disk is full") == 1
        assert texts(path) == ["old"]
        disk.full = False
        flush_patiently(journal)
        assert journal.healthy
    assert texts(path) == ["old", "new"]


def test_a_disk_that_is_full_from_the_start_stops_nothing_and_the_loss_is_told(
    path, large, disk, monkeypatch
):
    monkeypatch.setattr(writer, "BACKLOG_BYTES", 3 * writer.weight(large("")))
    disk.full = True
    journal = Journal(path)
    assert "the disk is full" in journal.error
    for _ in range(10):
        journal.add(large("x"), wait=True)
    assert (journal.pending, journal.lost) == (3, 7)
    with pytest.raises(JournalError, match="the disk is full; 10 of 10 sightings were not saved"):
        journal.close()


def test_a_journal_that_was_moved_away_is_followed_by_a_new_one(path, sighting, tmp_path):
    with Journal(path) as journal:
        journal.add(sighting("old"))
        journal.flush()
        moved = path.rename(tmp_path / "moved.db")
        journal.add(sighting("new"))
    assert (texts(moved), texts(path)) == (["old"], ["new"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [("PRAGMA user_version = 4", "schema version 4"), ("PRAGMA application_id = 0", "another program's")],
)
def test_a_foreign_database_is_refused_and_left_alone(path, save, change, cause):
    save()
    with closing(sqlite3.connect(path)) as database:
        database.execute(change)
    before = path.read_bytes()
    for use in (Journal, texts):
        with pytest.raises(JournalError, match=cause):
            use(path)
    assert path.read_bytes() == before


def test_a_wrong_path_is_refused_at_once(tmp_path):
    (tmp_path / "notes.txt").write_text("my notes")
    for name, cause in (("notes.txt", "not a journal"), ("usb/j.db", "no folder"), ("", "cannot be opened")):
        with pytest.raises(JournalError, match=cause):
            Journal(tmp_path / name)
    assert (tmp_path / "notes.txt").read_text() == "my notes"


def test_nothing_is_deleted_without_a_retention(path, save, sighting):
    save(sighting("ancient", time=0))
    save(sighting("new"))
    assert texts(path) == ["ancient", "new"]


def test_keep_rows_keeps_the_newest_by_order_and_wipes_the_rest(path, save, sighting):
    save(*(sighting(f"secret {number}", time=100 - number) for number in range(5)))
    save(sighting("new"), keep_rows=2)
    assert texts(path) == ["secret 4", "new"]
    assert b"secret 3" not in path.read_bytes() and b"secret3" not in path.read_bytes()


def test_a_new_journal_is_private_to_its_owner(path, save):
    before = os.umask(0o022)
    try:
        save()
    finally:
        os.umask(before)
    assert path.stat().st_mode & 0o777 == 0o600


def test_an_id_is_not_reused_after_all_has_expired(path, save, sighting, clock):
    save(sighting())
    for _ in range(2):
        clock.wall += 2 * DAY
        save(sighting(), keep_days=1)
    assert [entry.id for entry in read_entries(path)] == [3]


def test_a_photo_is_kept_from_the_day_it_was_saved_and_then_leaves_no_trace(path, save, photo, clock):
    save(photo("Exit", time=clock.wall - 200 * DAY), photo(), keep_days=10)
    for kept in (["Exit"], []):
        clock.wall += 6 * DAY
        save(photo(), keep_days=10)
        assert texts(path) == kept
    assert [each.source for each in read_photos(path)] == ["IMG_3.jpg", "IMG_4.jpg"]
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT * FROM signs").fetchall() == []


def test_keep_rows_forgets_a_photo_with_the_last_of_its_lines(path, save, photo, monkeypatch):
    monkeypatch.setattr(retention, "ROWS_AT_ONCE", 3)
    save(photo("a/b"), photo("c/d"), photo("e"), keep_rows=2)
    save(photo(), keep_rows=2)
    assert [(each.source, each.lines) for each in read_photos(path)] == [
        ("IMG_2.jpg", 1),
        ("IMG_3.jpg", 1),
        ("IMG_4.jpg", 0),
    ]
    assert [sign.entries[0].line.text for sign in read_signs(path)] == ["d", "e"]


def test_a_start_with_a_wrong_clock_deletes_nothing_but_time_that_passes_does(path, save, sighting, clock):
    for text, days, kept in (
        ("a", 0, "a"),
        ("b", 365, "ab"),
        ("c", -361, "abc"),
        ("d", 4, "abcd"),
        ("e", 4, "de"),
    ):
        clock.wall += days * DAY
        save(sighting(text, time=clock.wall), keep_days=7)
        assert texts(path) == list(kept)


def test_retention_makes_room_on_a_full_disk(path, save, large, disk, clock):
    save(*[large("old", time=clock.wall)] * 3)
    with Journal(path, keep_days=1) as journal:
        disk.full = True
        clock.wall += 2 * DAY
        journal.add(large("new", time=clock.wall))
        flush_patiently(journal)
    assert texts(path) == ["new"]


@pytest.mark.parametrize("limit", [{"keep_days": 0}, {"keep_days": float("nan")}, {"keep_rows": -1}])
def test_a_retention_that_would_delete_everything_is_refused(path, limit):
    with pytest.raises(SettingsError, match=next(iter(limit))):
        Journal(path, **limit)
