from itertools import combinations

import numpy as np
import pytest

from edge_reader_export.evaluate.texts import characters_right


def subsequences(text):
    return {chosen for size in range(len(text) + 1) for chosen in combinations(text, size)}


def test_characters_right_agrees_with_trying_every_subsequence():
    rng = np.random.default_rng(0)
    for _ in range(200):
        a, b = ("".join(rng.choice(list("ab역"), rng.integers(1, 7))) for _ in range(2))
        longest = max(map(len, subsequences(a) & subsequences(b)))
        assert characters_right(a, b) == pytest.approx(longest / max(len(a), len(b)))


def test_case_width_spaces_and_punctuation_do_not_count():
    assert characters_right("Exit 3-B", "ｅｘｉｔ3b.") == 1
    assert characters_right("Exit", "") == 0
