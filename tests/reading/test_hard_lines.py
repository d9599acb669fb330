"""Lines that the recogniser must read, or decline, through what it was trained on."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge_reader import Detector
from edge_reader.images import load_picture
from edge_reader.result import as_quad


def under_stripes(picture, light):
    """The picture under each phase of a rolling shutter's stripes."""
    for phase in range(0, 22, 2):
        is_dim = (np.arange(picture.height) + phase) % 22 < 9
        yield load_picture(np.uint8(picture.pixels * np.where(is_dim, light, 1)[:, None, None]))


@pytest.mark.parametrize("degrees", [0, 20])
def test_a_flickering_board_is_read_at_every_phase(reader, sign, degrees):
    picture, line = sign("시립 도서관", ink="orange", board="black", degrees=degrees)
    assert {reader.read(each, [line])[0].text for each in under_stripes(picture, 0.2)} == {"시립 도서관"}


@pytest.mark.parametrize("text", ["Театр", "Метро", "Ресторан"])
def test_a_striped_cyrillic_word_is_not_read_as_the_latin_letters_that_it_resembles(reader, sign, text):
    picture, line = sign(text, "other", ink="orange", board="black")
    lines = [reader.read(each, [line])[0] for each in under_stripes(picture, 0.4)]
    assert {(each.script, each.text) for each in lines} == {("other", "")}


def test_a_loose_quad_that_was_found_keeps_its_space(reader, sign):
    picture, line = sign("Regional trains")
    loose = as_quad(np.add(line.quad, [(-9, -16), (9, -6), (9, 20), (-9, 9)]))
    assert reader.read(picture, [replace(line, quad=loose)])[0].text == "Regional trains"


def test_grain_at_the_edge_of_a_small_crop_is_not_read_as_a_character(sign):
    picture, line = sign("서울 시청", "hangul")
    (left, top), _, (right, bottom), _ = np.int32(line.quad)
    crop = cv2.resize(picture.pixels[top - 10 : bottom + 10, left - 25 : right + 40], None, fx=0.35, fy=0.35)
    grains = np.random.default_rng(0).normal(0, 12, (12, *crop.shape[:2], 1))
    detector, crops = (
        Detector(read=True),
        np.clip(0.6 * np.atleast_3d(crop) + 40 + grains, 0, 255).astype(np.uint8),
    )
    assert {detector.read(each).lines[0].text.replace(" ", "") for each in crops} == {"서울시청"}


@pytest.mark.parametrize(
    ("text", "degrees"),
    [*(("Information", degrees) for degrees in (-35, -20, 14, 28)), ("Departures", -20), ("Platform 12", 28)],
)
def test_tilted_text_is_read_in_an_upright_box(sign, text, degrees):
    picture, line = sign(text, degrees=degrees)
    box = [*np.min(line.quad, 0), *np.max(line.quad, 0)]
    (read,) = Detector(read=True).read(picture, [box]).lines
    assert read.text == text
    assert np.allclose([*read.quad[0], *read.quad[2]], box, atol=0.1)
