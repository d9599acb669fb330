# ruff: noqa: E402
import json
import shutil
from dataclasses import asdict, replace
from itertools import islice

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.errors import LabelError, ModelError, OutputError, SettingsError
from edge_reader.network import Network
from edge_reader.options import Options
from edge_reader.reading import Reader
from edge_reader.reading.recogniser import BUNDLED, Recogniser
from edge_reader_export.cli import main
from edge_reader_export.labels import read_folder
from edge_reader_export.recogniser import (
    batches,
    calibration,
    eight_bit,
    fitting,
    losses,
    network,
    run,
    texts,
)
from edge_reader_export.recogniser.alphabet import EVERYDAY
from edge_reader_export.recogniser.photos import load_photos
from edge_reader_export.training.checkpoint import Checkpoint

QUICK = {"language_lines": 300, "drawn_trials": 40, "drawn_tests": 40, "sample_rows": 2}
SMALL = network.Size(1, 1, 32, 16)

pytestmark = pytest.mark.usefixtures("examples")


@pytest.fixture(autouse=True)
def short_rows(monkeypatch):
    monkeypatch.setattr(batches, "WIDTH", 1280)


def trained(examples, folder, schedule):
    torch.manual_seed(0)
    model = network.Recogniser(EVERYDAY, SMALL)
    return fitting.fit(model, batches.Batches(examples, 1, 0), schedule, Checkpoint(folder, [])).state_dict()


