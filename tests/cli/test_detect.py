import io
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD

from edge_reader import Detector
from edge_reader.cli import main
from edge_reader.demo import PICTURE
from edge_reader.images import loading
from edge_reader.journal import read_entries, read_photos
from edge_reader.result import Board

COMMAND = [sys.executable, "-c", "import sys; from edge_reader.cli import main; sys.exit(main())", "detect"]


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    """Two pictures of one name: photos/a/sign.jpg has text, and photos/b/sign.jpg has none."""
    monkeypatch.chdir(tmp_path)
    for folder in "ab":
        Path("photos", folder).mkdir(parents=True)
    shutil.copy(PICTURE, "photos/a/sign.jpg")
    Image.new("L", (40, 30)).save("photos/b/sign.jpg")


@pytest.fixture
def detect(capsys, monkeypatch):
    # Beside pytest's threads a pool cannot fork, so it is slow to start and sees no patch.
    monkeypatch.setattr("edge_reader.cli.cores.usable_cores", lambda: 1)

    def detect(*words, status=0):
        assert main(["detect", *words]) == status
        return capsys.readouterr()

    return detect


def records(text):
    rows = [json.loads(row) for row in text.splitlines()]
    return [{name: value for name, value in row.items() if name != "timing_ms"} for row in rows]


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


def save_two_pages():
    Image.new("L", (40, 30)).save("scan.tif", save_all=True, append_images=[Image.open(PICTURE)])


def test_a_bad_input_is_reported_and_the_rest_are_done(detect):
    Path("cut.jpg").write_bytes(PICTURE.read_bytes()[:5000])
    Path("empty").mkdir()
    out, err = detect("cut.jpg", "gone.jpg", "empty", "photos", status=1)
    cut, gone, empty, sign, blank = records(out)
    assert cut == {"version": 1, "source": "cut.jpg", "error": "the file ends before the picture does"}
    assert "no such file" in gone["error"] and "no picture" in empty["error"]
    assert sign["lines"] and blank["lines"] == []
    assert "edge-reader: cut.jpg: the file ends" in err and "3 of 5 inputs failed" in err


def test_an_address_is_refused_without_its_secrets(detect):
    out, err = detect("http://admin:opensesame@127.0.0.1/opensesame.jpg", status=1)
    assert "edge-reader live" in err and "opensesame" not in out + err


def test_a_terminal_gets_a_table_and_a_progress_bar(detect, monkeypatch):
    assert detect("photos").err == ""
    for stream in (sys.stdout, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    out, err = detect("photos")
    assert "photos/b/sign.jpg: no lines, 40x30" in out and "2/2" in err


def test_jobs_change_neither_the_results_nor_their_order(detect, monkeypatch):
    def run(*options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(PICTURE.read_bytes())))
        return records(detect("photos", "-", "gone.jpg", *["photos/b"] * 12, *options, status=1).out)

    alone = run("--jobs", "1")
    assert alone == run("--jobs", "2")
    assert alone[2] == alone[0] | {"source": "-"}


