import csv
import json
from datetime import datetime
from html.parser import HTMLParser

import pytest

from edge_reader.cli import main

AWKWARD = '=1+1,"<script>\x1b[2J\n'


@pytest.fixture
def journal(path, save, sighting):
    noon = datetime(2026, 5, 31, 12).timestamp()
    save(
        sighting("서울역", script="hangul", time=noon, position=(37.55, -126.97)),
        sighting(AWKWARD, source="@<b>.jpg", time=noon + 86_400),
    )
    return lambda *options: main(["journal", str(path), *map(str, options)])


def test_a_pipe_gets_json_lines(journal, capsys):
    assert journal() == 0
    first, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert (first["version"], first["id"], first["text"], first["latitude"]) == (1, 1, "서울역", 37.55)
    assert datetime.fromisoformat(first["time"]) == datetime(2026, 5, 31, 12).astimezone()
    assert second["text"] == AWKWARD


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        (["--search", "서울"], [1]),
        (["--source", ".JPG"], [2]),
        (["--scripts", "Hangul, han"], [1]),
        (["--since", "2026-06-01"], [2]),
        (["--before", "2026-05-31 12:01"], [1]),
        (["--after", "1"], [2]),
        (["--last", "1"], [2]),
    ],
)
def test_each_option_narrows_the_list(journal, capsys, options, ids):
    journal(*options)
    assert [json.loads(row)["id"] for row in capsys.readouterr().out.splitlines()] == ids


def test_a_sign_cannot_drive_the_terminal(journal, capsys):
    journal("--format", "table")
    out = capsys.readouterr().out
    assert len(out.splitlines()) == 3
    assert "\x1b" not in out
    assert "2026-05-31 12:00:00  hangul   0.90  gate: 서울역" in out


def test_a_sign_cannot_run_in_a_spreadsheet(journal, tmp_path):
    journal("-o", tmp_path / "out.CSV")
    assert (tmp_path / "out.CSV").read_bytes().startswith(b"\xef\xbb\xbfid,")
    with (tmp_path / "out.CSV").open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["text"], first["longitude"], first["x2"], first["y4"]) == (
        "서울역",
        "-126.97",
        "90.5",
        "30.0",
    )
    assert (second["text"], second["source"]) == ("'" + AWKWARD, "'@<b>.jpg")


def test_geojson_puts_longitude_first_and_drops_nothing(journal, capsys, caplog):
    journal("--format", "geojson")
    placed, unplaced = json.loads(capsys.readouterr().out)["features"]
    assert placed["geometry"] == {"type": "Point", "coordinates": [-126.97, 37.55]}
    assert (unplaced["geometry"], unplaced["properties"]["text"]) == (None, AWKWARD)
    assert "1 of 2 sightings have no position" in caplog.text


def test_geojson_with_no_sightings_is_still_valid(journal, capsys):
    journal("--format", "geojson", "--search", "nothing")
    out, err = capsys.readouterr()
    assert json.loads(out)["features"] == []
    assert "no sightings found" in err


def test_the_report_holds_its_crops_and_no_markup_from_a_sign(journal, tmp_path):
    journal("-o", tmp_path / "out.html")
    tags, text = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), text.append
    parser.feed((tmp_path / "out.html").read_text("utf-8"))
    links = [value for _, attributes in tags for name, value in attributes if name in ("src", "href")]
    assert [link[:23] for link in links] == ["data:image/jpeg;base64,"] * 2
    assert "script" not in dict(tags)
    assert {"서울역", "@<b>.jpg", "2 sightings"} <= set(text)


def test_an_export_cannot_overwrite_the_journal(journal, path):
    before = path.read_bytes()
    assert journal("--format", "csv", "-o", path) == 2
    assert path.read_bytes() == before


def test_a_damaged_journal_leaves_an_earlier_export_alone(journal, path, tmp_path, capsys):
    path.write_bytes(path.read_bytes()[:5000])
    (tmp_path / "out.csv").write_text("earlier")
    assert journal("-o", tmp_path / "out.csv") == 1
    assert "damaged" in capsys.readouterr().err
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_an_ambiguous_date_is_refused(journal, capsys):
    with pytest.raises(SystemExit, match="2"):
        journal("--since", "01/02/2026")
    assert "2026-05-31" in capsys.readouterr().err
