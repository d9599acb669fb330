import json
import shutil

import cv2
import numpy as np
import pytest

from edge_reader.demo import PICTURE
from edge_reader_export.cli import main
from edge_reader_export.evaluate.sheet import RED


@pytest.fixture
def folders(tmp_path):
    """The demo sign; a blank picture with a label, which must be missed; and one with none."""
    found, missed, empty = folders = [tmp_path / name for name in ("found", "missed", "empty")]
    for folder in folders:
        folder.mkdir()
    shutil.copy(PICTURE, found)
    shutil.copy(PICTURE.with_suffix(".txt"), found)
    for folder, labels in ((missed, "20,20,180,20,180,60,20,60,Latin,Exit\n"), (empty, "")):
        cv2.imwrite(str(folder / "blank.png"), np.full((100, 200), 128, np.uint8))
        (folder / "blank.txt").write_text(labels)
    return [str(folder) for folder in folders]


def evaluate(capsys, *words):
    assert main(["evaluate", "--json", *words]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_mean_is_over_the_folders_that_have_text(folders, capsys):
    record = evaluate(capsys, *folders)
    found, missed, empty = record["folders"]
    assert found["f"] > 0.5
    assert (missed["f"], empty["f"], record["mean_f"]) == (0, None, found["f"] / 2)
    assert found["surviving"]["blobs"] == 1
    assert found["surviving"]["chosen"] >= found["recall"]
    assert set(missed["surviving"].values()) == {0}
    assert record["script_recall"] > 0.5


def test_the_floor_fails_the_run_and_the_tables_are_still_printed(folders, capsys):
    assert main(["evaluate", *folders, "--min-f", "0.2"]) == 0
    assert main(["evaluate", *folders, "--min-f", "0.6"]) == 1
    out, err = capsys.readouterr()
    assert out.count("Labels surviving") == 2
    assert err.count("below the floor") == 1


def test_a_floor_cannot_be_met_by_a_folder_without_text(folders):
    assert main(["evaluate", folders[2], "--min-f", "0.2"]) == 1


def test_the_sheet_outlines_a_miss_and_is_written_even_without_one(folders, tmp_path):
    for folder, has_miss in ((folders[1], True), (folders[2], False)):
        assert main(["evaluate", folder, "--sheet", str(tmp_path / "sheet.png"), "--overwrite"]) == 0
        assert (cv2.imread(str(tmp_path / "sheet.png")) == RED).all(axis=2).any() == has_miss


def test_the_sheet_never_takes_the_place_of_a_labelled_picture(folders):
    assert main(["evaluate", folders[1], "--sheet", f"{folders[1]}/blank.png", "--overwrite"]) == 2


def test_a_broken_picture_is_named(folders, tmp_path, capsys):
    (tmp_path / "missed/blank.png").write_bytes(b"")
    assert main(["evaluate", folders[1]]) == 1
    assert "blank.png" in capsys.readouterr().err


def test_text_is_scored_from_photo_to_text(folders, capsys):
    reading = evaluate(capsys, *folders[:2])["reading"]
    assert reading[folders[0]]["exact_by_script"]["latin"] > 0.7
    assert reading[folders[1]]["exact"] == 0
    assert evaluate(capsys, folders[0], "--no-read")["reading"] == {}
    assert main(["evaluate", folders[0]]) == 0
    assert "character precision" in capsys.readouterr().out