def test_a_command_of_its_own_forks_and_gives_the_same_results(detect):
    program = "import os; os.register_at_fork(after_in_child=lambda: os.write(2, b'fork ')); " + COMMAND[2]
    words = [sys.executable, "-c", program, "detect", "photos", "--jobs", "2", "--journal", "seen.db"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert records(done.stdout) == records(detect("photos", "--jobs", "1").out)
    assert done.stderr == ("fork fork " if sys.platform == "linux" else "")
    assert len(list(read_photos("seen.db"))) == 2


def test_a_name_that_is_not_utf_8_survives_in_json(detect):
    name = os.fsdecode("표지".encode("cp949") + b".jpg")
    assert records(detect(name, status=1).out)[0]["source"] == name


def test_pictures_of_one_name_and_pages_keep_their_own_outputs(detect):
    save_two_pages()
    rows = records(detect("photos/a/sign.jpg", "photos/b/sign.jpg", "scan.tif", "--overlay", "out").out)
    assert [(row.get("page"), row["width"]) for row in rows] == [(None, 960), (None, 40), (1, 40), (2, 960)]
    names = ["photos/a/sign", "photos/b/sign", "scan.page-1", "scan.page-2"]
    assert files_in("out") == [f"{name}.overlay.jpg" for name in names]


def test_drawing_into_the_input_folder_twice_changes_nothing(detect):
    words = "photos", "--overlay", "photos", "--crops", "photos", "--debug", "photos"
    first, files = records(detect(*words).out), files_in("photos")
    assert records(detect(*words).out) == first and files_in("photos") == files
    assert Path("photos/a/sign.jpg").read_bytes() == PICTURE.read_bytes()


def test_debug_draws_each_stage_and_the_boards(detect, monkeypatch):
    trace = Detector().trace(PICTURE)
    trace = replace(trace, result=replace(trace.result, boards=(Board(trace.result.lines[0].quad, (0,)),)))
    monkeypatch.setattr(Detector, "trace", lambda self, picture: trace)
    detect("photos/a", "--debug", "out")
    stages = enumerate([*trace.stages, "boards"], 1)
    assert files_in("out") == [f"sign.stage-{number}-{name}.jpg" for number, name in stages]


def test_crops_come_from_the_full_size_picture_and_replace_an_earlier_runs(detect, monkeypatch):
    monkeypatch.setattr(loading, "DETECTION_AREA", 480 * 360)
    detect("photos/a", "--crops", "out")
    for number in range(2, 40):
        shutil.copy("out/sign.line-01.png", f"out/sign.line-{number:02}.png")
    (row,) = records(detect("photos/a", "--crops", "out").out)
    assert row["lines"]
    for line, name in zip(row["lines"], files_in("out"), strict=True):
        assert Image.open(Path("out", name)).width > np.linalg.norm(np.subtract(*line["quad"][:2]))


def test_another_photo_of_the_same_name_spares_the_first_ones_drawings(detect):
    words = "--overlay", "out", "--crops", "out"
    detect("photos/a", *words)
    first = {name: Path("out", name).read_bytes() for name in files_in("out")}
    for _ in range(2):
        detect("photos/b", *words)
    (new,) = set(files_in("out")) - set(first)
    assert new.startswith("sign~") and new.endswith(".overlay.jpg")
    assert {name: Path("out", name).read_bytes() for name in first} == first
    assert [row["source"] for row in records(detect(".").out)] == ["photos/a/sign.jpg", "photos/b/sign.jpg"]


def test_a_users_file_that_is_named_like_a_drawing_is_kept_and_is_a_photo(detect):
    Path("out").mkdir()
    Image.new("L", (40, 30)).save("out/sign.line-01.png")
    for folder in ("photos/a", "photos/b"):
        detect(folder, "--crops", "out")
    assert [(row["source"], row["width"]) for row in records(detect("out").out)] == [
        ("out/sign.line-01.png", 40)
    ]


@pytest.mark.parametrize("inputs", [["photoss"], ["photos/b", "photoss"], ["broken.jpg"]])
def test_a_run_that_went_wrong_leaves_the_old_results(inputs, detect):
    Path("broken.jpg").write_text("not a picture")
    Path("signs.csv").write_text("old results")
    assert "left as it was" in detect(*inputs, "-o", "signs.csv", "--overwrite", status=1).err
    assert Path("signs.csv").read_text() == "old results"


def test_ppocrlabel_finds_the_unchecked_labels_in_its_cache(detect):
    words = "photos/a", "--format", "paddle", "-o", "photos/a/Label.txt"
    detect(*words)
    assert Path("photos/a/Cache.cach").read_bytes() == Path("photos/a/Label.txt").read_bytes() != b""
    Path("photos/a/Label.txt").unlink()
    assert "Cache.cach exists" in detect(*words, status=2).err


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_reader_that_leaves_does_not_cut_the_journal_short(jobs):
    words = [*COMMAND, *["photos/b"] * 20, "photos/a", "--jobs", jobs, "--journal", "seen.db"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert {entry.source for entry in read_entries("seen.db")} == {"photos/a/sign.jpg"}


def test_the_journal_gets_each_line_with_its_position(detect):
    exif = Image.Exif()
    exif[IFD.GPSInfo] = {
        GPS.GPSLatitudeRef: "N",
        GPS.GPSLatitude: (37, 30, 0),
        GPS.GPSLongitudeRef: "E",
        GPS.GPSLongitude: (127, 0, 0),
    }
    Image.open(PICTURE).save("placed.jpg", exif=exif)
    (row,) = records(detect("placed.jpg", "--journal", "seen.db").out)
    entries = list(read_entries(Path("seen.db")))
    assert len(entries) == len(row["lines"]) > 0
    assert {(entry.source, entry.position) for entry in entries} == {("placed.jpg", (37.5, 127.0))}


def test_a_run_can_be_repeated_or_resumed_and_a_photo_is_recorded_once(detect):
    (row,) = records(detect("photos/a", "--journal", "seen.db").out)
    shutil.copy(PICTURE, "photos/renamed.jpg")
    out, err = detect("photos", "--journal", "seen.db", "--resume")
    assert [row["source"] for row in records(out)] == ["photos/b/sign.jpg"] and "already: 2" in err
    out, err = detect("photos", "--journal", "seen.db")
    assert len(records(out)) == 3 and "already: 3" in err
    kept = [(photo.source, photo.lines) for photo in read_photos("seen.db")]
    assert kept == [("photos/a/sign.jpg", len(row["lines"])), ("photos/b/sign.jpg", 0)]


@pytest.mark.parametrize(
    ("name", "output", "file", "status"),
    [
        ("labelme", "photos", "photos/a/sign.json", 1),
        ("icdar", "photos", "photos/a/sign.txt", 1),
        ("paddle", "photos/Label.txt", "photos/Label.txt", 2),
    ],
)
def test_corrected_labels_are_replaced_only_when_asked(name, output, file, status, detect):
    words = "photos", "--format", name, "--output", output
    assert detect(*words).out == ""
    first = Path(file).read_bytes()
    Path(file).write_text("corrected")
    assert "--overwrite" in detect(*words, status=status).err
    assert Path(file).read_text() == "corrected"
    detect(*words, "--overwrite")
    assert Path(file).read_bytes() == first != b""


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--output", "photos/b/../a/sign.jpg", "--overwrite"], "also an input"),
        (["--output", "seen.db", "--journal", "seen.db"], "journal"),
        (["--output", "photos/a", "--overwrite"], "ordinary file"),
        (["--format", "icdar"], "give --output DIR"),
        (["-", "-"], "once"),
    ],
)
def test_wrong_usage_is_refused_before_any_work(words, cause, detect):
    out, err = detect("photos", *words, status=2)
    assert out == "" and cause in err
    assert files_in(".") == ["photos/a/sign.jpg", "photos/b/sign.jpg"]


