import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge_reader.errors import ReaderError, SettingsError
from edge_reader.reading import Reading
from edge_reader.result import Script


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("Central Station", "latin"),
        ("05:30", "digit"),
        ("7", "digit"),
        ("서울역", "hangul"),
        ("北京大学", "han"),
    ],
)
def test_each_script_is_read_and_the_rest_of_the_line_is_kept(reading, sign, text, script):
    picture, line = sign(text, script)
    read = reading.read_line(picture, line)
    assert read == replace(line, text=text, text_score=read.text_score)
    assert 0.5 < read.text_score <= 1


@pytest.mark.parametrize(
    ("ink", "board"), [("white", "navy"), ((255, 0, 0), (0, 130, 0)), ((120, 120, 120), (135, 135, 135))]
)
def test_ink_may_be_light_faint_or_as_bright_as_its_board(reading, sign, ink, board):
    assert reading.read_line(*sign("Platform", ink=ink, board=board)).text == "Platform"


def test_a_shadow_across_the_line_hides_nothing(reading, sign):
    picture, line = sign("Central Station", ink=(90, 90, 90))
    shaded = (picture.pixels * np.linspace(0.1, 1, picture.width)[:, None]).astype(np.uint8)
    assert reading.read_line(replace(picture, pixels=shaded), line).text == "Central Station"


@pytest.mark.parametrize("slant", [-0.35, 0.35])
def test_han_that_leans_as_from_below_and_aside_is_read(reading, sign, slant):
    picture, line = sign("北京大学图书馆", "han")
    shear = np.array([[1, slant, -slant * picture.height / 2], [0, 1, 0]])
    pixels = cv2.warpAffine(picture.pixels, shear, (picture.width, picture.height), borderValue=(255,) * 3)
    assert reading.read_line(replace(picture, pixels=pixels), line).text == "北京大学图书馆"


@pytest.mark.parametrize("degrees", [30, 90, 180, 270])
def test_turned_text_is_set_upright(reading, sign, degrees):
    assert reading.read_line(*sign("Tickets", degrees=degrees)).text == "Tickets"


@pytest.mark.parametrize(
    ("text", "script"), [("HOTEL", "latin"), ("2058", "digit"), ("고속도로", "hangul"), ("第三中学", "han")]
)
def test_a_column_is_cut_between_its_characters_not_inside_them(reading, sign, text, script):
    assert reading.read_line(*sign(text, script, vertical=True)).text == text


@pytest.mark.parametrize("shift", [1, 2, 3])
@pytest.mark.parametrize("is_column", [False, True])
def test_a_steep_line_is_read_though_its_direction_was_mistaken(reading, sign, is_column, shift):
    picture, line = sign("GARAGE", vertical=is_column, degrees=0 if is_column else 90)
    if is_column and shift == 2:
        shift = 0  # the detector never turns a column on its head
    mistaken = replace(line, quad=line.quad[shift:] + line.quad[:shift], vertical=is_column != shift % 2)
    assert reading.read_line(picture, mistaken).text == "GARAGE"


@pytest.mark.parametrize("vertical", [False, True])
def test_a_blank_board_has_no_text(reading, sign, vertical):
    read = reading.read_line(*sign("Exit", ink="white", vertical=vertical))
    assert (read.text, read.text_score) == ("", 0)


def test_noise_of_any_shape_raises_nothing_and_prints_nothing(reading, sign, capfd):
    rng, line = np.random.default_rng(0), sign("Exit")[1]
    for shape in [(1, 1), (1, 9, 3), (90, 1), (64, 13), (64, 14, 3), (3, 3, 3), (40, 120), (300, 20, 3)]:
        for vertical in (False, True):
            read = reading.read_crop(rng.integers(0, 256, shape, np.uint8), replace(line, vertical=vertical))
            assert 0 <= read.text_score <= 1
    assert capfd.readouterr() == ("", "")


def test_threads_do_not_get_each_others_text(reading, sign):
    words = ["North", "South", "Tickets", "Library"] * 4
    signs = [sign(word) for word in words]
    with ThreadPoolExecutor(4) as pool:
        assert [line.text for line in pool.map(lambda s: reading.read_line(*s), signs)] == words


def test_missing_languages_name_their_packages(monkeypatch, tmp_path):
    pytest.importorskip("tesserocr")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    with pytest.raises(
        ReaderError, match=r"TESSDATA_PREFIX.*install tesseract-ocr-chi-sim tesseract-ocr-kor$"
    ):
        Reading([Script.HANGUL, Script.HAN])


def test_a_broken_language_file_is_an_error_of_ours(monkeypatch, tmp_path):
    pytest.importorskip("tesserocr")
    (tmp_path / "eng.traineddata").write_bytes(b"cut")
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    with pytest.raises(ReaderError, match="cannot load eng"):
        Reading([Script.LATIN])


def test_a_missing_tesserocr_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "tesserocr", None)
    with pytest.raises(ReaderError, match=r"pip install '\.\[read\]'"):
        Reading(Script)


def test_a_script_without_a_reader_is_refused_at_the_start():
    with pytest.raises(ReaderError, match="runic"):
        Reading([Script("runic")])
    with pytest.raises(SettingsError, match="no --reader"):
        Reading(Script, reader_scripts=["han"])
