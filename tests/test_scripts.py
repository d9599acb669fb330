import copy
import pickle
import unicodedata

import pytest

from edge_reader.scripts import (
    SCRIPTS,
    Script,
    colour_of,
    info_of,
    is_square,
    script_of_label,
    script_of_text,
)


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("Exit 2", "latin"),
        ("Café", "latin"),
        ("ＥＸＩＴ", "latin"),
        ("2번 출구", "hangul"),
        (unicodedata.normalize("NFD", "출구"), "hangul"),
        ("KTX 서울역", "hangul"),
        (unicodedata.normalize("NFD", "Seoul Station 서울역"), "latin"),
        ("東京", "han"),
        ("代々木", "han"),
        ("3号线", "han"),
        ("御茶ノ水", "kana"),
        ("ｺｰﾋｰ", "kana"),
        ("Platform の", "kana"),
        ("10:45", "digit"),
        ("０３ー１２", "digit"),
        ("Выход 1", "cyrillic"),
        ("ᏣᎳᎩ", "other"),
        ("→ !", None),
        ("", None),
    ],
)
def test_the_script_of_a_text(text, script):
    assert script_of_text(text) == script


@pytest.mark.parametrize("name", [*SCRIPTS, "klingon"])
def test_any_script_survives_pickling_and_copying(name):
    script = Script(name)
    for copied in (pickle.loads(pickle.dumps(script)), copy.deepcopy(script)):
        assert (type(copied), copied.value) == (Script, name)
    # By name, as Python 3.11.2 would do it, an unlisted script cannot be found again.
    assert b"getattr" not in pickle.dumps(script)


def test_labels_name_their_scripts_and_back():
    assert [info_of(name).label for name in ("hangul", "kana", "klingon")] == [
        "Korean",
        "Japanese",
        "Klingon",
    ]
    assert [script_of_label(row.label) for row in SCRIPTS.values()] == list(SCRIPTS)
    assert (script_of_label(" Kana "), script_of_label("Mixed")) == ("kana", None)


def test_each_member_has_a_row_and_a_colour_of_its_own():
    assert all(SCRIPTS[script].names.keys() == {"en", "ko", "ja", "zh-Hans", "zh-Hant"} for script in Script)
    assert len({colour_of(name) for name in SCRIPTS}) == len(SCRIPTS)


def test_square_characters_are_those_of_the_square_scripts_and_their_marks():
    assert all(is_square(row.sample) == row.square for row in SCRIPTS.values() if row.sample)
    assert all(map(is_square, "ー々。ㄱ𠮷"))
    assert not any(map(is_square, "éЖ°·ﬁ"))
