# ruff: noqa: E402
import json
import shutil
from itertools import groupby, product
from random import Random

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.errors import LabelError, SettingsError
from edge_reader.options import Options
from edge_reader.reading import Reader
from edge_reader.reading.recogniser import BUNDLED, Recogniser
from edge_reader.reading.strips import Kind
from edge_reader_export.cli import main
from edge_reader_export.labels import read_folder
from edge_reader_export.recogniser import (
    batches,
    calibration,
    fitting,
    lettering,
    losses,
    network,
    run,
    texts,
)
from edge_reader_export.recogniser.alphabet import EVERYDAY
from edge_reader_export.recogniser.drawing import Example
from edge_reader_export.recogniser.photos import Photos, load_photos
from edge_reader_export.synth import fonts

QUICK = {"language_lines": 300, "drawn_trials": 60, "sample_rows": 2}


@pytest.fixture(scope="module", autouse=True)
def one_font_and_no_system_lists():
    """So that the tests are the same whatever else a machine has."""
    faces = fonts.find_faces("Noto Sans CJK JP") if shutil.which("fc-list") else {}
    faces = [face for face in faces if face.path.endswith("NotoSansCJK-Regular.ttc")]
    if not faces:
        pytest.skip("needs fontconfig and fonts-noto-cjk")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            lettering,
            "_faces",
            lambda language: (
                (faces, [1]) if language not in ("th", "ar", "hi", "he", "segments") else ([], [])
            ),
        )
        patch.setattr(lettering, "_symbols", lambda: [np.full((50, 50), 255, np.uint8)])
        patch.setattr(network, "find_faces", lambda pattern: faces)
        patch.setattr(texts, "SYSTEM_LISTS", ())
        patch.setattr(batches, "WIDTH", 1280)
        yield


@pytest.fixture(scope="module")
def drawn():
    return batches.Batches(texts.Texts([]), Photos(), EVERYDAY)


def test_drawn_lines_are_labelled_as_the_bundled_recogniser_sees_them(drawn):
    recogniser, rng = Recogniser(), Random(1)
    examples = [drawn.example(rng) for _ in range(200)]
    pairs = [(each, recogniser.look(each.strip[..., None])) for each in examples]
    assert {each.kind for each in examples} == set(Kind)
    assert np.mean([each.kind == view.kinds.argmax() for each, view in pairs]) > 0.8
    assert (
        np.median([abs(each.edges.T - view.edges).mean() for each, view in pairs if each.edges is not None])
        < 0.05
    )
    counted = [
        (each, view.centres * each.strip.shape[1])
        for each, view in pairs
        if each.text and len(each.text) == len(view.centres)
    ]
    assert len(counted) > 80
    assert np.median([abs(each.centres - centres).mean() for each, centres in counted]) < 2


@pytest.mark.parametrize("is_photo", [False, True])
def test_ctc_is_the_sum_over_paths_and_a_photo_need_not_list_its_marks(is_photo):
    torch.manual_seed(0)
    model = network.Recogniser(losses.MARKS + "ab")
    index = {character: k for k, character in enumerate(model.alphabet)}
    table, vectors = torch.randn(len(index), 5), torch.randn(3, 5)
    present = torch.randn(3, requires_grad=True)
    example = Example(np.zeros((32, 12)), Kind.ROW, "ab", None if is_photo else np.zeros(2))
    loss = losses.ctc(model, table, vectors, present, batches.Batch(np.zeros(0), [example], [0]), index, [])

    chances = torch.cat(
        [(vectors @ table.T).softmax(1) * present.sigmoid()[:, None], (-present).sigmoid()[:, None]], 1
    )
    total, symbols = 0, [*model.alphabet, ""]
    for path in product(range(len(symbols)), repeat=3):
        text = "".join(symbols[step] for step, _ in groupby(path))
        if ("".join(filter(str.isalnum, text)) if is_photo else text) == "ab":
            total = total + chances[range(3), path].prod()
    wanted = -total.log() / 2
    assert loss.item() == pytest.approx(wanted.item(), rel=1e-4)
    assert torch.allclose(*(torch.autograd.grad(each, present)[0] for each in (loss, wanted)), atol=1e-4)