def test_a_run_that_was_stopped_ends_as_one_that_was_not(examples, tmp_path, monkeypatch):
    def stop_at_the_third(*args, calls=[]):  # noqa: B006
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return losses.losses(*args)

    schedule = fitting.Schedule(steps=3, rate=1)
    monkeypatch.setattr(fitting, "SAVE_EVERY", 2)
    whole = trained(examples, tmp_path / "whole", schedule)
    monkeypatch.setattr(fitting, "losses", stop_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        trained(examples, tmp_path / "stopped", schedule)
    resumed = trained(examples, tmp_path / "stopped", schedule)
    assert all(torch.equal(whole[name], value) for name, value in resumed.items())


def test_a_batch_that_is_shown_again_keeps_its_labels_and_nearly_its_pixels(examples, tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(
        fitting, "losses", lambda model, batch: shown.append(batch) or losses.losses(model, batch)
    )
    trained(examples, tmp_path / "run", fitting.Schedule(steps=3, rate=1, repeats=2))
    first, again, fresh = shown
    assert torch.equal(first.targets, again.targets)
    assert 0.8 < np.corrcoef(first.pixels.flatten(), again.pixels.flatten())[0, 1] < 0.999
    assert not torch.equal(first.kinds, fresh.kinds)


def test_going_on_from_the_bundled_one_keeps_its_reading_and_adds_characters(tmp_path):
    for suffix in (".jpg", ".txt"):
        shutil.copy(PICTURE.with_suffix(suffix), tmp_path)
    recipe = run.Recipe([tmp_path], None, BUNDLED, "龘 a", steps=2, rate=0.05, **QUICK)
    run.train_reader(recipe, tmp_path / "mine", tmp_path / "checkpoint")
    manifest = json.loads((tmp_path / "mine/reader.json").read_bytes())
    assert manifest["alphabet"].startswith(Recogniser().alphabet)
    assert manifest["alphabet"].endswith("龘")
    assert manifest["trained_on"]["crops"] == 4
    read = [Detector(read=True, model=model).detect(PICTURE).lines for model in (None, tmp_path / "mine")]
    assert [line.text for line in read[0]] == [line.text for line in read[1]]
    assert manifest["calibration"] == Recogniser().calibration
    assert not list(tmp_path.glob("checkpoint*"))
    (tmp_path / "checkpoint").write_text("of another run")
    with pytest.raises(OutputError, match="from other pictures or options"):
        run.train_reader(recipe, tmp_path / "other", tmp_path / "checkpoint")


def test_a_network_of_one_channel_as_in_format_2_goes_on_with_two(examples, tmp_path, monkeypatch):
    torch.manual_seed(0)
    rows = batches.Batches(examples, 2, 0)[0].pixels
    with monkeypatch.context() as patch:
        patch.setattr(network, "CHANNELS", 1)
        old = network.Recogniser(EVERYDAY[:50], SMALL)
        torch.nn.init.normal_(old.table.own)
        eight_bit.write_networks(old, rows[..., :1].numpy(), tmp_path)
        (tmp_path / "reader.json").write_text(json.dumps({"alphabet": old.alphabet}))
        before = old.columns(rows[..., :1])[0].detach()
    after = eight_bit.read_networks(tmp_path, EVERYDAY[:50], rows.numpy()).columns(rows)[0].detach()
    assert (after - before).std() < 0.1 * before.std(0).mean()


def test_a_recogniser_that_reads_less_than_its_start_is_not_written(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "WARM_STEPS", 1)
    recipe = run.Recipe([], None, BUNDLED, "", steps=1, rate=200, **QUICK)
    with pytest.raises(ModelError, match=r"worse than .* drawn lines: .* --even-if-worse"):
        run.train_reader(recipe, tmp_path / "mine", tmp_path / "checkpoint")
    assert [path.name for path in tmp_path.iterdir()] == ["checkpoint"]


def test_from_nothing_to_a_folder_that_loads(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "EVERYDAY", EVERYDAY[:900])
    run.train_reader(run.Recipe([], None, None, "", 2, 1, **QUICK), tmp_path / "new", tmp_path / "checkpoint")
    lines = Detector(read=True, model=tmp_path / "new").read(PICTURE).lines
    assert Recogniser(tmp_path / "new").alphabet == EVERYDAY[:900]
    assert lines[0].text_score < 0.5


def test_fitted_scores_are_right_about_as_often_as_they_say(examples, tmp_path):
    def drawn(seed):
        lines = run.drawn_lines(examples, seed)
        return [next(lines)[:2] for _ in range(250)]

    folder = shutil.copytree(BUNDLED, tmp_path / "reader")
    held_out = [(PICTURE, read_folder(PICTURE.parent)[0].labels)]
    manifest = json.loads((folder / "reader.json").read_bytes())
    steering, manifest["calibration"] = calibration.calibrate(folder, held_out, drawn("fit"))
    manifest["steering"] = asdict(steering)
    (folder / "reader.json").write_text(json.dumps(manifest))
    trials = calibration.drawn_trials(
        Reader(Options(model=folder)), [each for each in drawn("test") if each[1]]
    )
    scores, right = np.array(
        [(each.evidence.best.score, each.is_right(each.evidence.best.text)) for each in trials]
    ).T
    assert scores.mean() == pytest.approx(right.mean(), abs=0.08)
    assert right[scores > 0.8].mean() > 0.8 > 0.3 > right[scores < 0.2].mean()


def test_a_glossarys_weights_follow_how_often_it_is_right_and_the_others_are_held(examples):
    reader = Reader()
    held = reader.recogniser.calibration
    rows = islice(run.numbered_lines(examples, "fit"), 200)
    trials = list(calibration.drawn_trials(reader, ((cv2.blur(strip, (5, 5)), text) for strip, text in rows)))
    misnumbered = [replace(trial, wanted=(*trial.wanted, "0")) for trial in trials]
    right, wrong = (calibration.fit_listed(each, held) for each in (trials, misnumbered))
    assert wrong["listed"] < -0.5 and wrong["listed_sure"] < 0.3 < right["listed_sure"]
    assert all(right[name] == held[name] for name in held if not name.startswith("listed"))


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (2, 3, 0, 1), (0, 1, 3, 2)])
def test_a_labels_corners_may_come_in_any_order(tmp_path, order):
    corners = np.array([(260, 443), (538, 443), (537, 481), (260, 480)])
    shutil.copy(PICTURE, tmp_path / "a.jpg")
    (tmp_path / "a.txt").write_text(",".join(map(str, corners[list(order)].ravel())) + ",Digit,05:30")
    (crop,) = load_photos([tmp_path]).crops
    assert (crop.quad - crop.quad[0]).tolist() == (corners - corners[0]).tolist()


