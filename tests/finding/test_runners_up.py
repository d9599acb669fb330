"""The text as evidence. Texts and their scores are given here, so no test depends on the recogniser."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.finding.budget import Meter
from edge_reader.finding.overlaps import RIVAL, overlaps
from edge_reader.finding.pipeline import Finder
from edge_reader.images import load_picture
from edge_reader.result import Line, Script, as_quad

FINDER = Finder()


def box(left, top, right, bottom, text, text_score, score=0.9, vertical=False):
    quad = as_quad([(left, top), (right, top), (right, bottom), (left, bottom)])
    return Line(quad, Script.LATIN, score, vertical, text, text_score)


def write(pixels, text, corner, size=1.5):
    return cv2.putText(pixels, text, corner, cv2.FONT_HERSHEY_SIMPLEX, size, 0, 3, cv2.LINE_AA)


@pytest.fixture(scope="module")
def square():
    """A scan of three rows of three letters, in cells of 50 pixels from (100, 100)."""
    pixels = np.full((350, 350), 255, np.uint8)
    for (row, column), letter in zip(np.ndindex(3, 3), "KEGRANBUS", strict=True):
        write(pixels, letter, (110 + 50 * column, 141 + 50 * row))
    return FINDER.find(load_picture(pixels), Meter())[1][0]


def rows(text_score, score=0.9):
    return [box(105, top, 245, top + 40, "row", text_score, score) for top in (105, 155, 205)]


def columns(text_score, score=0.9):
    return [box(left, 105, left + 40, 245, "col", text_score, score, True) for left in (105, 155, 205)]


@pytest.mark.parametrize(("first", "second"), [(rows, columns), (columns, rows)])
def test_the_text_decides_between_rows_and_columns(square, first, second):
    assert FINDER.choose(square, first(0.05), second(0.95, 0.6)) == second(0.95, 0.6)
    assert FINDER.choose(square, first(0.8), second(0.95, 0.6)) == first(0.8)


def test_a_runner_up_without_a_rival_joins_only_if_it_reads(square):
    top, middle, bottom = rows(0.9, score=0.3)
    unread, rubbish = replace(top, text=None, text_score=None), replace(bottom, text_score=0.02)
    assert FINDER.choose(square, [unread], [middle, rubbish]) == [unread, middle]


def test_a_line_with_no_blob_in_the_scan_goes_only_for_a_rival(square):
    far, top = box(240, 105, 340, 145, "far", 0.9), rows(0.9)[0]
    assert FINDER.choose(square, [far], [top]) == [far, top]
    whole = box(105, 105, 340, 145, "row and far", 0.9)
    assert FINDER.choose(square, [far], [whole]) == [whole]


def test_a_piece_that_reads_better_does_not_replace_the_whole(square):
    whole, piece = rows(0.3)[0], box(105, 105, 145, 145, "r", 0.99, 0.6)
    assert FINDER.choose(square, [whole], [piece]) == [whole]


def test_only_candidates_that_could_change_the_outcome_are_read():
    picture = load_picture(write(np.full((200, 400), 255, np.uint8), "Platform", (80, 120)))
    result, (scan,) = FINDER.find(picture, Meter())
    (line,) = result.lines
    assert overlaps([each.quad for each in FINDER.runners_up(scan, [])], [line.quad])[0].max() > 0.7
    assert FINDER.runners_up(scan, [replace(line, text="Platform", text_score=0.9)]) == ()
    assert FINDER.runners_up(scan, [box(0, 0, 400, 200, "rubbish", 0.01)])
    assert FINDER.runners_up(scan, [box(0, 0, 400, 200, "a sure text", 0.99, 0.99)]) == ()


def doubting(**options):
    """A detector whose first choice is no line at all, since it scores each one as a runner-up."""
    detector = Detector(read=True, **options)
    model = detector.finder.model
    detector.finder.model = replace(
        model, scorer=lambda rows: 0.95 * model.weights.share * model.scorer(rows)
    )
    return detector


def test_lines_that_only_their_text_saves_get_their_signs_and_boards():
    wanted, detector = Detector(read=True, blobs="signboard").detect(PICTURE), doubting(blobs="signboard")
    assert not detector.finder.detect(PICTURE).lines
    result = detector.detect(PICTURE)
    assert [line.text for line in result.lines] == [line.text for line in wanted.lines] != []
    assert [sign.lines for sign in result.signs] == [sign.lines for sign in wanted.signs]
    assert [board.lines for board in result.boards] == [board.lines for board in wanted.boards] != []
    quads = [line.quad for line in result.lines]
    assert np.count_nonzero(overlaps(quads, quads)[1] > RIVAL) == len(quads)


def test_the_text_saves_a_line_in_a_window_of_the_zoom_too():
    pixels, detector = np.full((3000, 4000), 255, np.uint8), doubting()
    cv2.putText(pixels, "Platform", (2000, 1500), cv2.FONT_HERSHEY_SIMPLEX, 0.7, 0, 2, cv2.LINE_AA)
    assert not detector.finder.detect(pixels).lines
    assert [line.text for line in detector.detect(pixels).lines] == ["Platform"]


@pytest.mark.parametrize(("script", "texts"), [("latin", []), ("other", [""])])
def test_a_line_without_text_is_listed_only_in_a_script_that_is_not_read(script, texts, monkeypatch):
    detector, blank = Detector(read=True), np.full((200, 400), 255, np.uint8)
    result, scans = detector.finder.find(load_picture(blank), Meter())
    line = replace(box(20, 20, 200, 60, None, None, score=0.99), script=Script(script))
    monkeypatch.setattr(detector.finder, "find", lambda *_: (replace(result, lines=(line,)), scans))
    assert [line.text for line in detector.detect(blank).lines] == texts


def test_a_candidate_that_goes_on_beyond_a_sure_text_is_read():
    picture = load_picture(write(np.full((200, 400), 255, np.uint8), "Platform", (80, 120)))
    result, (scan,) = FINDER.find(picture, Meter())
    (left, top), _, (right, bottom), _ = result.lines[0].quad
    cut_short = box(left, top, left + 0.72 * (right - left), bottom, "Platfo", 0.99, 0.99)
    (further,) = FINDER.runners_up(scan, [cut_short])
    assert overlaps([further.quad], [result.lines[0].quad])[0] > 0.8
