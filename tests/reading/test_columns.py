"""The kernels that decode a strip's columns, against sums over every path."""

from collections import defaultdict
from itertools import combinations, groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edge_reader.reading._columns import Columns, View
from edge_reader.reading.language import Grams, Steering

ALPHABET = "abc "
"""The made-up columns never show the space, which the character model takes to stand before a line."""
CLASSES = 3
INDEX = {character: k for k, character in enumerate(ALPHABET)}
seeds = st.integers(0, 2**32 - 1)


def blank_columns(odds, kept=CLASSES, edges=None, kinds=None):
    edges, kinds = (np.zeros((len(odds), 2), "f") if each is None else each for each in (edges, kinds))
    return Columns(np.float32(odds), edges, kinds, kept, INDEX)


def columns_of(seed, count):
    """Each column's chances of a blank and of each class, and the same as the kernels take them."""
    table = np.random.default_rng(seed).dirichlet(np.full(1 + CLASSES, 0.6), count) * 0.99 + 0.0025
    columns = blank_columns(np.log(1 / table[:, 0] - 1))
    columns.classes[:] = np.argsort(-table[:, 1:], axis=1)
    columns.chances[:] = np.log(np.take_along_axis(table[:, 1:], columns.classes, 1))
    return table, columns


def every_text(table):
    totals = defaultdict(float)
    for path in product(range(1 + CLASSES), repeat=len(table)):
        text = "".join(ALPHABET[step - 1] for step, _ in groupby(path) if step)
        totals[text] += table[range(len(table)), path].prod()
    return totals


def character_model(steering):
    keys = np.array([1, 2, 3, 1 << 16 | 2, 2 << 16 | 2, 1 << 32 | 2 << 16 | 3], np.uint64)
    chances, backoffs = np.uint8([12, 15, 9, 4, 30, 2]), np.uint8([5, 3, 0, 7, 0, 0])
    changes = np.float32([[0, 0], [-1, 0]])
    grams = Grams(keys, chances, backoffs, np.uint16([1, 2, 3, 1]), np.uint8([0, 1, 0, 0]), changes)
    return grams.steered(steering, ALPHABET)


def search(model, columns, ends):
    return model.search(columns.blank, columns.classes, columns.chances, ends)


@given(seeds, st.integers(1, 4), st.integers(0, 2))
def test_a_texts_likelihood_is_the_sum_over_its_paths(seed, count, start):
    table, columns = columns_of(seed, start + count + 1)
    for text, chance in every_text(table[start:-1]).items():
        view = View(columns, start, start + count, {text: 0})
        assert view.likelihood(text) == pytest.approx(np.log(chance), abs=2e-3)
    too_long = "a" * count
    assert View(columns, 0, count, {too_long: 0}).likelihood(too_long) == -np.inf or count == 1


def test_one_view_holds_only_so_much_against_a_text():
    view = View(columns_of(0, 2)[1], 0, 2, {"a": 0})
    assert view.likelihood("abcabc") == view.likelihood("a") - 14


@given(seeds, st.integers(1, 4), st.sampled_from([Steering(0, 0, 0, 0), Steering(0.8, 0.3, 1, 0.4)]))
def test_the_search_finds_each_strips_best_text_of_all(seed, count, steering):
    (table, columns), model = columns_of(seed, count + 2), character_model(steering)
    for own, found in zip(np.split(table, [2]), search(model, columns, [0, 2, count + 2]), strict=True):
        totals = {text: np.log(chance) + model.prior(text) for text, chance in every_text(own).items()}
        assert totals[next(iter(found))] == pytest.approx(max(totals.values()), abs=0.1)
        assert found == {text: model.prior(text) for text in totals if text in found}


def test_the_character_model_takes_the_longest_gram_and_pays_to_back_off():
    model = character_model(Steering(1, 0, 0, 0))
    # After the boundary, symbol 1, come "1 2" and "1 2 3"; then "1 2", which lacks a 2, and "2 2".
    assert model.prior("bc") == pytest.approx(-(4 + 2) / 12)
    assert model.prior("bb") == pytest.approx(-(4 + 7 + 30) / 12)


