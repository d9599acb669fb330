from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge_reader import Detector
from edge_reader.images import load_picture
from edge_reader.layout import ArrowFinder, arrange, give_directions, group_lines
from edge_reader.live.follower import Follower
from edge_reader.result import Arrow, Direction, Line, Result, Script, as_quad

BLUE, WHITE, WALL = (140, 60, 20), (245, 245, 245), (110, 120, 115)
BLOCK = np.array([(-30, -8), (2, -8), (2, -24), (30, 0), (2, 24), (2, 8), (-30, 8)])
CHEVRON = np.array([(-22, -26), (-4, -26), (22, 0), (-4, 26), (-22, 26), (4, 0)])
TRIANGLE = np.array([(-20, -25), (23, 0), (-20, 25)])
BENT = np.array(
    [(-26, 30), (-26, -16), (6, -16), (6, -30), (30, -10), (6, 10), (6, -4), (-14, -4), (-14, 30)]
)
CROSS = np.array([(x * a, y * b) for a, b, way in ((1, 1, 1), (-1, 1, -1), (-1, -1, 1), (1, -1, -1))
                  for x, y in [(26, 8), (8, 8), (8, 26)][::way]])  # fmt: skip


@pytest.fixture(scope="module")
def detector():
    return Detector()


def panel():
    pixels = np.full((360, 560, 3), WALL, np.uint8)
    pixels[110:250, 40:520] = BLUE
    return cv2.putText(pixels, "Platform", (190, 195), cv2.FONT_HERSHEY_DUPLEX, 1.7, WHITE, 4, cv2.LINE_AA)


def with_shape(pixels, shape, direction=Direction.RIGHT, colour=WHITE, centre=(110, 180)):
    corners = (shape @ (1, 1j)) * np.exp(1j * np.pi / 4 * list(Direction).index(direction)) + complex(*centre)
    return cv2.fillPoly(
        pixels, [np.int32(np.stack([corners.real, corners.imag], 1).round())], colour, cv2.LINE_AA
    )


def directions(result):
    return [arrow.direction for arrow in result.arrows], {line.direction for line in result.lines}


@pytest.mark.parametrize("direction", Direction)
def test_an_arrow_is_found_bare_and_on_a_disc(direction, detector):
    on_disc = with_shape(cv2.circle(panel(), (110, 180), 46, WHITE, -1, cv2.LINE_AA), BLOCK, direction, BLUE)
    for pixels in (with_shape(panel(), BLOCK, direction), on_disc):
        result = detector.detect(pixels)
        assert directions(result) == ([direction], {direction})
        assert np.abs(np.mean(result.arrows[0].quad, 0) - (110, 180)).max() < 8


@pytest.mark.parametrize("shape", [CHEVRON, TRIANGLE, BENT])
@pytest.mark.parametrize("direction", [Direction.LEFT, Direction.RIGHT])
def test_other_styles_of_arrow(shape, direction, detector):
    assert directions(detector.detect(with_shape(panel(), shape, direction))) == ([direction], {direction})


def test_a_direction_is_that_of_the_upright_sign(detector):
    pixels = cv2.warpAffine(
        with_shape(panel(), BLOCK, Direction.LEFT), cv2.getRotationMatrix2D((280, 180), 30, 1), (560, 360)
    )
    assert directions(detector.detect(pixels)) == (["left"], {"left"})


def test_a_line_in_video_has_its_direction(detector):
    follower, pixels = Follower(detector), with_shape(panel(), BLOCK, Direction.UP_LEFT)
    results = [follower.follow(pixels, frame / 10)[0] for frame in range(5)]
    assert [line.direction for line in results[-1].lines] == ["up-left"]


def test_an_arrow_in_video_moves_with_its_line_and_is_renewed_when_it_turns(detector):
    follower, pixels = Follower(detector), with_shape(panel(), BLOCK, Direction.LEFT)
    for frame in range(7):
        result = follower.follow(np.roll(pixels, 5 * frame, 1), frame / 10)[0]
    assert directions(result) == (["left"], {"left"})
    assert np.abs(np.mean(result.arrows[0].quad, 0) - (140, 180)).max() < 8
    turned = np.roll(with_shape(panel(), BLOCK, Direction.UP), 30, 1)
    assert directions(follower.follow(turned, 2)[0]) == (["up"], {"up"})


def test_a_cross_and_a_lifts_arrows_show_no_way(detector):
    lift = with_shape(panel(), BLOCK, Direction.UP, centre=(80, 180))
    for pixels in (with_shape(panel(), CROSS), with_shape(lift, BLOCK, Direction.DOWN, centre=(140, 180))):
        assert directions(detector.detect(pixels)) == ([], {None})


