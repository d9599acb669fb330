import cv2
import numpy as np
import onnx
import pytest

from edge_reader_export.cli import main


def draw_signs(folder, seed, count=16, empty_every=4):
    folder.mkdir()
    rng = np.random.default_rng(seed)
    for index in range(count):
        pixels, row = rng.normal(180, 3, (240, 320)).astype(np.uint8), ""
        if index % empty_every:
            x, y = int(rng.integers(5, 40)), 80 * int(rng.integers(3)) + 20
            word = "".join(rng.choice(list("ABEHKMRS"), 8))
            cv2.putText(pixels, word, (x, y + 36), cv2.FONT_HERSHEY_SIMPLEX, 1.4, 20, 3)
            row = f"{x},{y},{x + 250},{y},{x + 250},{y + 40},{x},{y + 40},Latin,{word}\n"
        cv2.imwrite(str(folder / f"{index}.png"), pixels)
        (folder / f"{index}.txt").write_text(row)
    return str(folder)


def test_ten_rows_stand_beside_the_papers_and_beat_guessing(tmp_path, capsys):
    train, test = draw_signs(tmp_path / "train", 0, 32), draw_signs(tmp_path / "test", 1)
    gate = tmp_path / "new" / "gate.onnx"
    assert main(["ablate", test, "--study", "--train", train, "--gate", str(gate)]) == 0
    printed = capsys.readouterr().out
    rows = [row.split() for row in printed.splitlines()]
    table = {(feature, kernel): (float(rate), float(paper)) for feature, kernel, rate, paper in rows[1:11]}
    assert len(table) == 10
    assert (table["HOG", "quadratic"][1], table["SURF", "MLP"][1]) == (72.0, 63.2)
    assert rows[11] == ["commoner", "class", "75.0"]
    assert min(table["HOG", "linear"][0], table["SURF", "linear"][0]) > 90
    metadata = {entry.key: entry.value for entry in onnx.load(gate).metadata_props}
    assert table[metadata["feature"], metadata["kernel"]][0] == max(rate for rate, _ in table.values())
    assert rows[-1][1:3] == ["100%", "0"]


@pytest.mark.parametrize(("gate", "cause"), [(False, "both bands with text"), (True, "--gate needs")])
def test_pictures_of_one_class_are_refused_with_the_cause(tmp_path, capsys, gate, cause):
    train, test = (draw_signs(tmp_path / name, 0, 2, empty_every=1) for name in ("train", "test"))
    options = ["--gate", str(tmp_path / "gate.onnx")] if gate else []
    assert main(["ablate", test, "--study", "--train", train, *options]) == 1
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--study", "needs --train"),
        ("--gate g.onnx", "goes with --study"),
        ("--study --train . --only sobel", "does not go with"),
        ("--study --train .", "also measured"),
    ],
)
def test_options_that_do_not_fit_the_study_are_refused(tmp_path, capsys, monkeypatch, options, cause):
    monkeypatch.chdir(draw_signs(tmp_path / "signs", 0, 2))
    assert main(["ablate", ".", *options.split()]) != 0
    assert cause in capsys.readouterr().err
