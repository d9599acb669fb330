"""The label conventions, which a model trained on these signs takes for the truth."""

import re
from itertools import combinations
from random import Random

import numpy as np
import pytest

from edge_reader_export.synth import layouts
from edge_reader_export.synth.writer import Writer

ALPHABETS = {
    "Latin": r"[A-Za-z][A-Za-z .,'!&-]*",
    "Korean": r"[가-힣][가-힣 .,!]*",
    "Chinese": r"[\u4e00-\u9fff ]+",
    "Digit": r"\(?\d[\d :.,/%~()-]*",
}


def designs(layout, scripts, count=30):
    return (layout(Writer(Random(seed), scripts)) for seed in range(count))


def gaps(first, second):
    """Across and down; negative where the boxes overlap."""
    return (
        max(first.x - second.x - second.width, second.x - first.x - first.width),
        max(first.y - second.y - second.height, second.y - first.y - first.height),
    )


@pytest.mark.parametrize("layout", [*layouts.PRINTED, layouts.headline])
def test_lines_are_of_one_script_tight_and_clear_of_each_other(layout, scripts):
    for design in designs(layout, scripts):
        for line in design.lines:
            assert re.fullmatch(ALPHABETS[line.script], line.text)
            assert all(edge.any() for edge in (*line.mask[[0, -1]], *line.mask.T[[0, -1]]))
        for first, second in combinations(design.lines, 2):
            assert max(gaps(first, second)) > 0


@pytest.mark.parametrize("layout", [layouts.side_by_side, layouts.fields, layouts.timetable])
@pytest.mark.parametrize("count", [1, 4])
def test_lines_on_one_baseline_are_never_as_close_as_words(layout, count, scripts):
    for design in designs(layout, scripts[:count]):
        for first, second in combinations(design.lines, 2):
            across, down = gaps(first, second)
            if down < 0:
                least = 2.5 if first.script == second.script else 0.6
                assert across >= least * min(first.height, second.height) - 1e-6


def test_spaced_characters_stay_one_line_however_far_apart(scripts):
    widest = []
    for design in designs(layouts.spaced, scripts[1:3], 60):
        line = max(design.lines, key=lambda line: line.height)
        inked = np.flatnonzero(line.mask.any(axis=0))
        widest.append(np.diff(inked).max() / len(line.mask))
    assert np.quantile(widest, 0.1) < 1
    assert max(widest) > 1.5
    assert np.quantile(widest, 0.9) < 2  # Separate fields begin at 2.5 heights.


def test_columns_are_tall_and_read_from_the_right(scripts):
    signs = [design.lines for design in designs(layouts.vertical, scripts)]
    assert max(map(len, signs)) > 1
    for columns in signs:
        assert all(column.height > column.width for column in columns)
        assert [column.x for column in columns] == sorted((column.x for column in columns), reverse=True)


def test_a_ring_or_a_disc_is_not_part_of_its_digit(scripts):
    enclosed = 0
    for design in designs(layouts.lone_digit, scripts):
        (digit,) = (line for line in design.lines if line.script == "Digit")
        assert len(digit.text) <= 2
        for ring in (mark for mark in design.marks if not mark.script and max(gaps(mark, digit)) < 0):
            assert ring.height > 1.2 * digit.height
            enclosed += 1
    assert enclosed
