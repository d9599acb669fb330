from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader import Detector
from edge_reader.deadline import NEVER, Deadline
from edge_reader.demo import PICTURE
from edge_reader.finding.bands import quads_of
from edge_reader.finding.budget import Meter
from edge_reader.finding.overlaps import RIVAL, overlaps
from edge_reader.finding.pipeline import Finder
from edge_reader.images import Picture
from edge_reader.reading.rivals import contest, reconsider, repeat
from edge_reader.result import Line, Script, as_quad


def box(left, top, right, bottom, text=None, score=0.9, vertical=False):
    quad = as_quad([(left, top), (right, top), (right, bottom), (left, bottom)])
    return Line(quad, Script.LATIN, score, vertical, text)


def texts_after(reader, picture, lines, further, deadline=NEVER):
    kept, is_cut_short = reconsider(
        reader, picture, reader.observe(picture, lines), lambda *_: further, deadline
    )
    assert is_cut_short == deadline.is_set
    return [reader.conclude(evidence).text for evidence in kept]


def test_a_runner_up_joins_only_if_it_reads_and_there_is_time(reader, sign):
    picture, line = sign("Platform")
    further = [box(20, 20, 200, 60), line]
    assert texts_after(reader, picture, [], further) == ["Platform"]
    assert texts_after(reader, picture, [], further, deadline=Deadline(0, 1)) == []


@pytest.mark.parametrize(("score", "texts"), [(0.5, []), (0.9, [""])])
def test_a_line_without_text_stays_only_if_finding_was_sure(reader, sign, score, texts):
    assert texts_after(reader, sign("Platform")[0], [box(20, 20, 200, 60, score=score)], []) == texts


def test_no_line_is_dropped_for_want_of_time_or_of_its_script(reader, sign):
    picture, blank = sign("Platform")[0], box(20, 20, 200, 60, score=0.5)
    assert texts_after(reader, picture, [blank], [], deadline=Deadline(0, 1)) == [""]
    for script in ("other", "cyrillic"):
        assert texts_after(reader, picture, [replace(blank, script=Script(script))], []) == [""]


def test_a_runner_up_is_the_same_way_up_as_the_lines_beside_it(reader, sign):
    (first, words), (second, number) = (sign(text, degrees=180) for text in ("Platform", "99"))
    picture = Picture(np.minimum(first.pixels, np.roll(second.pixels, 70, 0)), first.width, first.height)
    upright = replace(number, quad=as_quad(np.roll(number.quad, 2, 0) + np.array([0, 70])))
    assert texts_after(reader, picture, [words], [upright]) == ["Platform", "99"]


def test_a_line_that_is_dropped_takes_no_runner_up_with_it(reader, sign):
    picture, line = sign("Exit")
    loose = box(20, 20, picture.width - 20, picture.height - 20, score=0.5)
    assert texts_after(reader, picture, [loose], []) == []
    assert texts_after(reader, picture, [loose], [line]) == ["Exit"]


def test_a_runner_up_does_not_say_a_part_of_a_line_again(reader, sign):
    picture, line = sign("Platform Central")
    (left, top), _, (right, bottom), _ = line.quad
    piece = box(left, top, left + 0.54 * (right - left), bottom)
    assert texts_after(reader, picture, [], [piece]) == ["Platform"]
    assert texts_after(reader, picture, [line], [piece]) == ["Platform Central"]


def test_a_caption_inside_a_line_and_the_same_words_elsewhere_are_no_repeats():
    line = box(0, 0, 200, 60, "1060 나가는 곳")
    further = [box(0, 0, 70, 25, "1000"), box(80, 40, 200, 60, "Way out"), box(0, 70, 70, 95, "1060")]
    assert repeat(further, [line]).tolist() == [True, False, False]


@pytest.mark.parametrize(
    ("part", "whole"),
    [("East", "Central Station"), ("B1", "Platform 1"), ("Bar", "Market"), ("出口", "入口")],
)
def test_a_short_caption_is_no_repeat_for_a_few_letters_in_common(part, whole):
    assert not repeat([box(0, 0, 70, 25, part)], [box(0, 0, 200, 60, whole)]).any()