@given(seeds, st.integers(0, 5), st.integers(1, 150), st.integers(1, 9), st.floats(0.15, 0.4))
def test_the_likeliest_classes_are_the_top_of_a_softmax(seed, rows, width, kept, step):
    scores = np.random.default_rng(seed).normal(128, 20, (rows, width + 3)).astype(np.uint8)
    is_barred, columns = np.arange(width) % 7 == 3, blank_columns(np.full(1 + rows, 30), kept)
    columns.compare(1 + np.arange(rows), scores, step, is_barred.view(np.uint8))
    assert (columns.classes[0] == -1).all()
    compared = columns.classes[1:], columns.chances[1:], columns.barred[1:]
    for row, own, logs, withheld in zip(scores[:, :width] * step, *compared, strict=True):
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
    columns = blank_columns(numbers[:, 0])
    columns.classes[:], columns.chances[:] = classes, numbers[:, 1:]
    (texts,) = search(character_model(Steering()), columns, [0, 6])
    assert set("".join(texts)) <= set(ALPHABET)
    view = View(columns, 0, 6, texts)
    view.likelihood("ab?")
    assert all(0 < place < 1 for place in view.align("ab?")[0])
    columns = blank_columns(numbers[:, 0])
    columns.compare(np.arange(6), numbers.view(np.uint8), 0.2, np.zeros(16, np.uint8))
    assert columns.classes.max() < 16


def test_arrays_of_different_columns_are_refused():
    columns, model = columns_of(0, 4)[1], character_model(Steering())
    with pytest.raises(ValueError, match="same columns"):
        model.search(columns.blank[:3], columns.classes, columns.chances, [0, 3])
    with pytest.raises(ValueError, match="within the columns"):
        search(model, columns, [0, 5])
    with pytest.raises(ValueError, match="some of the columns"):
        View(columns, 2, 5, {"a": 0})
    with pytest.raises(ValueError, match="no such column"):
        columns.compare(np.array([4]), np.zeros((1, 3), np.uint8), 0.2, np.zeros(3, np.uint8))


@given(seeds, st.integers(1, 6), st.lists(st.integers(0, CLASSES - 1), min_size=1, max_size=4))
def test_an_alignment_is_the_best_choice_of_one_column_for_each_character(seed, count, text):
    table, columns = columns_of(seed, count)
    places, chances = View(columns, 0, count, {"": 0}).align("".join(ALPHABET[k] for k in text))
    found, odds = [int(place * count) for place in places], table[:, 1:] / table[:, :1]
    choices = [odds[list(choice), text].prod() for choice in combinations(range(count), len(text))]
    assert bool(found) == bool(choices)
    if choices:
        assert odds[found, text].prod() == pytest.approx(max(choices), rel=1e-3)
        assert chances == pytest.approx(table[:, 1:][found, text], rel=1e-3)


@given(seeds, st.integers(1, 30))
def test_the_ink_and_the_kind_of_a_strip_are_weighted_means(seed, count):
    rng = np.random.default_rng(seed)
    present, edges, kinds = (rng.uniform(0.01, 0.99, (count, *more)).astype("f") for more in ((), (2,), (6,)))
    view = View(blank_columns(np.log(present / (1 - present)), 1, edges, np.log(kinds)), 0, count, {"": 0})
    along = (np.arange(count) + 0.5) / count
    runs = [list(run) for stands, run in groupby(range(count), lambda k: present[k] > 0.3) if stands]
    assert view.centres == pytest.approx([np.average(along[run], weights=present[run]) for run in runs])
    assert view.kinds == pytest.approx(np.log(kinds / kinds.sum(1, keepdims=True)).mean(0), abs=1e-4)
    for edge, ends in zip(edges.T, view.ink, strict=True):
        (spread, shared), _ = np.cov(along, edge, bias=True, aweights=present + 0.05)
        x, y = np.average([along, edge], axis=1, weights=present + 0.05)
        assert ends == pytest.approx(y + shared / (spread + 0.005) * np.array([-x, 1 - x]), abs=1e-4)
