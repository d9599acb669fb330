"""The zoom on far signs."""

from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader import Detector, Line, Script
from edge_reader.demo import PICTURE
from edge_reader.finding.budget import Meter
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.pipeline import Finder
from edge_reader.finding.placement import Placement, Window
from edge_reader.finding.scaling import build_pyramid
from edge_reader.finding.zoom.leads import find_spots
from edge_reader.finding.zoom.windows import CROWDED, MOST_WINDOWS, merge, plan, zoom_in
from edge_reader.images import Picture

SIGN = cv2.imread(str(PICTURE))
ROWS = [row.split(",")[:8] for row in PICTURE.with_suffix(".txt").read_text(encoding="utf-8").splitlines()]
QUADS = np.float32(ROWS).reshape(-1, 4, 2)
SCALE = 0.4
BALANCED = EFFORTS["balanced"]


def far_signs(*corners):
    """Twelve megapixels with a small copy of the demo sign at each corner, and their lines."""
    small = cv2.resize(SIGN, None, fx=SCALE, fy=SCALE, interpolation=cv2.INTER_AREA)
    pixels = np.full((3000, 4000, 3), 120, np.uint8)
    for x, y in corners:
        pixels[y : y + small.shape[0], x : x + small.shape[1]] = small
    return pixels, np.concatenate([SCALE * QUADS + corner for corner in corners])


def assert_has(lines, quads):
    assert len(lines) == len(quads)
    for line, quad in zip(lines, quads, strict=True):
        assert np.hypot(*(line.quad - quad).T).max() < 0.6 * np.hypot(*(quad[3] - quad[0]))


def line_at(left, top, right, bottom):
    return Line(((left, top), (right, top), (right, bottom), (left, bottom)), Script.LATIN, 0.9)


@pytest.mark.parametrize("corners", [[(1700, 900)], [(0, 0), (3616, 2712)]])
def test_far_signs_are_found_in_reading_order_and_only_by_zooming(corners):
    pixels, quads = far_signs(*corners)
    assert_has(Finder().detect(pixels).lines, quads)
    assert len(Finder(effort=replace(BALANCED, zoom_area=0)).detect(pixels).lines) < len(quads)


def test_a_file_that_is_decoded_at_half_size_gives_lines_and_characters_in_full_size_pixels():
    pixels, quads = far_signs((1701, 903))
    trace = Detector(characters=True).trace(cv2.imencode(".jpg", pixels)[1].tobytes())
    assert_has(trace.result.lines, quads)
    for line in trace.result.lines:
        centres = np.mean(line.characters, 1).tolist()
        assert all(cv2.pointPolygonTest(np.float32(line.quad), centre, False) > 0 for centre in centres)
    assert len(trace.stages["chosen"].quads) == len(quads) <= len(trace.stages["verified"].quads)


