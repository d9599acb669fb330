from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.images import Picture, load_picture
from edge_reader.layout import arrange, group_lines
from edge_reader.result import Board, Line, Result, Script, as_quad

BLUE, WHITE, WALL = (140, 60, 20), (240, 240, 240), (120, 130, 125)


def line(x, y, width=150, height=30, script=Script.LATIN):
    return Line(as_quad([(x, y), (x + width, y), (x + width, y + height), (x, y + height)]), script, 0.9)


def scene(boards, lines):
    """Boards of (left, top, right, bottom, colour), and bars for the letters of each line."""
    pixels = np.full((480, 640, 3), WALL, np.uint8)
    for left, top, right, bottom, colour in boards:
        pixels[top:bottom, left:right] = colour
    for each in lines:
        (left, top), _, (right, bottom), _ = np.int32(each.quad)
        for x in range(left, right, 11):
            pixels[top:bottom, x : x + 4] = 0
    return pixels


def groups(pixels, lines):
    return group_lines(load_picture(pixels), lines)


def test_lines_share_a_sign_only_on_one_board():
    lines = [line(60, 60), line(60, 105), line(60, 170), line(60, 215)]
    assert groups(scene([(40, 40, 260, 270, BLUE)], lines), lines) == [[0, 1, 2, 3]]
    for second in (WHITE, BLUE):
        two = scene([(40, 40, 260, 146, BLUE), (40, 158, 260, 270, second)], lines)
        assert groups(two, lines) == [[0, 1], [2, 3]]
        assert groups(cv2.cvtColor(two, cv2.COLOR_BGR2GRAY), lines) == [[0, 1], [2, 3]]


def test_far_or_askew_lines_on_one_wall_are_apart():
    askew = Line(as_quad(cv2.boxPoints(((135, 160), (100, 30), 40))[[1, 2, 3, 0]]), Script.LATIN, 0.9)
    assert groups(scene([], []), [line(60, 60), line(60, 300), askew]) == [[0], [1], [2]]


def test_a_shadow_across_a_board_does_not_split_it():
    lines = [line(60, 60), line(60, 105), line(60, 150)]
    pixels = scene([(40, 40, 260, 200, WHITE)], lines)
    ys, xs = np.mgrid[:480, :640]
    pixels[xs + ys > 250] //= 3
    assert groups(pixels, lines) == [[0, 1, 2]]


def test_a_number_on_a_disc_belongs_to_the_text_beside_it():
    lines = [line(70, 70, 30, 50, Script.DIGIT), line(150, 60), line(150, 105)]
    pixels = scene([(20, 30, 330, 160, BLUE), (50, 55, 120, 135, WHITE)], lines)
    assert groups(pixels, lines) == [[0, 1, 2]]


def test_a_reduced_picture_and_lines_turned_over_give_the_same_groups():
    lines = [line(60, 60), line(60, 105), line(60, 170)]
    pixels = scene([(40, 40, 260, 146, BLUE), (40, 158, 260, 270, WHITE)], lines)
    turned = [replace(each, quad=each.quad[2:] + each.quad[:2]) for each in lines]
    assert group_lines(Picture(pixels[::2, ::2], 640, 480), lines) == groups(pixels, turned) == [[0, 1], [2]]


def test_reading_goes_sign_by_sign_and_boards_follow_their_lines():
    lines = (
        line(20, 20, 60, script=Script.DIGIT),
        line(400, 20),
        line(20, 70, 60, script=Script.DIGIT),
        line(400, 70),
    )
    result = arrange(Result(lines, 640, 480, boards=(Board(lines[1].quad, (1, 3)),)), [[1, 3], [2, 0]])
    assert result.lines == (lines[0], lines[2], lines[1], lines[3])
    assert [(sign.lines, sign.scripts) for sign in result.signs] == [
        ((0, 1), ("digit",)),
        ((2, 3), ("latin",)),
    ]
    assert result.boards[0].lines == (2, 3)


@given(
    st.lists(
        st.tuples(st.integers(-50, 700), st.integers(-50, 500), st.integers(0, 300), st.integers(0, 60)),
        max_size=12,
    )
)
def test_every_line_is_in_one_sign_whose_quad_holds_it(boxes):
    lines = tuple(line(*box) for box in boxes)
    result = arrange(Result(lines, 640, 480), groups(scene([], []), lines))
    assert [index for sign in result.signs for index in sign.lines] == list(range(len(lines)))
    assert sorted(each.quad for each in result.lines) == sorted(each.quad for each in lines)
    for sign in result.signs:
        corners = [corner for index in sign.lines for corner in result.lines[index].quad]
        assert all(cv2.pointPolygonTest(np.float32(sign.quad), corner, True) > -0.2 for corner in corners)


@pytest.mark.parametrize("blobs", ["pyramid", "sobel", "signboard"])
def test_the_demo_is_one_sign_with_any_blob_source(blobs):
    result = Detector(blobs=blobs).detect(PICTURE)
    (sign,) = result.signs
    assert len(sign.lines) == len(result.lines) >= 3 and "hangul" in sign.scripts


@given(
    arrays(
        np.float64,
        st.tuples(st.integers(2, 12), st.just(4), st.just(2)),
        elements=st.floats() | st.floats(0, 9),
    ),
    st.sampled_from([(1, 1), (1, 7), (2, 2, 3), (9, 5), (9, 9, 3)]),
)
def test_any_quads_on_any_picture_are_each_in_one_group(quads, shape):
    lines = [Line(tuple(map(tuple, quad)), Script.DIGIT, 1) for quad in quads]
    groups = group_lines(load_picture(np.zeros(shape, np.uint8)[::-1]), lines)
    assert sorted(index for group in groups for index in group) == list(range(len(lines)))