def box(x, y, width, height):
    return as_quad([(x, y), (x + width, y), (x + width, y + height), (x, y + height)])


def line(x, y, width=150, height=30, text=None):
    return Line(box(x, y, width, height), Script.LATIN, 0.9, text=text, text_score=text and 0.9)


def arrow(x, y, direction, size=50):
    return Arrow(box(x, y, size, size), Direction(direction), 0.99)


def given(lines, arrows, rules=()):
    """The direction of each of the lines, on a board with `rules` of (left, top, right, bottom) across it."""
    pixels = np.full((400, 900, 3), BLUE, np.uint8)
    for left, top, right, bottom in rules:
        pixels[top:bottom, left:right] = WHITE
    picture = load_picture(pixels)
    result = arrange(Result(tuple(lines), 900, 400), group_lines(picture, lines), picture)
    by_quad = {each.quad: each.direction for each in give_directions(result, arrows, picture).lines}
    return [by_quad[each.quad] for each in lines]


def test_an_arrow_serves_its_whole_panel_and_not_the_next():
    lines = [line(110, 40), line(110, 80), line(110, 120), line(110, 175)]
    assert given(lines, [arrow(40, 40, "up")], [(0, 160, 900, 164)]) == ["up", "up", "up", None]
    beside = [line(40, 50), line(290, 50)]
    assert given(beside, [arrow(220, 40, "left")], [(203, 0, 207, 400)]) == [None, "left"]


def test_each_row_takes_its_own_arrow_however_far_it_is():
    lines = [line(400, 50 + 60 * k, 300 - 100 * k) for k in range(3)]
    ways = ["left", "up", "down"]
    assert given(lines, [arrow(330, 40 + 60 * k, way) for k, way in enumerate(ways)]) == ways
    assert given(lines, [arrow(720, 40 + 60 * k, way) for k, way in enumerate(ways)]) == ways


def test_a_row_without_an_arrow_among_rows_with_one_has_no_direction():
    lines = [line(110, 50 + 70 * k) for k in range(3)]
    assert given(lines, [arrow(40, 40, "left"), arrow(40, 180, "right")]) == ["left", None, "right"]


def test_between_two_arrows_the_clearly_nearer_one_wins():
    arrows = [arrow(40, 40, "left"), arrow(560, 40, "right")]
    assert given([line(110, 50), line(390, 50)], arrows) == ["left", "right"]
    assert given([line(110, 50, 430)], arrows) == [None]


def test_arrows_that_face_each_other_show_no_way_and_those_back_to_back_do():
    lines = [line(40, 50), line(360, 50)]
    assert given(lines, [arrow(210, 40, "right"), arrow(290, 40, "left")]) == [None, None]
    assert given(lines, [arrow(210, 40, "left"), arrow(290, 40, "right")]) == ["left", "right"]


def test_an_arrow_that_was_found_as_a_line_serves_the_text_on_either_side_of_it():
    for x in (50, 300):
        lines = [line(x, 50, 30, text="→"), line(110, 50)]
        assert given(lines, ArrowFinder().find(lines, ()))[1] == "right"


def test_a_route_that_was_found_in_two_pieces_has_no_direction():
    lines = [line(50, 50, 90, text="東京→"), line(150, 50, 60, text="大阪")]
    assert given(lines, ArrowFinder().find(lines, ())) == [None, None]


def test_a_line_whose_own_arrow_is_in_doubt_does_not_take_a_further_one():
    lines = [line(40, 50, 100), line(350, 50, 100)]
    assert given(lines, [arrow(220, 40, "left"), arrow(460, 40, "right")]) == [None, "right"]


def test_an_arrow_under_a_notice_serves_it_and_one_between_two_words_serves_neither():
    assert given([line(100, 40), line(100, 80)], [arrow(150, 130, "right")]) == ["right", "right"]
    assert given([line(40, 50), line(250, 50)], [arrow(205, 50, "right", 30)]) == [None, None]


@pytest.mark.parametrize(
    ("text", "direction", "left"),
    [("←Exit", "left", 100), ("Exit ↗", "up-right", 220), ("東京→大阪", None, None), ("Exit", None, None)],
)
def test_an_arrow_that_was_read_counts_only_at_an_end_of_its_text(text, direction, left):
    lines = [line(100, 40, text=text), line(100, 80, text="出口")]
    arrows = ArrowFinder().find(lines, ())
    assert [each.quad for each in arrows] == ([box(left, 40, 30, 30)] if direction else [])
    assert given(lines, arrows) == [direction, direction]
    assert not ArrowFinder().find([replace(lines[0], text_score=0.2)], ())