def test_a_label_in_another_script_is_not_learnt_as_a_row(tmp_path):
    shutil.copy(PICTURE, tmp_path / "a.jpg")
    rows = (f"260,443,538,443,537,481,260,480,{label}\n" for label in ("Cyrillic,Выход 2", "Latin,Exit 2"))
    (tmp_path / "a.txt").write_text("".join(rows), "utf-8")
    assert [crop.text for crop in load_photos([tmp_path]).crops] == ["Exit 2"]


@pytest.mark.parametrize(("out", "checkpoint"), [("run/model", "run"), ("run", "run/saved"), ("run", "run")])
def test_the_model_and_its_checkpoint_must_lie_apart(tmp_path, out, checkpoint):
    with pytest.raises(SettingsError, match="may lie in the other"):
        run.train_reader(
            run.Recipe([], None, BUNDLED, "", 1, 0.1, **QUICK), tmp_path / out, tmp_path / checkpoint
        )
    assert not any(tmp_path.iterdir())


def test_word_lists_as_people_save_them(tmp_path):
    (tmp_path / "shops-ko.txt").write_bytes("\ufeff약국 12\r\n\r\n 분식 집 \r\n".encode())
    (tmp_path / "stops.csv").write_bytes("\ufeffja;EN\r\n大崎;Osaki\r\n;\r\n".encode())
    lists = {words.language: words.urn.items for words in texts.read_lists(tmp_path)}
    assert lists == {"ko": ["약국", "분식 집"], "ja": ["大崎"], "en": ["Osaki"]}
    (tmp_path / "words.txt").write_text("exit")
    with pytest.raises(LabelError, match="names no language"):
        list(texts.read_lists(tmp_path))


@pytest.mark.parametrize(
    "words",
    [
        ["--steps", "0"],
        ["--rate", "nan"],
        ["--from", "gone"],
        ["--words", "gone"],
        ["--characters", "ж"],
        ["--characters", "\U00030001"],
    ],
)
def test_wrong_usage_is_refused_before_training(tmp_path, words):
    assert main(["train-reader", "--out", str(tmp_path / "out"), *words]) in (1, 2)
    assert not any(tmp_path.iterdir())


def test_the_bytes_of_the_scores_hold_unclear_characters_as_well_as_clear_ones(tmp_path):
    """A long run's best scores differ by 60 nats from column to column."""
    torch.manual_seed(0)
    model, rows = network.Recogniser(EVERYDAY[:50], SMALL).eval(), torch.randint(256, (1, 32, 512, 2)).byte()
    with torch.no_grad():
        torch.nn.init.normal_(model.table.own)
        vectors = model.columns(rows)[0]
        model.columns.vectors.bias -= vectors.mean(0)
        vectors = model.columns(rows)[0]
        model.table.own *= 90 / np.ptp((vectors @ model.table().T).amax(1).numpy())
        best = (vectors @ model.table().T).amax(1).numpy()
    step = eight_bit.write_networks(model, rows.numpy(), tmp_path)
    stored = Network(tmp_path / "classes.onnx")(vectors.numpy()).max(axis=-1)
    assert 0 < stored.min() < stored.max() < 255
    assert step * np.ptp(stored) == pytest.approx(np.ptp(best), rel=0.1)


def test_strips_that_go_through_the_stored_network_together_come_out_as_they_do_alone(tmp_path):
    torch.manual_seed(0)
    strips = torch.randint(256, (3, 32, 64, 2)).byte().numpy()
    model = network.Recogniser(EVERYDAY[:50], SMALL)
    torch.nn.init.normal_(model.table.own)
    eight_bit.write_networks(model, strips, tmp_path)
    stored = Network(tmp_path / "columns.onnx")
    assert stored(strips) == pytest.approx(
        np.concatenate([stored(strip[None]) for strip in strips]), abs=1e-5
    )
