import csv
import io
import json
import os
import sys
from datetime import datetime
from html.parser import HTMLParser

import pytest
from PIL import Image

from edge_reader.cli import main
from edge_reader.demo import PICTURE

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
    journal("--format", "geojson", "--by", "line")
    placed, unplaced = json.loads(capsys.readouterr().out)["features"]
    assert placed["geometry"] == {"type": "Point", "coordinates": [-126.97, 37.55]}
    assert (unplaced["geometry"], unplaced["properties"]["text"]) == (None, AWKWARD)
    assert "1 of 2 lines have no position" in caplog.text


def test_geojson_with_no_sightings_is_still_valid(journal, capsys):
    journal("--format", "geojson", "--search", "nothing")
    out, err = capsys.readouterr()
    assert json.loads(out)["features"] == []
    assert "no signs found" in err


def test_the_report_holds_its_crops_and_no_markup_from_a_sign(journal, tmp_path):
    journal("-o", tmp_path / "out.html")
    tags, text = [], []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), text.append
    parser.feed((tmp_path / "out.html").read_text("utf-8"))
    links = [value for _, attributes in tags for name, value in attributes if name in ("src", "href")]
    assert [link[:23] for link in links] == ["#sign-1"] + ["data:image/jpeg;base64,"] * 2
    assert "script" not in dict(tags)
    assert {"서울역", "@<b>.jpg", "2 signs, 2 sightings", "37.55000, -126.97000"} <= set(map(str.strip, text))


def test_an_export_cannot_overwrite_the_journal(journal, path):
    before = path.read_bytes()
    assert journal("--format", "csv", "-o", path, "--overwrite") == 2
    assert path.read_bytes() == before


def test_a_damaged_journal_leaves_an_earlier_export_alone(journal, path, tmp_path, capsys):
    path.write_bytes(path.read_bytes()[:5000])
    (tmp_path / "out.csv").write_text("earlier")
    assert journal("-o", tmp_path / "out.csv", "--overwrite") == 1
    assert "damaged" in capsys.readouterr().err
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_an_ambiguous_date_is_refused(journal, capsys):
    with pytest.raises(SystemExit, match="2"):
        journal("--since", "01/02/2026")
    assert "2026-05-31" in capsys.readouterr().err


def test_an_export_replaces_a_file_only_when_asked_and_never_a_pipe(journal, tmp_path, capsys):
    (notes := tmp_path / "notes.csv").write_text("mine")
    assert journal("-o", notes) == 2
    assert notes.read_text() == "mine" and "--overwrite" in capsys.readouterr().err
    assert journal("-o", notes, "--overwrite") == 0
    assert "서울역" in notes.read_text("utf-8")
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    assert journal("-o", pipe, "--overwrite") == 2
    assert pipe.is_fifo()


@pytest.mark.parametrize("name", ["table", "csv", "jsonl", "geojson", "html"])
def test_a_latin_1_terminal_gets_escapes_and_every_other_format_utf_8(journal, monkeypatch, name):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(out := io.BytesIO(), "latin-1"))
    assert journal("--format", name) == 0
    assert ("서울역".encode("unicode_escape" if name == "table" else "utf-8")) in out.getvalue()


@pytest.mark.parametrize("time", [-62_135_629_200, 1e18])
@pytest.mark.parametrize("name", ["table", "jsonl", "html"])
def test_an_impossible_time_can_still_be_listed(journal, save, sighting, capsys, time, name):
    save(sighting("Long ago", time=time))
    assert journal("--format", name) == 0
    assert "Long ago" in capsys.readouterr().out


def test_a_wrong_script_names_the_right_ones_and_a_models_own_is_right(journal, save, sighting, capsys):
    save(sighting(script="runic"))
    assert journal("--scripts", "korean") == 2
    assert "latin, hangul, han" in capsys.readouterr().err
    assert journal("--scripts", "runic") == 0
    assert json.loads(capsys.readouterr().out)["id"] == 3


@pytest.fixture
def survey(path, save, photo, capsys):
    save(
        photo("명동/Myeongdong/424", "Exit"),
        photo("명동/Myeongdong", north=9),
        photo(),
        photo("Way out/나가는 곳", north=500),
    )

    def listed(*options):
        assert main(["journal", str(path), *options]) == 0
        return capsys.readouterr().out

    return listed


def test_a_survey_is_listed_by_sign_by_photo_and_by_the_scripts_that_occur_together(survey):
    def rows(by, *columns, options=()):
        table = csv.DictReader(survey("--by", by, "--format", "csv", *options).splitlines())
        return [tuple(row[name] for name in columns) for row in table]

    assert rows("sign", "text", "scripts", "sightings", "sources") == [
        ("명동 / Myeongdong / 424", "hangul | latin | digit", "2", "IMG_1.jpg | IMG_2.jpg"),
        ("Exit", "latin", "1", "IMG_1.jpg"),
        ("Way out / 나가는 곳", "latin | hangul", "1", "IMG_4.jpg"),
    ]
    assert rows("photo", "signs", "lines") == [("2", "4"), ("1", "2"), ("0", "0"), ("1", "2")]
    assert rows("photo", "source", options=["--search", "way"]) == [("IMG_4.jpg",)]
    assert rows("scripts", "scripts", "signs", "share") == [
        ("hangul | latin", "2", "0.667"),
        ("latin", "1", "0.333"),
    ]
    for by, row in {
        "sign": "2  hangul latin digit",
        "photo": "0  IMG_3.jpg",
        "scripts": "67%  hangul + latin",
    }.items():
        assert row in survey("--by", by, "--format", "table")


def test_geojson_has_a_point_for_each_sign(survey):
    features = json.loads(survey("--format", "geojson"))["features"]
    assert [(each["geometry"]["type"], each["properties"]["sightings"]) for each in features] == [
        ("Point", 2),
        ("Point", 1),
        ("Point", 1),
    ]


def test_a_photo_is_listed_and_selected_by_its_own_local_time(survey):
    assert json.loads(survey("--last", "1"))["time"] == "2027-01-15T17:00:00.000+09:00"
    assert survey("--since", "2027-01-15 16:59", "--before", "2027-01-15 17:01") == survey()
    assert survey("--since", "2027-01-15 16:59Z") == ""


def test_a_column_is_the_same_from_detect_and_from_the_journal(path, tmp_path, capsys):
    Image.new("L", (40, 30)).save(
        scan := tmp_path / "scan.tif", save_all=True, append_images=[Image.open(PICTURE)]
    )
    main(["detect", str(scan), "--format", "csv", "--journal", str(path)])
    detected = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    main(["journal", str(path), "--format", "csv"])
    kept = csv.DictReader(capsys.readouterr().out.splitlines())
    assert [{name: row[name] for name in detected[0]} for row in kept] == detected
