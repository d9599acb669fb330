import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader.finding.budget import Meter
from edge_reader.finding.overlaps import RIVAL, overlaps
from edge_reader.finding.pipeline import Finder
from edge_reader.images import Picture
from edge_reader.reading.rivals import contest, reconsider
from edge_reader.result import Line, Script, as_quad


def box(left, top, right, bottom, text=None, score=0.9, vertical=False):
    quad = as_quad([(left, top), (right, top), (right, bottom), (left, bottom)])
    return Line(quad, Script.LATIN, score, vertical, text)


def texts_after(reader, picture, lines, further, until=math.inf):
    kept = reconsider(reader, picture, reader.observe(picture, lines), lambda *_: further, until)
    return [reader.conclude(evidence).text for evidence in kept]


def test_a_runner_up_joins_only_if_it_reads_and_there_is_time(reader, sign):
    picture, line = sign("Platform")
    further = [box(20, 20, 200, 60), line]
    assert texts_after(reader, picture, [], further) == ["Platform"]
    assert texts_after(reader, picture, [], further, until=0) == []


@pytest.mark.parametrize(("score", "texts"), [(0.5, []), (0.9, [""])])
def test_a_line_without_text_stays_only_if_finding_was_sure(reader, sign, score, texts):
    assert texts_after(reader, sign("Platform")[0], [box(20, 20, 200, 60, score=score)], []) == texts


def test_a_line_that_was_not_read_stays(reader, sign):
    picture, line = sign("Platform")
    seen = [replace(each, sights=()) for each in reader.observe(picture, [replace(line, score=0.5)])]
    assert reconsider(reader, picture, seen, lambda *_: [], math.inf) == seen


def test_columns_replace_a_line_across_them_that_does_not_read(reader, sign):
    (first, left), (second, right) = (sign(text, "han", vertical=True) for text in ("東京大学", "中央公園"))
    picture = Picture(np.minimum(first.pixels, np.roll(second.pixels, 60, 1)), first.width, first.height)
    right = replace(right, quad=as_quad(np.add(right.quad, (60, 0))))
    across = box(*left.quad[0], right.quad[2][0], left.quad[0][1] + 130)
    assert texts_after(reader, picture, [across], [right, left]) == ["中央公園", "東京大学"]


def test_a_piece_does_not_replace_the_whole():
    whole, pieces = (
        [box(0, 0, 200, 20, "Platform")],
        [box(0, 0, 90, 20, "Plat"), box(110, 0, 200, 20, "form")],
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
    further = finder.runners_up(look, [], result.lines)
    assert (overlaps([each.quad for each in further], [each.quad for each in result.lines])[0] < 0.8).all()
