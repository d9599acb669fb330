"""Files that version 0.1.0 wrote or read. They are never made again: every later version must open them."""

import json
import shutil
import tomllib
from operator import attrgetter
from pathlib import Path

import pytest

from edge_reader import Detector, Line, Script
from edge_reader.cli import main
from edge_reader.demo import PICTURE
from edge_reader.journal import Journal, read_entries
from edge_reader.kiosk.settings_file import load_settings
from edge_reader.sightings import Sighting

STORED = Path(__file__).with_name("format-1")
PRINTED = [json.loads(row) for row in (STORED / "journal.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.fixture
def journal(tmp_path):
    return Path(shutil.copy(STORED / "journal.db", tmp_path))


def assert_is_whole(journal, capsys):
    assert main(["journal", str(journal)]) == 0
    rows = [json.loads(row) for row in capsys.readouterr().out.splitlines()]
    for row, printed in zip(rows[: len(PRINTED)], PRINTED, strict=True):
        # The time is printed in the local zone, so it is compared below as a number.
        kept = {key: value for key, value in printed.items() if key != "time"}
        assert {key: row[key] for key in kept} == kept
    entries = list(read_entries(journal, crops=True))[: len(PRINTED)]
    assert [entry.local_time.timestamp() for entry in entries] == [1780000000] * 4 + [
        1780000600.5,
        1780000601,
    ]
    assert [bool(entry.crop) for entry in entries] == [True] * 5 + [False]
    return rows


def test_the_journal_is_listed_whole_and_left_as_it_is(journal, capsys):
    assert len(assert_is_whole(journal, capsys)) == len(PRINTED)
    assert journal.read_bytes() == (STORED / "journal.db").read_bytes()


def test_the_journal_takes_more_and_keeps_what_it_had(journal, capsys):
    line = Line(((0, 0), (90, 0), (90, 20), (0, 20)), Script.LATIN, 0.9, text="Way out")
    with Journal(journal) as opened:
        opened.add(Sighting("picamera", 1790000000, line, None))
    assert [row["text"] for row in assert_is_whole(journal, capsys)[len(PRINTED) :]] == ["Way out"]


def test_every_setting_keeps_its_value():
    settings = load_settings(STORED / "settings.toml")
    written = tomllib.loads((STORED / "settings.toml").read_text(encoding="utf-8"))
    del written["version"]
    for key, value in ((f"{name}.{key}", value) for name in written for key, value in written[name].items()):
        loaded = attrgetter(key)(settings)
        if isinstance(loaded, Path) or key == "detector.reader":
            assert Path(loaded) == STORED / value, key
        else:
            assert loaded == (tuple(value) if isinstance(value, list) else value), key


def test_the_model_finds_what_the_bundled_one_does_and_its_lines_are_read():
    stored, bundled = (Detector(model=folder, read=True) for folder in (STORED / "model", None))
    assert stored.scripts != bundled.scripts
    texts = [[line.text for line in each.detect(PICTURE).lines] for each in (stored, bundled)]
    assert texts[0] == texts[1] != [] and all(texts[0])
