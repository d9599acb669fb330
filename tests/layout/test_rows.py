from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_reader.images import load_picture
from edge_reader.layout import arrange, group_lines, make_signs
from edge_reader.layout.rows import Cell
from edge_reader.result import Line, Result, Script, as_quad

HEIGHT = 20
DISHES = ["牛肉面", "小笼包子", "酸辣汤", "西红柿炒鸡蛋", "水饺", "麻婆豆腐", "葱油饼", "红烧肉"]
DEPARTURES = [
    ["KTX", f"1{k}:0{k}", place, str(k + 1)] for k, place in enumerate(["부산", "목포", "대전", "강릉"])
]


def cell(x, y, text, height=HEIGHT):
    width = height * sum(0.6 if character.isascii() else 1 for character in text)
    script = Script.HAN if any(map(str.isalpha, text)) else Script.DIGIT
    return Line(
        as_quad([(x, y), (x + width, y), (x + width, y + height), (x, y + height)]), script, 1, text=text
    )


def table(rows, columns, pitch=30):
    return [
        cell(x, 60 + pitch * k, text)
        for k, row in enumerate(rows)
        for x, text in zip(columns, row, strict=False)
        if text
    ]


def laid_out(lines, pixels=None):
    picture = load_picture(np.full((700, 900), 200, np.uint8) if pixels is None else pixels)
    return arrange(Result(tuple(lines), picture.width, picture.height), group_lines(picture, lines), picture)


def text_of(rows):
    return "\n".join("\t".join(filter(None, row)) for row in rows)


def seen_askew(lines, rng):
    """Under a random perspective and turn, with each line's own slope and place a little off."""
    square = np.float32([(0, 0), (600, 0), (600, 400), (0, 400)])
    turn = np.vstack([cv2.getRotationMatrix2D((300, 200), rng.uniform(-30, 30), 1), (0, 0, 1)])
    view = turn @ cv2.getPerspectiveTransform(square, square + np.float32(rng.uniform(-50, 50, (4, 2))))
    for line in lines:
        corners = cv2.perspectiveTransform(np.array([line.quad]), view)[0] + 100
        corners[:, 1] += rng.normal(0, 0.05 * HEIGHT, 2)[[0, 1, 1, 0]]
        yield Line(as_quad(corners), line.script, 1, text=line.text)


@pytest.mark.parametrize("seed", range(20))
def test_each_dish_keeps_its_far_price_under_perspective(seed):
    rng = np.random.default_rng(seed)
    rows = [[dish, f"{10 + k}元"] for k, dish in enumerate(DISHES)]
    lines = list(seen_askew(table(rows, (60, 400), pitch=27), rng))
    result = laid_out([lines[k] for k in rng.permutation(len(lines))])
    assert result.text == text_of(rows)
    assert result.signs[0].rows == tuple((k, k + 1) for k in range(0, len(lines), 2))


@pytest.mark.parametrize("seed", range(10))
def test_a_train_keeps_its_time_and_platform(seed):
    lines = seen_askew(table(DEPARTURES, (60, 180, 320, 520)), np.random.default_rng(seed))
    assert laid_out(list(lines)).text == text_of(DEPARTURES)


def test_rows_need_no_text():
    lines = [Line(each.quad, each.script, 1) for each in table(DEPARTURES, (60, 180, 320, 520))]
    result = laid_out(lines)
    assert [len(row) for row in result.signs[0].rows] == [4] * 4
    assert result.text is result.signs[0].text is None


def test_blocks_of_words_go_one_after_the_other_and_lone_words_share_a_row():
    assert (
        laid_out(table([["Exit", "Taxi"], ["出口", "出租车"]], (60, 180))).text == "Exit\n出口\nTaxi\n出租车"
    )
    assert laid_out(table([["강남", "Gangnam", "江南"]], (60, 130, 240))).text == "강남\tGangnam\t江南"


def test_a_heading_is_a_row_of_its_table():
    rows = [["Train", "Time", "To", "Track"], *DEPARTURES]
    assert laid_out(table(rows, (60, 180, 320, 420))).text == text_of(rows)


def test_two_lists_of_a_menu_are_read_apart_and_a_missed_price_is_not_borrowed():
    left, right = (
        [[dish, f"{10 + k}元"] for k, dish in enumerate(half)] for half in (DISHES[:4], DISHES[4:])
    )
    left[2][1] = ""
    rows = [first + second for first, second in zip(left, right, strict=True)]
    assert laid_out(table(rows, (60, 220, 300, 460))).text == text_of(left + right)


def test_leader_dots_and_rules_do_not_part_a_table_but_a_wall_does():
    rows = [[dish, f"{10 + k}元"] for k, dish in enumerate(DISHES[:4])]
    lines, pixels = table(rows, (60, 500)), np.full((300, 700), 200, np.uint8)
    for y in range(70, 190, 30):
        pixels[y - 2 : y + 2, 190:490] = pixels[y + 13 : y + 17] = 0
    assert laid_out(lines, pixels).text == text_of(rows)
    pixels[:, 260:420] = 90
    assert all(len(row) == 1 for sign in laid_out(lines, pixels).signs for row in sign.rows)


def test_signs_made_from_given_groups_keep_their_lines_and_rows_stay_inside_them():
    lines = table(DEPARTURES[:2], (60, 180, 320, 420))[::-1]
    assert make_signs(lines, [range(8)])[0].rows == ((7, 6, 5, 4), (3, 2, 1, 0))
    assert [sign.rows for sign in make_signs(lines, [[0, 4], [1, 2, 3, 5, 6, 7]])] == [
        ((4,), (0,)),
        ((7, 6, 5), (3, 2, 1)),
    ]


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        (Cell.PRICE, ["12元/份", "11,000원", "¥ 980", "$4.50", "五百円", "牛肉面 12元"]),
        (Cell.TIME, ["6:32", "10:00-20:00"]),
        (Cell.NUMBER, ["7", "B2", "1.5", "300m", "3番線"]),
        (Cell.WORDS, ["원주", "수원", "三元桥", "公園", "Exit 2", "211 可乐"]),
    ],
)
def test_what_a_cell_holds(kind, texts):
    assert {Cell.of(cell(0, 0, text)) for text in texts} == {kind}


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 500),
            st.integers(0, 4).map(lambda row: 25 * row),
            st.sampled_from(["", "7", "9元", "6:32", "水饺", "(大)"]),
            st.integers(0, 40),
        ),
        max_size=20,
    )
)
def test_every_line_is_in_one_row(cells):
    result = laid_out([cell(*each) for each in cells])
    assert [k for sign in result.signs for row in sign.rows for k in row] == list(range(len(cells)))
    assert all(sign.lines == sum(sign.rows, ()) for sign in result.signs)


def test_a_lone_character_that_was_found_as_a_column_stays_in_its_row():
    lines = [replace(line, vertical=line.text == "2") for line in table(DEPARTURES, (40, 120, 220, 320))]
    assert laid_out(lines).text == text_of(DEPARTURES)
    column = Line(as_quad([(70, 60), (90, 60), (90, 120), (70, 120)]), Script.HAN, 1, True, "牛肉面")
    assert all(line.vertical for line in laid_out([column, replace(cell(40, 60, "大"), vertical=True)]).lines)


def test_a_flight_keeps_its_planned_and_its_expected_time():
    rows = [[f"1{k}:30", "London", f"BA12{k}", f"A{k}", f"1{k}:45"] for k in range(3)]
    assert laid_out(table(rows, (40, 150, 260, 360, 420))).text == text_of(rows)
