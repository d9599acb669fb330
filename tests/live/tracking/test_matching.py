import pytest

from edge_reader.live.tracking.matching import unchanged_parts


@pytest.mark.parametrize(
    ("was", "parts", "unchanged"),
    [
        ("10:30 Mokpo 6", ["10:30", "Mokpo", "3"], [True, True, False]),
        ("6 Mokpo 10:30", ["3", "Mokpo 10:30"], [False, True]),
        ("Gate 12", ["Gate", "2"], [True, False]),
        ("Gate 4", ["Gate", ""], [True, False]),
        ("12 min", ["2 min"], [False]),
        ("Gate 4 closed", ["Gate", "4"], [False, False]),
    ],
)
def test_a_changed_piece_is_not_taken_for_another_part_of_the_old_row(was, parts, unchanged):
    assert unchanged_parts(was, parts) == unchanged
