import json
import unicodedata

import numpy as np
import pytest

from edge_reader.errors import LabelError
from edge_reader_export.labels import read_folder, script_of

BOX = "10,20,110,20,110,50,10,50"
POINTS = [[10, 20], [110, 20], [110, 50], [10, 50]]
ROWS = f"{BOX},Korean,서울역\n{BOX},Latin,Exit 3, left\n{BOX},None,###\n"
WANTED = [("hangul", "서울역", False), ("latin", "Exit 3, left", False), (None, "###", True)]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/a.jpg").touch()
    return tmp_path / "photos"


def labels_in(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (sample,) = read_folder(folder)
    assert sample.picture.resolve() == folder / "a.jpg"
    return sample.labels


def facts(labels):
    return [(label.script, label.text, label.ignored) for label in labels]


def labelme(*shapes):
    return json.dumps({"imagePath": "..\\photos\\a.jpg", "shapes": [{"points": POINTS} | s for s in shapes]})


@pytest.mark.parametrize(
    "saved",
    [
        ROWS,
        "\ufeff" + ROWS,
        ROWS.replace("\n", "\r\n"),
        ROWS.replace("\n", "\r"),
        "\n" + ROWS.replace("\n", " \n,,,,,,,,,\n\n"),
        ROWS.rstrip(),
        ROWS.replace(",", ";").replace("3;", "3,"),
        ROWS.replace(",", "\t").replace("3\t", "3,"),
        "".join('"' + row.replace(",", '","', 9) + '"\n' for row in ROWS.splitlines()),
        ROWS.replace("###", "###,"),
        ROWS.replace("###", "###,").replace("역", "역,"),
        ROWS.replace("Exit 3, left", '"Exit 3, left"'),
        ROWS.replace("0,", "0.0, "),
        ROWS.replace("Korean", "hangul").replace("Latin", "LATIN"),
        unicodedata.normalize("NFD", ROWS),
    ],
)
def test_icdar_rows_read_the_same_however_they_were_saved(folder, saved):
    labels = labels_in(folder, "a.txt", saved)
    assert facts(labels) == WANTED
    assert labels[0].quad.tolist() == POINTS
    assert labels[0].quad.dtype == np.float32


def test_icdar_takes_the_competitions_prefix_and_other_scripts(folder):
    labels = labels_in(folder, "gt_a.txt", f"{BOX},Kana,でぐち\n{BOX},Mixed,2호선\n")
    assert [label.script for label in labels] == ["kana", None]


def test_an_empty_file_means_no_text_but_a_missing_one_means_unlabelled(folder, caplog):
    (folder / "b.png").touch()
    (folder / "._a.txt").write_bytes(b"\xff")
    assert labels_in(folder, "a.txt", "") == []
    assert "b.png" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", f"{BOX},Latin,ok\n{BOX},Exit\n", "row 2: expected x1"),
        ("a.txt", f"{BOX},Exit 3, left\n", "not the name of a script"),
        ("a.txt", f"nan{BOX[2:]},Latin,a\n", "not a number of pixels"),
        ("a.txt", ROWS.encode("cp949"), "not UTF-8"),
        ("a.txt", ROWS.encode("utf-16"), "not UTF-8"),
        ("a.json", labelme({"label": "latin"})[:-5], "a.json"),
        ("a.json", labelme({}), "'label' is missing"),
        ("a.json", labelme({"label": "latin", "shape_type": "circle"}), "a circle cannot"),
        ("Label.txt", "gone.jpg\t[]", "gone.jpg is not there"),
        ("Label.txt", "a.jpg []", "a tab"),
        ("Label.txt", "a.jpg\t[]\na.jpg\t[]", "labelled twice"),
    ],
)
def test_a_file_that_cannot_be_understood_says_where_and_why(folder, name, content, cause):
    with pytest.raises(LabelError, match=cause):
        labels_in(folder, name, content)


def test_old_labels_beside_corrected_ones_are_not_chosen_between_in_silence(folder):
    (folder / "a.txt").write_text(ROWS, encoding="utf-8")
    with pytest.raises(LabelError, match="labelled twice"):
        labels_in(folder, "a.json", labelme())


def test_a_folder_without_labels_is_an_error(folder):
    with pytest.raises(LabelError, match="has no pictures with"):
        read_folder(folder)


def test_a_labelme_label_may_be_the_script_or_the_text(folder):
    document = labelme(
        {"label": "hangul", "description": "2호선"},
        {"label": "出口", "description": None},
        {"label": "text", "description": "120"},
        {"label": "Cyrillic"},
        {"label": "###"},
    )
    assert facts(labels_in(folder, "a.json", document)) == [
        ("hangul", "2호선", False),
        ("han", "出口", False),
        ("digit", "120", False),
        ("cyrillic", "", False),
        (None, "###", True),
    ]


@pytest.mark.parametrize(
    "shape",
    [
        {"shape_type": "rectangle", "points": [[110, 20], [10, 50]]},
        {"points": [[110, 50], [60, 50], [10, 50], [10, 20], [60, 20], [110, 20]]},
    ],
)
def test_any_drawn_shape_becomes_a_clockwise_quad(folder, shape):
    (label,) = labels_in(folder, "a.json", labelme({"label": "latin"} | shape))
    np.testing.assert_allclose(label.quad, POINTS, atol=1e-3)


def test_paddle_believes_a_corrected_text_over_the_detected_script(folder):
    boxes = [
        {"transcription": "출구", "script": "han"},
        {"transcription": "2호선", "script": "hangul"},
        {"transcription": "", "script": "han"},
        {"transcription": "TEMPORARY"},
        {"transcription": "Exit", "difficult": True},
    ]
    row = "photos/a.jpg\t" + json.dumps([{"points": POINTS} | box for box in boxes])
    assert facts(labels_in(folder, "Label.txt", f"\ufeff{row}\r\n\r\n")) == [
        ("hangul", "출구", False),
        ("hangul", "2호선", False),
        ("han", "", False),
        (None, "", False),
        ("latin", "Exit", True),
    ]


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("Café!", "latin"),
        ("１２:30", "digit"),
        ("コーヒー", "kana"),
        ("Выход", "cyrillic"),
        ("B1", None),
        ("→", None),
    ],
)
def test_a_script_is_inferred_only_when_the_text_has_one(text, script):
    assert script_of(text) == script


def test_a_signs_own_commas_and_quotes_stay(folder):
    texts = ["Hello,", '"Open"', "1,000"]
    rows = "".join(f"{BOX},Latin,{text}\n" for text in texts)
    assert [label.text for label in labels_in(folder, "a.txt", rows)] == texts


def test_the_script_that_ppocrlabel_drops_comes_from_the_text_or_from_its_cache(folder):
    detected = [{"points": POINTS, "transcription": "", "script": "han"}]
    (folder / "Cache.cach").write_text(f"photos/a.jpg\t{json.dumps(detected)}\n")
    moved, new = np.add(POINTS, 4).tolist(), np.add(POINTS, 200).tolist()
    saved = [(moved, ""), (moved, "2호선"), (new, "お手洗い"), (new, "")]
    row = "photos/a.jpg\t" + json.dumps([{"points": points, "transcription": text} for points, text in saved])
    assert [label.script for label in labels_in(folder, "Label.txt", row)] == ["han", "hangul", "kana", None]
