import json
import shutil

import pytest

from edge_reader import Detector, ModelError
from edge_reader.demo import PICTURE
from edge_reader.finding.methods import METHODS
from edge_reader.finding.model import BUNDLED, load_model


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(BUNDLED / "default", tmp_path / "내 모델")


def test_a_copy_saved_by_a_windows_editor_gives_the_same_lines(folder):
    manifest = folder / "model.json"
    manifest.write_text(manifest.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert Detector(model=str(folder)).detect(PICTURE) == Detector().detect(PICTURE)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda m: m.update(format=4), "format 4"),
        (lambda m: m["layout"]["classifier"].reverse(), "feature layout"),
        (lambda m: m["groups"].append("surf"), "feature layout"),
        (lambda m: (m["scripts"].append("kana"), m["weights"]["geometry"].append(1)), "different models"),
        (lambda m: m["weights"].update(line=-1), "zero or more"),
        (lambda m: (m["networks"].remove("judge"), m["layout"].pop("judge")), "needs a ranker and a scorer"),
        (lambda m: m.update(taper_gain=float("nan")), "taper_gain"),
        (lambda m: m.update(script_odds={"kana": 0}), "script_odds"),
        (lambda m: m.update(script_odds={"kanna": 2}), "script_odds"),
        (lambda m: m.pop("scripts"), "damaged"),
    ],
)
def test_a_mismatch_is_named(folder, change, cause):
    manifest = json.loads((folder / "model.json").read_text())
    change(manifest)
    (folder / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=cause):
        Detector(model=folder)


@pytest.mark.parametrize("name", ["model.json", "verifier.onnx"])
def test_a_cut_off_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(ModelError, match=name):
        Detector(model=folder)
    (folder / name).unlink()
    with pytest.raises(ModelError, match=name):
        Detector(model=folder)


def test_a_folder_that_states_no_taper_gain_gets_the_one_that_it_was_trained_with(folder):
    manifest = json.loads((folder / "model.json").read_text())
    manifest.pop("taper_gain", None)
    (folder / "model.json").write_text(json.dumps(manifest))
    assert load_model(folder).taper_gain == 2


def test_the_bundled_finders_stay_under_three_megabytes():
    files = [path for method in METHODS.values() for path in (BUNDLED / method.model).glob("*.onnx")]
    assert 0 < sum(path.stat().st_size for path in files) < 3e6