def test_a_run_that_was_stopped_ends_as_one_that_was_not(drawn, tmp_path, monkeypatch):
    def train(name):
        torch.manual_seed(0)
        return fitting.fit(network.Recogniser(EVERYDAY), drawn, 3, 1, 0, tmp_path / name).state_dict()

    def stop_at_the_third(*args, calls=[]):  # noqa: B006
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return losses.losses(*args)

    monkeypatch.setattr(fitting, "SAVE_EVERY", 2)
    whole = train("whole")
    monkeypatch.setattr(fitting, "losses", stop_at_the_third)
    with pytest.raises(KeyboardInterrupt):
        train("stopped")
    assert all(torch.equal(whole[name], value) for name, value in train("stopped").items())


def test_going_on_from_the_bundled_one_keeps_its_reading_and_adds_characters(tmp_path):
    for suffix in (".jpg", ".txt"):
        shutil.copy(PICTURE.with_suffix(suffix), tmp_path)
    recipe = run.Recipe([tmp_path], None, BUNDLED, "龘 a", steps=2, rate=0.05, **QUICK)
    run.train_reader(recipe, tmp_path / "mine", tmp_path / "checkpoint")
    manifest = json.loads((tmp_path / "mine/reader.json").read_bytes())
    assert manifest["alphabet"] == Recogniser().alphabet + "龘"
    assert manifest["trained_on"]["crops"] == 4
    read = [Detector(read=True, model=model).detect(PICTURE).lines for model in (None, tmp_path / "mine")]
    assert [line.text for line in read[0]] == [line.text for line in read[1]]
    assert manifest["calibration"] == Recogniser().calibration
    assert not list(tmp_path.glob("checkpoint*"))
    (tmp_path / "checkpoint").write_text("of another run")
    with pytest.raises(SettingsError, match="not a checkpoint of this run"):
        run.train_reader(recipe, tmp_path / "other", tmp_path / "checkpoint")


def test_from_nothing_to_a_folder_that_loads(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "EVERYDAY", EVERYDAY[:300])
    monkeypatch.setattr(texts.Texts, "common_characters", lambda self: "")
    run.train_reader(run.Recipe([], None, None, "", 2, 1, **QUICK), tmp_path / "new", tmp_path / "checkpoint")
    lines = Detector(read=True, model=tmp_path / "new").detect(PICTURE).lines
    assert len(lines) == 4
    assert all(line.text_score < 0.5 for line in lines)


def test_fitted_scores_are_right_about_as_often_as_they_say(tmp_path):
    folder, held = (
        shutil.copytree(BUNDLED, tmp_path / "reader"),
        Photos(held_out=[(PICTURE, read_folder(PICTURE.parent)[0].labels)]),
    )
    alphabet = Recogniser().alphabet
    drawn = batches.Batches(texts.Texts([]), held, alphabet)
    run.calibrate(folder, alphabet, {}, held, drawn, 300)
    examples = [drawn.example(Random(seed)) for seed in range(300)]
    rows = [(each.strip, each.text) for each in examples if each.text and each.kind == Kind.ROW]
    trials = list(calibration.drawn_trials(Reader(Options(model=folder)), rows))
    scores, right = np.array(
        [(each.evidence.best.score, each.is_right(each.evidence.best.text)) for each in trials]
    ).T
    assert scores.mean() == pytest.approx(right.mean(), abs=0.08)
    assert right[scores > 0.8].mean() > 0.8 > 0.3 > right[scores < 0.2].mean()


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (2, 3, 0, 1), (0, 1, 3, 2)])
def test_a_labels_corners_may_come_in_any_order(tmp_path, order):
    corners = np.array([(260, 443), (538, 443), (537, 481), (260, 480)])
    shutil.copy(PICTURE, tmp_path / "a.jpg")
    (tmp_path / "a.txt").write_text(",".join(map(str, corners[list(order)].ravel())) + ",Digit,05:30")
    (crop,) = load_photos([tmp_path]).crops
    assert (crop.quad - crop.quad[0]).tolist() == (corners - corners[0]).tolist()


def test_word_lists_as_people_save_them(tmp_path):
    (tmp_path / "shops-ko.txt").write_bytes("\ufeff약국 12\r\n\r\n 분식 집 \r\n".encode())
    (tmp_path / "stops.csv").write_bytes("\ufeffja;EN\r\n大崎;Osaki\r\n;\r\n".encode())
    lists = {language: words.words for language, words in texts.read_lists(tmp_path)}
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