def test_a_small_line_from_the_last_frame_is_a_lead():
    pixels, quads = far_signs((1700, 900))
    pixels[2000:2030, 500:700] = 255 * (np.arange(200)[:, None] // 4 % 2)  # A grille draws the eye away.
    finder = Finder(effort=replace(BALANCED, most_probes=0, least_rank=2))
    prior = Finder().detect(pixels).lines
    assert_has(prior, quads)
    assert not finder.detect(pixels).lines
    assert_has(finder.detect(pixels, prior=prior).lines, quads)


def test_a_budget_zooms_only_with_time_to_spare():
    pixels, quads = far_signs((1700, 900))
    ample, tight = (Detector(budget_ms=ms).trace(pixels) for ms in (1e7, 0.01))
    assert_has(ample.result.lines, quads)
    assert (ample.result.cut_short, tight.result.cut_short, tight.result.lines) == (False, True, ())


def test_thin_strokes_make_a_spot_where_they_are_and_an_edge_makes_none():
    grey = np.full((720, 960), 60, np.uint8)
    grey[:, 700:] = 200
    assert not len(find_spots(build_pyramid(grey, (640, 480)))[0])
    grey[296:304, 141:160:3] = 255
    spot = find_spots(build_pyramid(grey, (640, 480)))[0][0]
    assert (spot["x"], spot["y"]) == pytest.approx((100, 200), abs=2)


boxes = st.tuples(st.integers(0, 60), st.integers(0, 60), st.integers(0, 30), st.integers(0, 30))


@given(
    st.lists(boxes.map(lambda b: Window(b[0], b[1], b[0] + b[2], b[1] + b[3])), max_size=MOST_WINDOWS),
    st.integers(0, 9000),
)
def test_planned_windows_are_apart_and_fit_the_room_and_the_best_lead_comes_first(wanted, room):
    windows = plan(wanted, room)
    assert sum(window.area for window in windows) <= room
    assert not any(a.meets(b) for a, b in combinations(windows, 2))
    if wanted and 0 < wanted[0].area <= room:
        assert windows[0].holds(wanted[0].corners)
    if room >= 90 * 90:
        assert all(any(each.holds(want.corners) for each in windows) for want in wanted if want.area)


def test_a_closer_line_replaces_only_a_small_rival_that_the_window_shows_whole():
    small, large, leaving = line_at(10, 10, 90, 20), line_at(10, 40, 90, 80), line_at(50, 85, 150, 95)
    closer = [
        line_at(12, 11, 88, 19),
        line_at(10, 42, 40, 78),
        line_at(50, 85, 80, 95),
        line_at(5, 25, 50, 35),
    ]
    merged = merge([small, large, leaving], closer, Window(0, 0, 100, 100), 15)
    assert set(merged) == {large, leaving, closer[0], closer[3]}


def test_a_line_that_two_windows_show_alike_is_kept_once():
    line, window = line_at(10, 10, 90, 20), Window(0, 0, 100, 100)
    assert merge([line], [replace(line)], window, 15) == (line,)


def test_slanted_lines_whose_boxes_overlap_are_no_rivals():
    upper, lower = (
        Line(((10, y), (90, y + 50), (90, y + 58), (10, y + 8)), Script.LATIN, 0.9) for y in (10, 22)
    )
    assert merge([upper], [lower], Window(0, 0, 100, 100), 15) == (upper, lower)


def look_at(window, size, picture, *lines):
    place = Placement(window, Window.of(picture), SimpleNamespace(size=size), ())
    return SimpleNamespace(place=place, lines=lines)


@pytest.mark.parametrize(("zoom_area", "is_found"), [(10**6, True), (150_000, False)])
def test_a_line_that_a_window_cuts_is_followed_or_left_out_but_never_given_in_part(zoom_area, is_found):
    def search(window, size):
        return look_at(
            window, size, picture, line_at(max(window.left, 1000), 500, min(window.right, 1800), 530)
        )

    picture, effort = (
        Picture(np.zeros((3000, 4000), np.uint8), 4000, 3000),
        replace(BALANCED, zoom_area=zoom_area),
    )
    lead = np.array([line_at(1000, 500, 1060, 530).quad])
    lines = zoom_in(picture, (), lead, 6.25, effort, Meter(), search)
    assert lines == ((line_at(1000, 500, 1800, 530),) if is_found else ())


def test_a_thin_strip_with_leads_all_along_gets_a_bounded_number_of_windows():
    picture, searched = Picture(np.zeros((8, 200_000), np.uint8), 200_000, 8), []
    leads = np.array([line_at(x, 0, x + 20, 8).quad for x in range(0, 200_000, 1000)])

    def search(window, size):
        searched.append(window)
        return look_at(window, size, picture)

    zoom_in(picture, (), leads, 3, BALANCED, Meter(), search)
    assert len(searched) == MOST_WINDOWS


@pytest.mark.parametrize(("count", "is_whole"), [(CROWDED - 1, False), (CROWDED, True)])
def test_the_whole_picture_is_searched_once_a_window_shows_it_to_be_full_of_small_print(count, is_whole):
    picture, searched = Picture(np.zeros((3000, 4000), np.uint8), 4000, 3000), []
    lines = [line_at(1000, 400 + 10 * row, 1060, 408 + 10 * row) for row in range(count)]

    def search(window, size):
        searched.append(window)
        return look_at(window, size, picture, *lines)

    assert len(zoom_in(picture, (), np.array([lines[12].quad]), 5, BALANCED, Meter(), search)) == count
    assert searched[1:] == [Window.of(picture)] * is_whole
