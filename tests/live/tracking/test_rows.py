import cv2
import numpy as np
import pytest

from edge_reader import Line, Script
from edge_reader.live.tracking.identity import unchanged_parts
from edge_reader.live.tracking.layout import row_texts
from edge_reader.result import as_quad


@pytest.mark.parametrize(
    ("was", "parts", "unchanged"),
    [
        ("1030mokpo6", ["1030", "mokpo", "3"], [True, True, False]),
        ("6mokpo1030", ["3", "mokpo1030"], [False, True]),
        ("gate12", ["gate", "2"], [False, False]),
        ("gate4", ["gate", ""], [True, False]),
        ("12min", ["2min"], [False]),
    ],
)
def test_a_changed_piece_is_not_taken_for_another_part_of_the_old_row(was, parts, unchanged):
    assert unchanged_parts(was, parts) == unchanged


@pytest.mark.parametrize("degrees", [0, 8, -30, 180])
def test_a_row_is_found_across_a_wide_board_though_each_cell_is_a_little_askew(degrees):
    rng, turn = np.random.default_rng(0), cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    box = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    lines = [
        Line(
            as_quad(((x, 40 * row) + box * (width, 24) + rng.normal(0, 1, (4, 2))) @ turn.T),
            Script.LATIN,
            1,
            text=f"{row} {x}",
        )
        for row in range(5)
        for x, width in ((0, 80), (300, 140), (700, 110), (1050, 30))
    ]
    for i, line in enumerate(lines):
        row = lines[i - i % 4 :][:4]
        assert row_texts(line, lines) == tuple(other.text for other in row if other is not line)
