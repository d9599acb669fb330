"""The kernels against sums over every path."""

from collections import defaultdict
from itertools import combinations, groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edge_reader.reading._decode import align, centres, fit_edge, likeliest, likelihood
from edge_reader.reading.language import Grams, Steering

CLASSES = 3
seeds = st.integers(0, 2**32 - 1)


def columns_of(seed, count):
    """Each column's chances of a blank and of each class, and the same as the kernels take them."""
    table = np.random.default_rng(seed).dirichlet(np.full(1 + CLASSES, 0.6), count) * 0.99 + 0.0025
    classes = np.argsort(-table[:, 1:], axis=1).astype(np.int32)
    chances = np.log(np.take_along_axis(table[:, 1:], classes, 1)).astype(np.float32)
    return table, (np.log(table[:, 0]).astype(np.float32), classes, chances)


def every_text(table):
    totals = defaultdict(float)
    for path in product(range(1 + CLASSES), repeat=len(table)):
        text = tuple(step - 1 for step, _ in groupby(path) if step)
        totals[text] += table[range(len(table)), path].prod()
    return totals


def character_model(steering):
    keys = np.array([1, 2, 3, 1 << 16 | 2, 2 << 16 | 2, 1 << 32 | 2 << 16 | 3], np.uint64)
    chances, backoffs = np.uint8([12, 15, 9, 4, 30, 2]), np.uint8([5, 3, 0, 7, 0, 0])
    changes = np.float32([[0, 0], [-1, 0]])
    return Grams(keys, chances, backoffs, np.uint16([1, 2, 3]), np.uint8([0, 1, 0]), changes).steered(
        steering, 0
    )


@given(seeds, st.integers(1, 4))
def test_a_texts_likelihood_is_the_sum_over_its_paths(seed, count):
    table, columns = columns_of(seed, count)
    for text, chance in every_text(table).items():
        assert likelihood(*columns, np.int32(text)) == pytest.approx(np.log(chance), abs=2e-3)
    assert likelihood(*columns, np.zeros(count, np.int32)) == -np.inf or count == 1


@given(seeds, st.integers(1, 4), st.sampled_from([Steering(0, 0, 0, 0), Steering(0.8, 0.3, 1, 0.4)]))
def test_the_search_finds_the_best_text_of_all(seed, count, steering):
    (table, columns), model = columns_of(seed, count), character_model(steering)
    totals = {
        text: np.log(chance) + model.prior(np.int32(text)) for text, chance in every_text(table).items()
    }
    found = model.search(*columns)
    assert totals[tuple(found[0][0])] == pytest.approx(max(totals.values()), abs=0.1)
    assert len({tuple(text) for text, _ in found}) == len(found)
    assert all(total <= totals[tuple(text)] + 1e-3 for text, total in found)


def test_the_character_model_takes_the_longest_gram_and_pays_to_back_off():
    model = character_model(Steering(1, 0, 0, 0))
    # After the boundary, symbol 1, come "1 2" and "1 2 3"; then "1 2", which lacks a 2, and "2 2".
    assert model.prior(np.int32([1, 2])) == pytest.approx(-(4 + 2) / 12)
    assert model.prior(np.int32([1, 1])) == pytest.approx(-(4 + 7 + 30) / 12)


@given(seeds, st.integers(0, 5), st.integers(1, 150), st.integers(1, 9), st.floats(0.15, 0.4))
def test_the_likeliest_classes_are_the_top_of_a_softmax(seed, rows, width, kept, step):
    scores = np.random.default_rng(seed).normal(128, 20, (rows, width)).astype(np.uint8)
    is_barred = np.arange(width) % 7 == 3
    classes, chances, barred = likeliest(scores, step, kept, is_barred.view(np.uint8))
    for row, own, logs, withheld in zip(scores * step, classes, chances, barred, strict=True):
        softmax, given = row - np.logaddexp.reduce(row), own[own >= 0]
        assert withheld == pytest.approx(np.exp(softmax[is_barred]).sum(), abs=5e-3)
        softmax[is_barred] = -np.inf
        assert given.tolist() == np.argsort(-softmax, kind="stable")[: len(given)].tolist()
        assert len(given) >= min(kept, (softmax > -9).sum())
        assert logs[: len(given)] == pytest.approx(softmax[given], abs=5e-3)


@given(
    arrays(np.float32, (6, 4), elements=st.floats(width=32)),
    arrays(np.int32, (6, 3), elements=st.integers(-(2**31), 2**31 - 1) | st.integers(-1, 3)),
)
def test_no_numbers_take_the_kernels_outside_their_arrays(numbers, classes):
    columns = numbers[:, 0].copy(), classes, numbers[:, 1:].copy()
    for text, _ in character_model(Steering()).search(*columns):
        assert set(text) <= set(range(CLASSES))
    likelihood(*columns, classes[0].copy())
    assert set(align(*columns, classes[0].copy())[0]) <= set(range(6))
    character_model(Steering()).prior(classes[0].copy())
    assert likeliest(numbers.view(np.uint8), 0.2, 3, np.zeros(16, np.uint8))[0].max() < 16


def test_arrays_of_different_strips_are_refused():
    blank, classes, chances = columns_of(0, 4)[1]
    with pytest.raises(ValueError, match="one strip"):
        likelihood(blank[:3], classes, chances, np.int32([1]))


@given(seeds, st.integers(1, 6), st.lists(st.integers(0, CLASSES - 1), min_size=1, max_size=4))
def test_an_alignment_is_the_best_choice_of_one_column_for_each_character(seed, count, text):
    table, columns = columns_of(seed, count)
    found, chances = align(*columns, np.int32(text))
    odds = table[:, 1:] / table[:, :1]
    choices = [odds[list(choice), text].prod() for choice in combinations(range(count), len(text))]
    assert bool(found) == bool(choices)
    if choices:
        assert odds[found, text].prod() == pytest.approx(max(choices), rel=1e-3)
        assert chances == pytest.approx(table[:, 1:][found, text], rel=1e-3)


@given(seeds, st.integers(1, 30))
def test_the_ink_is_placed_by_weighted_means(seed, count):
    present, edge = np.random.default_rng(seed).uniform(0, 0.99, (2, count)).astype(np.float32)
    blank, along = np.log(1 - present), (np.arange(count) + 0.5) / count
    runs = [list(run) for stands, run in groupby(range(count), lambda k: present[k] > 0.3) if stands]
    assert centres(blank) == pytest.approx([np.average(along[run], weights=present[run]) for run in runs])
    (spread, shared), _ = np.cov(along, edge, bias=True, aweights=present + 0.05)
    x, y = np.average([along, edge], axis=1, weights=present + 0.05)
    assert fit_edge(blank, edge) == pytest.approx(
        y + shared / (spread + 0.005) * np.array([-x, 1 - x]), abs=1e-4
    )
