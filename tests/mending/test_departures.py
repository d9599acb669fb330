"""The rows of a departure board are completed from its times, whatever the finder made of the rest."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edge_reader import Detector
from edge_reader.deadline import Deadline
from edge_reader.formats.fonts import system_font
from edge_reader.images import load_picture
from edge_reader.mending.departures import complete_rows
from edge_reader.options import Options
from edge_reader.reading import Reader
from edge_reader.reading.views import GLANCE
from edge_reader.result import Line, Script, as_quad

TRAINS = [("快速", "6:15", "品　川", "3"), ("普通", "6:21", "八王子", "8"), ("特急", "6:40", "松　本", "5")]
OTHER_TRAINS = [
    ("普通", "7:02", "千　葉", "2"),
    ("急行", "7:09", "小田原", "4"),
    ("普通", "7:26", "大　船", "6"),
]
SIZE, PITCH, LEFTS = 40, 42, (40, 160, 280, 450)


def box(left, top, right, bottom, text, score=0.95, vertical=False):
    quad = as_quad([(left, top), (right, top), (right, bottom), (left, bottom)])
    return Line(quad, Script.HAN, 0.9, vertical, text, score)


def board(*lists):
    """Lists of trains side by side, with rows that all but touch, and each cell's line."""
    if not (font := system_font("NotoSansCJK-Regular.ttc", SIZE)):
        pytest.skip("needs fonts-noto-cjk")
    image, cells = Image.new("RGB", (580 * len(lists) + 60, 260), "white"), []
    draw = ImageDraw.Draw(image)
    draw.rectangle((10, 40, image.width - 70, 220), "black")
    for number, trains in enumerate(lists):
        for row, train in enumerate(trains):
            for left, text, colour in zip(LEFTS, train, ("red", "lime", "orange", "orange"), strict=True):
                x, y = left + 580 * number, 85 + PITCH * row
                draw.text((x, y), text, colour, font, anchor="lm")
                cells.append(box(x, y - 17, x + font.getlength(text), y + 20, text.replace("　", "")))
    return load_picture(image), cells


def completed(reader, picture, lines):
    return complete_rows(
        picture, lines, partial(reader.observe, picture, views=GLANCE), partial(reader.read, picture)
    )


def texts(lines):
    return sorted(line.text.replace(" ", "") for line in lines)


def test_the_times_alone_bring_every_other_cell(reader):
    picture, cells = board(TRAINS)
    assert texts(completed(reader, picture, cells[1::4])) == texts(cells)


def test_a_whole_board_and_a_lone_time_stay_as_they_are(reader):
    picture, cells = board(TRAINS)
    assert completed(reader, picture, cells) == cells
    assert completed(reader, picture, cells[1:2]) == cells[1:2]


def test_cells_replace_the_columns_that_cross_the_rows(reader):
    picture, cells = board(TRAINS)
    columns = [box(280, 68, 320, 190, "品八松", vertical=True), box(448, 68, 474, 190, "385", vertical=True)]
    assert texts(completed(reader, picture, [*cells[1::4], *columns])) == texts(cells)


def test_a_sure_column_stays_if_the_rows_would_lose_some_of_it(reader):
    picture, cells = board(TRAINS)
    column = box(448, 68, 474, 190, "385", vertical=True)
    two_rows = [*cells[:3], *cells[4:7], column]
    assert completed(reader, picture, two_rows) == two_rows
    unsure = [*two_rows[:-1], replace(column, text_score=0.3)]
    assert texts(completed(reader, picture, unsure)) == texts(cells[:8])


def test_boards_side_by_side_keep_their_own_rows():
    picture, _ = board(TRAINS, OTHER_TRAINS)
    rows = Detector(read=True).detect(np.array(picture.pixels)).text.replace(" ", "").split("\n")
    assert list(filter(None, rows)) == ["\t".join(each).replace("　", "") for each in TRAINS + OTHER_TRAINS]


@pytest.mark.parametrize("score", [0.7, 0.98])
@pytest.mark.parametrize("reach", [15, 28])
def test_a_line_of_words_is_not_cut_up_at_a_wide_space(reader, score, reach):
    image, font = Image.new("L", (640, 200), 240), ImageFont.load_default(SIZE)
    lines = [box(220, 60 - reach, 530, 60 + reach, "BANK HOLIDAYS", score)]
    for x, y, text in ((40, 60, "10:00"), (40, 120, "11:30"), (220, 60, "BANK"), (350, 60, "HOLIDAYS")):
        ImageDraw.Draw(image).text((x, y), text, 20, font, "lm")
        lines += [box(x, y - 15, x + font.getlength(text), y + 15, text)] * (":" in text)
    assert len(completed(reader, load_picture(image), lines[1:])) == 4
    assert completed(reader, load_picture(image), lines) == lines


def test_no_row_is_followed_once_the_time_is_up():
    picture, cells = board(TRAINS)
    late = Deadline(end=0, budget=1, clock=lambda: 1)
    assert complete_rows(picture, cells[1::4], pytest.fail, pytest.fail, late) == cells[1::4]


def test_a_new_cell_has_one_of_the_scripts_that_were_asked_for():
    picture, cells = board(TRAINS)
    times = [replace(time, script=Script.LATIN) for time in cells[1::4]]
    lines = completed(Reader(Options(scripts=["latin"])), picture, times)
    assert len(lines) == len(cells)
    assert {line.script for line in lines} == {Script.LATIN}
