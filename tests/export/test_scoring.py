import numpy as np
import pytest

from edge_reader.result import Line, Script, as_quad
from edge_reader_export.labels import Label
from edge_reader_export.scoring import Outline, Tally, match, mean_f


def box(left, right, top=0, height=20):
    return np.float32([(left, top), (right, top), (right, top + height), (left, top + height)])


def label(*place, script="latin", ignored=False):
    return Label(box(*place), script, "text", ignored)


def line(*place, script="latin"):
    return Line(as_quad(box(*place)), Script(script), 1.0)


def test_overlap_agrees_with_counting_pixels():
    rng = np.random.default_rng(0)
    for _ in range(200):
        places = rng.integers((0, 20, 0, 1), (20, 40, 20, 20), (2, 4)) + rng.choice([0, 15], (2, 1))
        masks = np.zeros((2, 80, 80), bool)
        for mask, (left, right, top, height) in zip(masks, places, strict=True):
            mask[top : top + height, left:right] = True
        a, b = (Outline(box(*place)) for place in places)
        assert a.iou(b) == pytest.approx(masks.all(0).sum() / masks.any(0).sum(), abs=1e-4)


def test_a_second_detection_of_the_same_text_is_a_false_line():
    tally = match([label(0, 100)], [line(0, 100), line(2, 100)])
    assert (tally.precision, tally.recall, tally.false_lines) == (0.5, 1, 1)


def test_a_line_over_labelled_words_counts_in_full_but_not_strictly():
    tally = match([label(0, 30), label(35, 65), label(70, 100)], [line(0, 100)])
    assert (tally.f, tally.strict_f) == (1, 0)


def test_a_label_found_in_pieces_is_worth_less():
    tally = match([label(0, 100)], [line(0, 45), line(55, 100)])
    assert (tally.precision, tally.recall, tally.false_lines) == (0.8, 0.8, 0)


def test_one_box_around_a_paragraph_earns_nothing():
    assert match([label(0, 100, 22 * row) for row in range(3)], [line(0, 100, 0, 64)]).f == 0


def test_a_word_with_its_own_line_is_not_counted_again_in_a_longer_one():
    tally = match([label(0, 45), label(55, 100)], [line(0, 100), line(0, 45), line(55, 100)])
    assert (tally.recall, tally.false_lines) == (1, 1)


def test_ignored_regions_count_neither_way():
    labels = [label(0, 100), label(0, 100, 50, ignored=True), label(0, 100, 90, ignored=True)]
    tally = match(labels, [line(0, 100), line(0, 90, 50)])
    assert (tally.f, tally.strict_f, tally.labels) == (1, 1, 1)


def test_regions_without_area_match_nothing():
    assert match([label(5, 5, 0, 0)], [line(5, 5, 0, 0), line(0, 100, 0, 0)]).f == 0


def test_a_rare_script_weighs_as_much_as_a_common_one():
    right = match([label(0, 100)], [line(0, 100)])
    wrong = match([label(0, 100, script="han")], [line(0, 100, script="hangul")])
    total = sum([right, right, right, wrong])
    assert total.confusion == {("latin", "latin"): 3, ("han", "hangul"): 1}
    assert (total.pictures, total.f, total.script_recall) == (4, 1, 0.5)


def test_a_folder_without_text_does_not_lower_the_mean():
    found, missed = match([label(0, 100)], [line(0, 100)]), match([label(0, 100)], [])
    assert mean_f([found, missed, match([], [line(0, 100)])]) == 0.5
    assert mean_f([Tally()]) is None
