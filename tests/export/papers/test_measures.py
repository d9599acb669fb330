import json
import shutil

import numpy as np
import pytest

from edge_reader import Detector, Line, Result, Script
from edge_reader.demo import PICTURE
from edge_reader.errors import LabelError
from edge_reader.finding.trace import Stage, Trace
from edge_reader_export.cli import main
from edge_reader_export.labels import Label
from edge_reader_export.papers.boxes import Characters, boxes_around, read_characters
from edge_reader_export.papers.measures import PaperTrial, character_hits, shown_by
from edge_reader_export.papers.report import to_record

A, B, C = (100, 100, 200, 200), (200, 100, 300, 200), (300, 100, 400, 200)
BELOW_A, BELOW_B = (100, 200, 200, 300), (200, 200, 300, 300)
FAR, UNSURE = (700, 700, 800, 800), (700, 100, 800, 200)


def quads(*boxes):
    return np.float32(boxes)[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)


@pytest.mark.parametrize(
    ("blob", "shown"),
    [
        (A, [0]),
        ((100, 100, 400, 200), [0, 1, 2]),
        ((100, 100, 130, 200), []),  # a part
        ((100, 100, 300, 300), []),  # two lines
        ((0, 0, 900, 900), []),
    ],
)
def test_a_blob_shows_whole_characters_of_one_line(blob, shown):
    assert shown_by(np.array([blob]), np.array([A, B, C, BELOW_A, BELOW_B]))[0].nonzero()[0].tolist() == shown


def test_a_second_box_on_a_character_is_false_and_punctuation_counts_neither_way():
    truth = Characters(np.array([A, B, C]), ["latin", None, "latin"])
    hits, found = character_hits(np.array([A, A, B]), truth)
    assert (sorted(hits), found.tolist()) == ([False, True], [True, False])


def test_the_figures_of_a_picture_worked_out_by_hand():
    """C has no blob, B is taken for non-text, and FAR for a line. UNSURE is ignored."""
    labels = [Label(quads((100, 100, 400, 200))[0], "latin", "ABC"), Label(quads(UNSURE)[0], None, "", True)]
    lines = [Line(quad, Script.LATIN, 1, characters=(quad,)) for quad in quads(A, FAR, UNSURE)]
    stages = {
        "blobs": Stage(quads(A, B, FAR, UNSURE, BELOW_A), np.ones(5)),
        "classified": Stage(
            quads(A, B, FAR, UNSURE), np.array([0.9, 0.3, 0.8, 0.9]), ("latin", "latin", "han", "han")
        ),
    }
    trial = PaperTrial()
    trial.add(
        labels, Characters(np.array([A, B, C]), ["latin"] * 3), Trace(Result(lines, 1024, 1024), stages)
    )
    pairs = ("latin", "latin"), ("latin", "non-text"), ("non-text", "han"), ("non-text", "non-text")
    assert trial.confusion == dict.fromkeys(pairs, 1)
    record = to_record(trial)
    assert record["blob_rate"] == 0.5
    for name, recall in (("real_base", 1 / 3), ("artificial_base", 1 / 2), ("characters", 1 / 3)):
        assert (record[name]["precision"], record[name]["recall"]) == pytest.approx((0.5, recall), abs=0.01)


@pytest.mark.parametrize("separator", ",;\t")
def test_boxes_as_a_spreadsheet_saves_them(tmp_path, separator):
    rows = "x,y,width,height,character\r\n1,2,3,4,가\r\n,,,,\r\n\r\n5,6,1,1,,\r\n"
    (tmp_path / "sign.csv").write_bytes(rows.replace(",", separator).encode("utf-8-sig"))
    characters = read_characters(tmp_path, PICTURE)
    assert characters.boxes.tolist() == [[1, 2, 4, 6], [5, 6, 6, 7]]
    assert characters.scripts == ["hangul", None]


@pytest.mark.parametrize("row", ["1,2,3,4", "1,2,0,4,a", "1,2,nan,4,a", "1,5;2;3;4;a"])
def test_a_bad_row_is_named(tmp_path, row):
    (tmp_path / "sign.csv").write_text(f"1,2,3,4,a\n{row}\n")
    with pytest.raises(LabelError, match=r"sign\.csv, row 2"):
        read_characters(tmp_path, PICTURE)


def test_evaluate_adds_the_papers_tables_and_names_a_missing_file(tmp_path, capsys):
    for suffix in (".jpg", ".txt"):
        shutil.copy(PICTURE.with_suffix(suffix), tmp_path)
    words = ["evaluate", str(tmp_path), "--character-boxes", str(tmp_path)]
    assert main(words) == 1
    assert "sign.csv is not there" in capsys.readouterr().err

    found = [quad for line in Detector(characters=True).detect(PICTURE).lines for quad in line.characters]
    rows = [f"{a},{b},{c - a},{d - b},x\n" for a, b, c, d in boxes_around(np.array(found))]
    (tmp_path / "sign.csv").write_text("".join(rows))
    assert main([*words, "--json"]) == 0
    paper = json.loads(capsys.readouterr().out)["paper"]
    assert paper["characters"]["f"] == 1
    assert paper["real_base"]["f"] > 0.7
    assert main(words) == 0
    assert "artificial base" in capsys.readouterr().out
