"""From fonts to a detection, with two scripts that the runtime has never heard of."""

import json
import shutil

import pytest

from edge_reader import Detector
from edge_reader.cli import main as edge_reader
from edge_reader.demo import PICTURE
from edge_reader_export.cli import main

pytest.importorskip("torch")

SCRIPTS = "latin,hangul,han,digit,kana,cyrillic"
TINY = ["--scripts", SCRIPTS, "--limit", "40", "--trees", "6", "--jobs", "1"]


@pytest.fixture(scope="module")
def signs(tmp_path_factory, scripts):
    folder = tmp_path_factory.mktemp("signs")
    assert main(["synth", str(folder), "--count", "40", "--scripts", SCRIPTS]) == 0
    return folder


def train(signs, out, *words):
    return main(["train", str(signs), "--out", str(out), *TINY, *words])


def lines_of(capsys, *words):
    assert edge_reader(["detect", "--no-read", "--format", "jsonl", *map(str, words)]) == 0
    return [line for row in capsys.readouterr().out.splitlines() for line in json.loads(row)["lines"]]


def test_a_model_trained_from_fonts_names_kana_and_cyrillic(signs, tmp_path, capsys):
    assert train(signs, tmp_path / "model", "--steps", "0") == 0
    assert Detector(model=tmp_path / "model").scripts == tuple(SCRIPTS.split(","))
    assert {line["script"] for line in lines_of(capsys, signs, "--model", tmp_path / "model")} == {
        *SCRIPTS.split(",")
    }
    # So little training cannot tell kana from Han, or Cyrillic from Latin, but it can tell the two apart.
    options = ["--model", str(tmp_path / "model"), "--scripts", "kana,cyrillic"]
    assert {line["script"] for line in lines_of(capsys, signs, *options)} == {"kana", "cyrillic"}
    assert main(["evaluate", str(signs), "--json", "--no-read", "--limit", "20", *options]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record["mean_f"] > 0.5
    assert record["script_recalls"]["kana"] + record["script_recalls"]["cyrillic"] > 1.1


def test_a_run_that_is_stopped_goes_on_to_the_model_that_its_seed_gives(signs, tmp_path, capsys, monkeypatch):
    from edge_reader_export.finder import examples, stages, verifier
    from edge_reader_export.training import checkpoint

    first, second = tmp_path / "first", tmp_path / "second"
    words = ["--limit", "12", "--trees", "2", "--steps", "4"]
    monkeypatch.setattr(verifier, "SAVE_EVERY", 2)
    monkeypatch.setattr(verifier, "CALIBRATION_BATCHES", 2)
    monkeypatch.setattr(examples, "BATCH_COLUMNS", 512)
    assert train(signs, first, *words) == 0
    save, saved = checkpoint.Checkpoint.save_state, []

    def save_and_stop(self, stateful, step):
        save(self, stateful, step)
        saved.append(step)
        if len(saved) == 1:
            raise SystemExit

    monkeypatch.setattr(checkpoint.Checkpoint, "save_state", save_and_stop)
    with pytest.raises(SystemExit):
        train(signs, second, *words)
    assert not second.exists()
    assert train(signs, second, *words, "--seed", "1") == 1
    assert "second.checkpoint is from other pictures or options" in capsys.readouterr().err
    monkeypatch.delattr(stages, "train_classifier")
    assert train(signs, second, *words) == 0
    assert saved == [2, 4]
    assert sorted(tmp_path.iterdir()) == [first, second]
    assert (first / "verifier.onnx").exists()
    for file in first.iterdir():
        assert file.read_bytes() == (second / file.name).read_bytes(), file.name
    assert edge_reader(["detect", str(PICTURE), "--model", str(first)]) == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--trees", "0"], "--trees is 0"),
        (["--steps", "-1"], "--steps is -1"),
        (["--seed", str(2**32)], "--seed is 4294967296"),
        (["--verifier-from", "bundled", "--steps", "0"], "--verifier-from keeps"),
        (["--verifier-from", "bundled", "--method", "paper"], "--verifier-from keeps"),
        (["--method", "paper", "--steps", "5"], "has no verifier"),
        (["--features", "sift"], "sift"),
        (["--scripts", "latin,no good"], "--scripts takes"),
        (["--scripts", "latin,greek", "--limit", "10"], "no greek labels"),
        (["--from", "bundled"], "does not go with"),
        (["--signs", "5"], "--signs goes with --from"),
        (["--limit", "3"], "10 or more"),
        (["--verifier-from", "bundled"], "no verifier for the scripts"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_nothing(signs, tmp_path, capsys, words, cause):
    assert train(signs, tmp_path / "model", *words) != 0
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_folder_in_use_is_not_overwritten(signs, tmp_path, capsys):
    shutil.copy(PICTURE, tmp_path)
    assert train(signs, tmp_path) == 1
    assert "already exists" in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == [PICTURE.name]
