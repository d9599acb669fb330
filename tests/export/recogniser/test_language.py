from random import Random

import numpy as np
import pytest

from edge_reader.reading.language import Grams, Steering
from edge_reader_export.recogniser.language import count_grams, extended

ALPHABET = " abcd역"
LINES = [" ".join(Random(seed).choices(["abc", "abd", "cab", "dad", "b"], k=3)) for seed in range(300)]


def next_chances(grams, before, alphabet=ALPHABET):
    model = grams.steered(Steering(1, 0, 0, 0), alphabet)
    return np.exp([model.prior(before + character) - model.prior(before) for character in alphabet])


@pytest.mark.parametrize("most", [20, 1000])
@pytest.mark.parametrize("before", ["", "a", "ab", "dad c", "ccc", "역"])
def test_the_chances_after_any_context_sum_to_one_however_much_is_pruned(most, before):
    grams = count_grams(LINES, ALPHABET, most)
    assert len(grams.keys) <= most
    assert next_chances(grams, before).sum() == pytest.approx(1, abs=0.07)


def test_counts_survive_saving_and_a_longer_alphabet(tmp_path):
    count_grams(LINES, ALPHABET).save(tmp_path / "language.npz")
    chances = next_chances(
        extended(Grams.load(tmp_path / "language.npz"), ALPHABET + "驛"), "ca", ALPHABET + "驛"
    )
    assert chances[ALPHABET.index("b")] > 0.9
    assert chances[-1] == chances[-2] < 1e-3
