import shutil

import numpy as np
import pytest

from edge_reader.demo import PICTURE
from edge_reader.finding.classify.features import GROUPS
from edge_reader.finding.fit.energy import Energy
from edge_reader.finding.model import BUNDLED, load_model
from edge_reader.finding.paper.stages import fuse_one_by_one
from edge_reader_export.cli import main
from edge_reader_export.papers.ablation import list_rows
from edge_reader_export.papers.greedy import choose_greedily


def copies(folder, count):
    folder.mkdir()
    for number in range(count):
        for suffix in (".jpg", ".txt"):
            shutil.copy(PICTURE.with_suffix(suffix), folder / f"{number}{suffix}")
    return str(folder)


@pytest.fixture
def signs(tmp_path):
    return copies(tmp_path / "signs", 1)


def table_of(text):
    head, _, *rows = ([cell.strip(" `") for cell in row.split("|")[1:-1]] for row in text.splitlines())
    return {row[0]: dict(zip(head, row, strict=True)) for row in rows}


def test_greedy_choice_keeps_a_long_line_that_fusion_trades_for_two_better_ones():
    labels, blobs = np.array([0, 0, 0, 0, 1, 1, 2, 2]), np.tile(np.arange(4), 2)
    costs = np.where(labels, 0, 0.4)
    energy = Energy(4, 1, labels, blobs, costs, np.full(3, 0.1), np.zeros(3, int), np.zeros(1))
    for choose, wanted in ((choose_greedily, [0, 0, 0, 0]), (fuse_one_by_one, [1, 1, 2, 2])):
        assert choose(energy, energy.labeling(), energy.worthwhile(), lambda: False).labels.tolist() == wanted


def test_every_feature_group_is_left_out_or_added():
    model = load_model(BUNDLED / "default")
    rows = list_rows(model)
    for name in GROUPS:
        assert rows[name].change.startswith("Without " if name in model.groups else "With ")


def test_without_training_pictures_the_other_rows_are_measured(signs, capsys):
    assert main(["ablate", signs]) == 0
    out, err = capsys.readouterr()
    table = table_of(out)
    assert {"sobel", "signboard", "script-cost", "refit", "greedy", "paper"} <= table.keys()
    assert "hog" in err and "hog" not in table
    default, paper = table["default"], table["paper"]
    assert (default["Time"], default["Gain"]) == ("1.00", "")
    assert float(default["Mean F"]) > 0.5
    assert float(paper["Gain"]) == pytest.approx(float(paper["Mean F"]) - float(default["Mean F"]), abs=0.002)


def test_a_retrained_row_comes_with_its_baseline(signs, tmp_path, capsys):
    pytest.importorskip("torch")
    more, labels = copies(tmp_path / "more", 3), tmp_path / "more/2.txt"
    # The trees must have blobs of each of the model's scripts.
    rows = labels.read_text("utf-8").replace("Korean", "Japanese").replace("Latin", "Other")
    labels.write_text(rows, "utf-8")
    assert main(["ablate", signs, "--train", more, "--only", "gabor,verifier"]) == 0
    table = table_of(capsys.readouterr().out)
    assert list(table) == ["default", "verifier", "retrained", "gabor"]
    assert float(table["gabor"]["Mean F"]) > 0.3


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--only", "sift"], "one of default"),
        (["--only", "hog"], "need --train"),
        (["--limit", "0"], "--limit"),
    ],
)
def test_wrong_usage_is_explained(signs, capsys, words, cause):
    assert main(["ablate", signs, *words]) == 2
    assert cause in capsys.readouterr().err


def test_it_will_not_train_on_what_it_measures(signs, capsys):
    assert main(["ablate", signs, "--train", signs]) == 2
    assert "also measured" in capsys.readouterr().err


def test_each_kind_of_damage_gets_a_column(signs, capsys):
    assert main(["ablate", signs, "--only", "sobel,both", "--damage", "blur,shadow"]) == 0
    table = table_of(capsys.readouterr().out)
    assert list(table) == ["default", "sobel", "thorough", "both"]
    assert all(0 <= float(row[kind]) <= 1 for row in table.values() for kind in ("blur", "shadow"))
    assert main(["ablate", signs, "--damage", "rain"]) != 0
    assert "blur, glare, shadow" in capsys.readouterr().err
