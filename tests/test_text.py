import unicodedata
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_reader.text import (
    are_same,
    contains,
    distance,
    key_of,
    letters,
    numbers_in,
    shared_runs,
    similarity,
)

SHORT = st.text("ab역1", max_size=6)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Exit 2.", "ＥＸＩＴ２"),
        (unicodedata.normalize("NFD", "서울역"), "서울 역"),
        ("No. 5", "No 5"),
        ("라면....3,000", "라면 3000"),
        ("Platform: 3", "Platform 3"),
        ("Level −1", "Level-1"),
        ("09:00~18:00", "09：00 – 18：00"),
        ("½", "1/2"),
        ("￦500", "₩500"),
        ("Check-in / out", "Check in out"),
        (None, "..."),
    ],
)
def test_case_spaces_and_punctuation_do_not_count(one, other):
    assert are_same(one, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Level -1", "Level 1"),
        ("Block 1-12", "Block 11-2"),
        ("1/2", "12"),
        ("1.50", "15.0"),
        ("$.50", "$50"),
        ("-$5", "$5"),
        ("1,50 €", "150 €"),
        ("1·2호선", "12호선"),
        ("$100", "¥100"),
        ("1:10", "11:0"),
        ("50%", "50"),
    ],
)
def test_a_mark_that_changes_a_number_counts_except_against_label_files(one, other):
    assert not are_same(one, other)
    assert numbers_in(key_of(one)) != numbers_in(key_of(other))
    assert letters(one) == letters(other)


@cache
def edits(one, other, replacing=1):
    if not (one and other):
        return len(one + other)
    return min(
        edits(one[1:], other, replacing) + 1,
        edits(one, other[1:], replacing) + 1,
        edits(one[1:], other[1:], replacing) + replacing * (one[0] != other[0]),
    )


@settings(derandomize=True, deadline=None)
@given(SHORT, SHORT, st.integers(0, 2))
def test_the_measures_agree_with_brute_force(one, other, errors):
    assert distance(one, other) == edits(one, other)
    stretches = (one[start:end] for end in range(len(one) + 1) for start in range(end + 1))
    assert contains(one, other, errors) == any(edits(each, other) <= errors for each in stretches)
    runs, unshared = shared_runs(one, other), edits(one, other, 2)
    assert all(one[a : a + length] == other[b : b + length] != "" for a, b, length in runs)
    assert 2 * sum(run.length for run in runs) == len(one + other) - unshared
    assert similarity(one, other) == pytest.approx(1 - unshared / max(len(one + other), 1))
