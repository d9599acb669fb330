import json
from pathlib import Path
from random import Random

import cv2
import numpy as np
import pytest

from edge_reader.demo import PICTURE
from edge_reader.errors import LabelError
from edge_reader_export.cli import main
from edge_reader_export.labels import read_folder
from edge_reader_export.synth import demo, fonts, writer
from edge_reader_export.synth.backgrounds import background, find_photos
from edge_reader_export.synth.scripts import Writing
from edge_reader_export.synth.words import MadeUp, WordList


def synth(folder, *options):
    assert main(["synth", str(folder), *options]) == 0
    return [path.read_bytes() for path in sorted(folder.iterdir())]


def test_a_picture_depends_on_its_seed_and_not_on_count_or_jobs(tmp_path, scripts):
    three = synth(tmp_path / "a", "--count", "3", "--seed", "7")
    assert len(set(three)) == 6
    assert synth(tmp_path / "b", "--count", "2", "--seed", "7", "--jobs", "2") == three[:4]
    assert not set(synth(tmp_path / "c", "--count", "3", "--seed", "8")) & set(three)


@pytest.mark.parametrize(
    "names", ["latin,hangul,han,digit,kana,cyrillic", "kana", "other", "digit", "latin,digit"]
)
def test_labels_read_back_in_just_the_scripts_asked_for(names, tmp_path, scripts):
    synth(tmp_path, "--count", "15", "--scripts", names)
    samples = read_folder(tmp_path)
    assert len(samples) == 15
    found = {label.script for sample in samples for label in sample.labels if not label.ignored}
    assert found == set(names.split(","))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scripts", "latin,runes"], "unknown script 'runes'"),
        (["--scripts", ","], "at least one script"),
        (["--count", "0"], "--count must be"),
        (["--jobs", "0"], "--jobs must be"),
        (["--backgrounds", "nowhere"], "nowhere: no such folder"),
    ],
)
def test_a_wrong_option_is_named_and_nothing_is_written(options, cause, tmp_path, capsys):
    assert main(["synth", str(tmp_path / "out"), *options]) != 0
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_missing_font_names_its_package(monkeypatch):
    monkeypatch.setattr(writer, "ways_of", lambda script: {})
    with pytest.raises(fonts.FontError, match=r"hangul: apt install .*fonts-nanum"):
        writer.choose_scripts(["hangul"])


def test_a_character_without_ink_or_outside_the_font_is_not_drawn(scripts):
    face = next(face for face in fonts.find_faces(":lang=en") if not face.covers("\U00013000"))
    assert fonts.glyph(face, "A").ink.any()
    assert fonts.glyph(face, "\U00013000") is None
    assert face.covers(" ")
    assert fonts.glyph(face, " ") is None


def test_made_up_words_stand_in_for_a_missing_list(scripts, caplog):
    words = {WordList(Path("no-such-list"), "its-package", "(.+)"): 9, MadeUp("x", 3, 3): 1}
    script = Writing("latin", words)
    assert writer.Writer(Random(0), [script]).line(script, words=1, spacing=0).lines[0].text.lower() == "xxx"
    assert "apt install its-package" in caplog.text


def test_a_photo_with_labelled_text_is_never_a_background(tmp_path):
    labels = {"bare": None, "blank": "\ufeff\r\n", "marked": "1,1,9,1,9,9,1,9,None,###\n"}
    for name, rows in labels.items():
        cv2.imwrite(str(tmp_path / f"{name}.png"), np.zeros((9, 30), np.uint8))
        if rows:
            (tmp_path / f"{name}.txt").write_text(rows, encoding="utf-8")
    photos = find_photos(tmp_path)
    assert [path.stem for path in photos] == ["bare", "blank"]
    drawn = [background(Random(seed), photos, 64, 48) for seed in range(20)]
    assert {pixels.shape for pixels in drawn} == {(48, 64, 3)}
    assert {bool(pixels.any()) for pixels in drawn} == {True, False}


def test_labels_in_any_form_keep_a_photo_from_the_backgrounds_and_other_files_do_not(tmp_path):
    folder, points = tmp_path / "photos", [[1, 1], [9, 1], [9, 9], [1, 9]]
    (folder / ".thumbnails").mkdir(parents=True)
    for name in (
        "captioned",
        "checked",
        "paddle",
        "labelme",
        "icdar",
        "sheet",
        "curved",
        "renamed",
        "cut",
        "listed",
        ".thumbnails/paddle",
    ):
        cv2.imwrite(str(folder / f"{name}.png"), np.zeros((9, 30), np.uint8))
    boxes = json.dumps([{"transcription": "Exit", "points": points}])
    shapes = [{"label": "Exit", "points": points}]
    files = {
        "captioned.txt": "A red wall in 1990",
        "captioned.json": '{"width": 30, "height": 9}',
        "Label.txt": f"photos/deleted.png\t{boxes}\nphotos/paddle.png\t{boxes}\nphotos/checked.png\t[]\n",
        "exported.json": json.dumps({"imagePath": "labelme.png", "shapes": shapes}),
        "deleted.json": json.dumps({"imagePath": "deleted.png", "shapes": shapes}),
        "curved.txt": "x: [[1 9 9]], y: [[1 1 9]]",
        "renamed.json": json.dumps({"shapes": shapes, "imagePath": "IMG_1.png"}),
        "cut.json": json.dumps({"shapes": shapes})[:30],
        "listed.json": '{"texts": ["Exit"]}',
        "README.txt": 'Each file has "imagePath" and "shapes".',
        "fields.json": '{"fields": ["imagePath", "shapes"]}',
        "empty.json": "",
        "sheet.txt": "1;1;9;1;9;9;1;9;Latin;Exit\n",
        "gt_icdar.txt": "1,1,9,1,9,9,1,9,Exit\n",
    }
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")
    assert [path.name for path in find_photos(folder)] == ["captioned.png", "checked.png"]
    (folder / "Label.txt").write_text(files["Label.txt"], encoding="utf-16")
    with pytest.raises(LabelError, match=r"Label\.txt is not UTF-8"):
        find_photos(folder)


def test_the_demo_picture_is_small_and_has_a_line_of_each_script():
    (sample,) = read_folder(PICTURE.parent)
    assert [label.script for label in sample.labels] == ["hangul", "latin", "han", "digit"]
    assert cv2.imread(str(PICTURE)).shape == (720, 960, 3)
    assert PICTURE.stat().st_size < 120_000


def test_the_demo_picture_is_what_its_command_draws(tmp_path, scripts):
    demo.write_demo(tmp_path)
    (drawn,), (bundled,) = read_folder(tmp_path), read_folder(PICTURE.parent)
    assert cv2.absdiff(cv2.imread(str(drawn.picture)), cv2.imread(str(PICTURE))).mean() < 2
    for new, old in zip(drawn.labels, bundled.labels, strict=True):
        assert new.text == old.text
        assert np.abs(new.quad - old.quad).max() <= 3