@pytest.mark.parametrize(
    ("part", "whole"),
    [("lExit", "Exit 1"), ("Staion", "Central Station"), ("北京站", "北京姑南"), ("1", "Exit 1")],
)
def test_a_piece_repeats_its_line_though_a_letter_is_spare_missing_or_wrong(part, whole):
    assert repeat([box(0, 0, 70, 25, part)], [box(0, 0, 200, 60, whole)]).all()


def test_small_print_inside_a_loose_line_may_be_a_runner_up(sign):
    finder, (picture, line) = Finder(), sign("Platform")
    look = finder.find(picture, Meter())[1][0]
    (left, top), _, (right, bottom), _ = line.quad
    assert finder.runners_up(look, [box(left, top - 2 * (bottom - top), right, bottom)], [])
    assert not finder.runners_up(look, [box(left, top, right, bottom)], [])


def test_a_line_that_was_not_read_stays(reader, sign):
    picture, line = sign("Platform")
    seen = [replace(each, views=()) for each in reader.observe(picture, [replace(line, score=0.5)])]
    assert reconsider(reader, picture, seen, lambda *_: [], NEVER)[0] == seen


def test_columns_replace_a_line_across_them_that_does_not_read(reader, sign):
    (first, left), (second, right) = (sign(text, "han", vertical=True) for text in ("東京大学", "中央公園"))
    picture = Picture(np.minimum(first.pixels, np.roll(second.pixels, 60, 1)), first.width, first.height)
    right = replace(right, quad=as_quad(np.add(right.quad, (60, 0))))
    across = box(*left.quad[0], right.quad[2][0], left.quad[0][1] + 130)
    assert texts_after(reader, picture, [across], [right, left]) == ["中央公園", "東京大学"]


@pytest.mark.parametrize("text", ["Platform", ""])
def test_a_piece_does_not_replace_the_whole(text):
    whole, pieces = (
        [box(0, 0, 200, 20, text)],
        [box(0, 0, 70, 20, "Plat"), box(110, 0, 200, 20, "form")],
    )
    assert [each.tolist() for each in contest(whole, pieces[:1])] == [[False], [False]]
    assert [each.tolist() for each in contest(whole, pieces)] == [[True], [True, True]]


boxes = st.builds(
    lambda x, width, letters: box(x, 0, x + width, 20, "a" * letters),
    *(st.integers(0, 100), st.integers(10, 80), st.integers(0, 6)),
)


@given(st.lists(boxes, max_size=4), st.lists(boxes, min_size=1, max_size=4))
def test_no_line_stays_beside_a_rival_and_none_goes_for_fewer_letters(lines, further):
    is_replaced, has_joined = contest(lines, further)
    are_rivals = overlaps([line.quad for line in lines], [line.quad for line in further])[1] > RIVAL
    for line, rivals, is_gone in zip(lines, are_rivals & has_joined, is_replaced, strict=True):
        assert rivals.any() == is_gone
        assert not is_gone or sum(len(further[k].text) for k in rivals.nonzero()[0]) >= 0.8 * len(line.text)
    assert has_joined[~are_rivals.any(0)].all()


def test_the_runners_up_keep_clear_of_settled_lines_and_repeat_no_doubted_one(sign):
    finder, (picture, line) = Finder(), sign("Platform")
    result, (look,) = finder.find(picture, Meter())
    assert overlaps([each.quad for each in finder.runners_up(look, [], [])], [line.quad])[0].max() > 0.5
    assert finder.runners_up(look, result.lines, []) == ()
    assert finder.runners_up(look, [], [box(0, 0, 700, 700)]) == finder.runners_up(look, [], [])
    candidates = [
        box(*quad.min(0), *quad.max(0)) for quad in look.place.quads(quads_of(look.candidates.bands))
    ]
    assert finder.runners_up(look, [], candidates) == ()


def test_lines_that_only_their_text_saves_get_their_signs_and_boards():
    detector = Detector(read=True, blobs="signboard")
    wanted = detector.detect(PICTURE)
    model = detector.finder.model
    detector.finder.model = replace(model, weights=replace(model.weights, share=1))
    assert not detector.finder.detect(PICTURE).lines
    result = detector.detect(PICTURE)
    assert [line.text for line in result.lines] == [line.text for line in wanted.lines] != []
    assert [sign.lines for sign in result.signs] == [sign.lines for sign in wanted.signs]
    assert [board.lines for board in result.boards] == [board.lines for board in wanted.boards] != []
