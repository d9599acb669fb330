import pytest

from edge_reader.live.tracking.matching import unchanged_parts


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
