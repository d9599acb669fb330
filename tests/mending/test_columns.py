"""A grid of square characters is read the way that makes sense."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from edge_reader import Detector
from edge_reader.formats.fonts import system_font
from edge_reader.images import load_picture
from edge_reader.mending.columns import read_down
from edge_reader.result import Line, Script, as_quad

DISHES, PITCH = ["牛肉拉麵", "海鮮炒飯", "紅燒豆腐", "珍珠奶茶"], 52


def grid(rows, matrix):
    """A picture of the rows, and their lines, both moved by a linear map about the picture's middle."""
    if not (font := system_font("NotoSansCJK-Regular.ttc", 44)):
        pytest.skip("needs fonts-noto-cjk")
    image, left = Image.new("L", (500, 500), 240), 250 - PITCH * len(rows[0]) // 2
    for y, x in np.ndindex(len(rows), len(rows[0])):
        ImageDraw.Draw(image).text((left + PITCH * (x + 0.5), 170 + PITCH * y), rows[y][x], 20, font, "mm")
    warp = np.column_stack([matrix, (np.eye(2) - matrix) @ (250, 250)])
    box = np.array([(left + 3, 150), (497 - left, 150), (497 - left, 193), (left + 3, 193)], float)
    quads = [cv2.transform(np.add(box, (0, PITCH * y))[None], warp) for y in range(len(rows))]
    pixels = cv2.warpAffine(np.array(image), warp, (500, 500), borderValue=240)
    return load_picture(pixels), [Line(as_quad(quad), Script.HAN, 0.9) for quad in quads]


def texts_of(reader, picture, found):
    seen = reader.observe(picture, found)
    lines, evidence = [reader.conclude(each) for each in seen], {each.line.quad: each for each in seen}
    lines = read_down(
        lines, evidence, reader.recogniser.language.prior, lambda new: reader.read(picture, new)
    )
    return sorted((line.text.replace(" ", ""), line.vertical) for line in lines)


STRAIGHT, TURNED, SLOPING = [[1, 0], [0, 1]], [[0.96, -0.28], [0.28, 0.96]], [[1, 0], [0.2, 1]]


@pytest.mark.parametrize("matrix", [STRAIGHT, TURNED, SLOPING])
def test_rows_of_nonsense_become_the_columns_that_they_cross(reader, matrix):
    rows = ["".join(row) for row in zip(*DISHES, strict=True)]
    assert texts_of(reader, *grid(rows, np.array(matrix))) == sorted((dish, True) for dish in DISHES)


@pytest.mark.parametrize(
    "rows", [DISHES, ["鄭嘉琪", "柯志豪", "詹雅筑", "游承恩"], ["劉玲偉", "吳婷偉", "林婷明"]]
)
def test_rows_stay_unless_the_columns_make_more_sense(reader, rows):
    assert texts_of(reader, *grid(rows, np.eye(2))) == sorted((row, False) for row in rows)


def test_each_column_has_a_box_for_each_character_from_the_top():
    picture, _ = grid(["".join(row) for row in zip(*DISHES, strict=True)], np.eye(2))
    lines = Detector(read=True, characters=True).detect(picture).lines
    assert sorted(line.text for line in lines) == sorted(DISHES)
    for line in lines:
        assert np.mean(line.characters, 1)[:, 1] == pytest.approx(170 + PITCH * np.arange(4), abs=PITCH / 4)
