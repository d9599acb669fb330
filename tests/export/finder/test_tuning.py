"""Going on from the bundled model, whose verifier has 8-bit weights."""

import json
import shutil
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("torch")

import torch

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.finding.model import BUNDLED
from edge_reader.finding.verify import strips
from edge_reader.network import Network
from edge_reader_export.cli import main
from edge_reader_export.finder import examples, run, verifier
from edge_reader_export.finder.comparison import Standing, losses_of, split_off_tests
from edge_reader_export.finder.folder import Base
from edge_reader_export.finder.perceptron import restore_perceptron
from edge_reader_export.finder.ranker import proposals_of
from edge_reader_export.finder.recipe import RECIPES
from edge_reader_export.finder.shots import load_shots
from edge_reader_export.finder.trees import widen_classifier
from edge_reader_export.labels import read_folder
from edge_reader_export.scoring import Tally

BASE = Base.load(BUNDLED / "default")
KNOWN = len(BASE.model.scripts)


@pytest.fixture(scope="module")
def shot():
    return load_shots([read_folder(PICTURE.parent)], BASE.model.scripts, 0, 1, alter=False)[0]


@pytest.fixture(scope="module")
def photos(tmp_path_factory, scripts):
    """Enough that the rarest script is left in those that teach, once some are held out."""
    folder = tmp_path_factory.mktemp("photos")
    assert main(["synth", str(folder), "--count", "48", "--scripts", ",".join(BASE.model.scripts)]) == 0
    return folder


def test_further_scripts_leave_the_blobs_and_the_ranks_as_they_were(shot):
    wide = replace(
        BASE.model,
        ranker=None,
        classifier=Network(widen_classifier(BASE.networks["classifier"], KNOWN, KNOWN + 2)),
    )
    (old, before), (new, after) = (
        proposals_of(shot, model, RECIPES["default"]) for model in (BASE.model, wide)
    )
    assert new.text == pytest.approx(old.text, abs=1e-5)
    assert new.probabilities[:, KNOWN] == pytest.approx(old.text / (KNOWN + 2), abs=1e-5)
    ranker = restore_perceptron(BASE.networks["ranker"], 2, 1, KNOWN)
    ranks = ranker(torch.from_numpy(after.summaries)).sigmoid().detach().numpy()[:, 0]
    assert np.sort(ranks) == pytest.approx(np.sort(before.ranks), abs=1e-3)


def test_a_restored_verifier_says_what_the_stored_one_does_also_while_it_trains(shot):
    pixels = strips.sample(shot.pyramid.planes, shot.truth.bands, strips.count_columns(shot.truth.bands, 2.0))
    network = verifier.restore_verifier(BASE.networks["verifier"], KNOWN, KNOWN + 2, pixels)
    stored = BASE.model.verifier(pixels[None])[0, :, 0]
    for is_training in (False, True):
        said = network.train(is_training)(torch.from_numpy(pixels)[None])[0, :, 0].detach().numpy()
        assert len(said) == len(stored) + 2
        assert np.abs(said[:-2] - stored).mean() < 0.05 * np.abs(stored).mean()


