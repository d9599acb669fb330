"""A journal that version 0.2.0 wrote, and its exports. They are never made again."""

import json
import shutil
from pathlib import Path

import pytest

from edge_reader import Line, Script
from edge_reader.cli import main
from edge_reader.journal import Journal, Photo, read_entries, read_signs
from edge_reader.sightings import Sighting

STORED = Path(__file__).with_name("format-2")
PRINTED = {"line": "journal.jsonl", "sign": "signs.jsonl", "photo": "photos.jsonl"}


@pytest.fixture
def journal(tmp_path):
    return Path(shutil.copy(STORED / "journal.db", tmp_path))


def assert_is_whole(journal, capsys):
    for by, name in PRINTED.items():
        assert main(["journal", str(journal), "--by", by]) == 0
        rows = map(json.loads, capsys.readouterr().out.splitlines())
        printed = list(map(json.loads, (STORED / name).read_text(encoding="utf-8").splitlines()))
        assert [{key: row[key] for key in old} for old, row in zip(printed, rows, strict=False)] == printed
    assert [bool(entry.crop) for entry in read_entries(journal, crops=True)][:9] == [True] * 8 + [False]


def add_photo(journal, text):
    line = Line(((0, 0), (90, 0), (90, 20), (0, 20)), Script.LATIN, 0.9, text=text, text_score=0.95)
    seen = Sighting(text, 1790000000, line, None, (37.5, 127.0))
    with Journal(journal) as opened:
        opened.add(Photo(text, text, seen.time, 0, seen.position, None, (seen,), ((0,),)))


def test_the_journal_is_listed_whole_and_left_as_it_is(journal, capsys):
    assert_is_whole(journal, capsys)
    assert journal.read_bytes() == (STORED / "journal.db").read_bytes()


def test_the_journal_takes_more_and_knows_its_signs_again_by_their_marks(journal, capsys):
    add_photo(journal, "Parking $150")
    assert_is_whole(journal, capsys)
    add_photo(journal, "Parking $1.50")
    signs = {sign.entries[0].line.text: sign.sightings for sign in read_signs(journal, text="parking")}
    assert signs == {"Parking $1.50": 2, "Parking $150": 1}


def test_corrections_to_an_export_of_that_version_go_in(journal, tmp_path, capsys):
    (edited := tmp_path / "lines.csv").write_bytes(
        (STORED / "lines.csv").read_bytes().replace(b"05:30", b"06:30")
    )
    assert main(["journal", str(journal), "--import", str(edited)]) == 0
    assert "corrected: 1," in capsys.readouterr().err
    assert [entry.line.text for entry in read_entries(journal, corrected=True)] == ["Pharmacy", "06:30"]