@pytest.mark.parametrize("name", ["icdar", "labelme", "paddle"])
def test_pages_are_refused_where_they_would_pass_for_one_picture(name, detect):
    save_two_pages()
    out, err = detect("scan.tif", "--format", name, status=1)
    assert out == "" and "page" in err


def test_a_name_cannot_forge_a_row_of_label_txt(detect):
    shutil.copy("photos/b/sign.jpg", name := "x.jpg\t[]\ny.jpg")
    out, err = detect(name, "--format", "paddle", status=1)
    assert out == "" and "rename" in err


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_reader_that_leaves_ends_the_run_quietly(jobs):
    words = [*COMMAND, *["photos/b"] * 3000, "--jobs", jobs]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["width"] == 40
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


@pytest.mark.parametrize(
    ("jobs", "number"), [("1", signal.SIGTERM), ("1", signal.SIGHUP), ("2", signal.SIGINT)]
)
def test_an_interrupted_run_leaves_no_half_written_file(jobs, number):
    words = [*COMMAND, "photos/b", "gone.jpg", *["photos/a"] * 1000, "-j", jobs, "-o", "out/all.csv"]
    with subprocess.Popen(
        [*words, "--overlay", "out"],
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell starts its background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        assert b"gone.jpg" in process.stderr.readline()
        os.killpg(process.pid, number)
        assert process.stderr.read() == b""
    assert process.returncode == 130 and files_in("out")
    for name in files_in("out"):
        Image.open(Path("out", name)).load()


def test_the_demo_prints_its_lines_and_draws_them(capsys):
    assert main(["demo"]) == 0
    out, err = capsys.readouterr()
    assert "hangul" in out and "edge-reader-demo.jpg" in err
    assert Image.open("edge-reader-demo.jpg").size == (960, 720)