def test_a_tuned_model_has_a_further_script_and_still_finds_what_it_did(
    photos, shot, tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(verifier, "CALIBRATION_BATCHES", 2)
    monkeypatch.setattr(examples, "SHOTS_AT_ONCE", 20)
    words = ["--from", "bundled", "--scripts", "cyrillic", "--steps", "2", "--signs", "12", "--limit", "12"]
    assert (
        main(["train", str(photos), "--out", str(tmp_path / "m"), *words, "--jobs", "1", "--even-if-worse"])
        == 0
    )
    assert "synthetic signs" in capsys.readouterr().out
    pictures = json.loads((tmp_path / "m" / "model.json").read_text())["trained_on"]["pictures"]
    assert [count for _, count in pictures] == [9, 9]
    detector = Detector(model=tmp_path / "m", read=False)
    assert detector.scripts == (*BASE.model.scripts, "cyrillic")
    assert [line.script for line in detector.detect(PICTURE).lines] == [
        line.script for line in Detector(read=False).detect(PICTURE).lines
    ]
    # Training can go on from it in its turn.
    tuned, rng = Base.load(tmp_path / "m"), np.random.default_rng(0)
    for name in ("ranker", "scorer"):
        stored = getattr(tuned.model, name)
        rows = rng.random((20, stored.takes[1]), np.float32)
        said = restore_perceptron(tuned.networks[name], 0)(torch.from_numpy(rows))
        assert said.sigmoid().detach().numpy() == pytest.approx(stored(rows), abs=1e-4)
    pixels = strips.sample(shot.pyramid.planes, shot.truth.bands, strips.count_columns(shot.truth.bands, 2.0))
    network = verifier.restore_verifier(tuned.networks["verifier"], KNOWN + 1, KNOWN + 1, pixels)
    said, stored = (
        network(torch.from_numpy(pixels)[None]).detach().numpy(),
        tuned.model.verifier(pixels[None]),
    )
    assert np.abs(said - stored).mean() < 0.05 * np.abs(stored).mean()


def test_a_worse_model_is_written_only_when_asked_for(photos, tmp_path, tmp_path_factory, capsys):
    kept = shutil.copytree(BASE.folder, tmp_path_factory.mktemp("base") / "model")
    manifest = json.loads((kept / "model.json").read_bytes()) | {"script_odds": {"han": 3}}
    (kept / "model.json").write_text(json.dumps(manifest))
    out, base = tmp_path / "m", ["--verifier-from", str(kept)]
    words = ["train", str(photos), "--out", str(out), *base, "--limit", "48", "--trees", "1", "--jobs", "1"]
    assert main(words) == 1
    assert "F on your pictures fell from" in capsys.readouterr().err
    assert not out.exists()
    assert main([*words, "--even-if-worse"]) == 0
    assert (out / "verifier.onnx").read_bytes() == BASE.networks["verifier"]
    assert Base.load(out).model.script_odds == {"han": 3}
    assert list(tmp_path.iterdir()) == [out]


def test_the_signs_in_a_checkpoint_are_not_taken_for_the_photos_around_it(photos, tmp_path, monkeypatch):
    def tune(shots, recipe, checkpoint, base):
        checkpoint.network("ranker", lambda: base.networks["ranker"])
        return replace(base.model, weights=replace(base.model.weights, line=1e3)), base.networks

    monkeypatch.setattr(run, "tune_model", tune)
    folder = shutil.copytree(photos, tmp_path / "photos")
    words = ["train", str(folder), "--out", str(folder / "m"), "--from", "bundled", "--signs", "4"]
    words += ["--limit", "99", "--jobs", "1"]
    assert main(words) == 1
    assert len(read_folder(folder)) == len(read_folder(photos))
    assert main([*words, "--even-if-worse"]) == 0


def test_a_broken_test_picture_stops_the_run_before_it_trains(photos, tmp_path, capsys, monkeypatch):
    monkeypatch.delattr(run, "tune_model")
    folder = shutil.copytree(photos, tmp_path / "photos")
    broken = split_off_tests(read_folder(folder))[1][0].picture
    broken.write_bytes(b"no picture")
    words = ["--out", str(tmp_path / "m"), "--from", "bundled", "--signs", "0", "--limit", "48"]
    assert main(["train", str(folder), *words]) == 1
    assert broken.name in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [folder]


def test_no_picture_is_both_learnt_from_and_tested_on():
    for count, tested in ((3, 0), (16, 4), (1000, 60)):
        taught, tests = split_off_tests(range(count))
        assert (len(tests), sorted(taught + tests)) == (tested, list(range(count)))


def tally(found, **confusion):
    pairs = Counter(dict.fromkeys(confusion.items(), 10))
    return Tally(10, 100, found, 0, found, found, confusion=pairs)


@pytest.mark.parametrize(
    ("standing", "loss"),
    [
        (Standing("own", tally(80, kana="han"), tally(85, kana="kana")), ""),
        (Standing("own", tally(80), tally(78)), "F on your pictures"),
        (Standing("drawn", tally(80), tally(78), is_drawn=True), ""),
        (Standing("drawn", tally(80), tally(70), is_drawn=True), "F on synthetic signs"),
        (
            Standing("own", tally(80, han="han", kana="han"), tally(80, han="kana", kana="kana")),
            "recall of the scripts",
        ),
        (Standing("walls", Tally(10), Tally(10, false_lines=3)), "false lines a picture in walls"),
    ],
)
def test_each_way_of_being_worse_is_named(standing, loss):
    assert [text[: len(loss)] for text in losses_of([standing])] == [loss] * bool(loss)


@pytest.mark.parametrize("share", [0, 1])
def test_a_blend_runs_from_one_verifier_to_the_other(share):
    pixels = np.random.default_rng(0).integers(0, 256, (strips.ROWS, 256, 2), np.uint8)
    torch.manual_seed(0)
    start = verifier.restore_verifier(BASE.networks["verifier"], KNOWN, KNOWN, pixels).eval()
    tuned, example = verifier.Verifier(KNOWN), torch.from_numpy(pixels)[None]
    tuned(example)  # This gives its batch norms some statistics.
    wanted = (start if share else tuned.eval())(example).detach()
    tuned.blend(start, share)
    np.testing.assert_allclose(tuned.eval()(example).detach(), wanted, atol=0.02)
