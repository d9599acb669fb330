"""Characters that the verifier passes over join their line, and pictograms do not."""

from dataclasses import replace

import pytest
from PIL import Image, ImageDraw

from edge_reader import Detector
from edge_reader.finding.budget import Meter
from edge_reader.formats.fonts import system_font
from edge_reader.images import load_picture
from edge_reader.mending.loose_ends import take_in_ends
from edge_reader.result import Line, Script, as_quad


@pytest.fixture(scope="module")
def detector():
    return Detector(read=True)


def mended(detector, whole, parts, draw_more=lambda draw, x: None, **reading):
    """The texts of a sign that says `whole`, if only its `parts` had been found.

    `reading` overrides what the reader makes of a longer line.
    """
    if not (font := system_font("NotoSansCJK-Regular.ttc", 48)):
        pytest.skip("needs fonts-noto-cjk")
    image = Image.new("RGB", (640, 240), (20, 60, 120))
    draw, lines = ImageDraw.Draw(image), []
    draw.text((100, 120), whole, "white", font, "lm")
    draw_more(draw, 100 + font.getlength(whole))
    for part in parts:
        left = 100 + font.getlength(whole[: whole.index(part)])
        right = left + font.getlength(part)
        lines.append(Line(as_quad([(left, 98), (right, 98), (right, 146), (left, 146)]), Script.LATIN, 0.9))
    picture = load_picture(image)
    scan, reader = detector.finder.find(picture, Meter())[1][0], detector.reader

    def read(longer):
        return [replace(line, **reading) for line in reader.read(picture, longer)]

    lines = take_in_ends(scan, reader.read(picture, lines), read)
    return [line.text.replace(" ", "") for line in lines]


@pytest.mark.parametrize(
    ("whole", "parts"),
    [
        ("Platform ⑤", ["Platform"]),
        ("④ 안내소", ["안내소"]),
        ("Harbour → Museum", ["Harbour", "Museum"]),
    ],
)
def test_what_was_left_out_joins_the_line(detector, whole, parts):
    assert mended(detector, whole, parts) == [whole.replace(" ", "")]


def test_an_arrow_or_a_shape_at_an_end_is_no_character(detector):
    assert mended(detector, "Museum →", ["Museum"]) == ["Museum"]
    assert mended(detector, "牛肉麵 ▣", ["牛肉麵"]) == ["牛肉麵"]

    def triangle(draw, x):
        draw.regular_polygon((x + 36, 124, 26), 3, outline="white", width=5)

    assert mended(detector, "Museum", ["Museum"], triangle) == ["Museum"]


@pytest.mark.parametrize(
    ("text", "score", "is_taken"),
    [("Gate ⑦", 0.99, True), ("Gate ⑦", 0.6, False), ("Gale ⑦", 0.99, False), ("Gate 口", 0.99, False)],
)
def test_a_longer_line_must_add_a_mark_and_be_as_sure(detector, text, score, is_taken):
    said = mended(detector, "Gate ⑦", ["Gate"], text=text, text_score=score)
    assert said == ["Gate⑦" if is_taken else "Gate"]
