from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader.finding.fit._moves import assign_layers
from edge_reader.finding.fit.energy import OUTLIER, Energy, Labeling
from edge_reader.finding.fit.fusion import fuse, fuse_in_layers
from edge_reader.finding.paper.stages import fuse_one_by_one

CHOOSERS = [fuse_in_layers, fuse_one_by_one]
seeds = st.integers(0, 2**32 - 1)


def problem(rng, blobs, lines, scripts, density=1.0):
    """An energy, and its data terms as a dense table whose last row is the outlier's."""
    table = np.vstack([rng.uniform(0, 1.6, (lines, blobs)), np.ones(blobs)])
    label, blob = (rng.random((lines, blobs)) < density).nonzero()
    costs = rng.uniform(0, 1.2, lines), rng.integers(0, scripts, lines), rng.uniform(0, 1.2, scripts)
    return Energy(blobs, 1.0, label, blob, table[label, blob], *costs), table


def labeling(table, labels):
    labels = np.array(labels, np.intp)
    return Labeling(labels, table[labels, np.arange(len(labels))])


def by_definition(energy, table, labels):
    lines = set(labels) - {OUTLIER}
    return (
        sum(table[label, blob] for blob, label in enumerate(labels))
        + sum(energy.line_costs[line] for line in lines)
        + sum(energy.script_costs[script] for script in {energy.line_scripts[line] for line in lines})
    )


def brute_force(energy, table, a, b):
    return min(by_definition(energy, table, mixture) for mixture in product(*zip(a, b, strict=True)))


def count_contested(energy, a, b):
    """The lines and scripts that both sides use, and that no blob has on both sides."""
    scripts = np.append(energy.line_scripts, OUTLIER)
    return sum(
        len((set(p) & set(q)) - set(p[p == q]) - {OUTLIER}) for p, q in ((a, b), (scripts[a], scripts[b]))
    )


def test_a_fusion_is_the_best_mixture_for_up_to_three_shared_labels_and_close_to_it_for_more():
    rng, excess = np.random.default_rng(0), defaultdict(list)
    for _ in range(500):
        energy, table = problem(rng, 6, 4, 3)
        a, b = rng.integers(OUTLIER, 4, (2, 6))
        fused = fuse(energy, labeling(table, a), labeling(table, b))
        assert ((fused.labels == a) | (fused.labels == b)).all()
        assert energy(fused) == pytest.approx(by_definition(energy, table, fused.labels))
        excess[count_contested(energy, a, b)].append(energy(fused) / brute_force(energy, table, a, b) - 1)
    for count in range(4):
        assert len(excess[count]) > 20 and max(excess.pop(count)) < 1e-9
    beyond = np.concatenate(list(excess.values()))
    assert len(beyond) > 20 and beyond.mean() < 0.005


@given(seeds)
def test_a_fusion_is_exact_when_only_scripts_are_shared(seed):
    rng = np.random.default_rng(seed)
    energy, table = problem(rng, 7, 6, 3)
    a, b = rng.choice([OUTLIER, 0, 1, 2], 7), rng.choice([OUTLIER, 3, 4, 5], 7)
    fused = fuse(energy, labeling(table, a), labeling(table, b))
    assert energy(fused) == pytest.approx(brute_force(energy, table, a, b))


def test_a_script_that_both_sides_use_can_still_be_dropped():
    table = np.array([[0.5, 9], [9, 0.5], [1, 1]])
    energy = Energy(
        2, 1.0, np.arange(2), np.arange(2), table.diagonal(), np.zeros(2), np.zeros(2, int), np.array([3.0])
    )
    fused = fuse(energy, labeling(table, [0, OUTLIER]), labeling(table, [OUTLIER, 1]))
    assert fused.labels.tolist() == [OUTLIER, OUTLIER]


@given(seeds)
def test_no_move_raises_the_energy_even_with_too_many_shared_labels_to_enumerate(seed):
    rng = np.random.default_rng(seed)
    energy, table = problem(rng, 30, 12, 4)
    current = labeling(table, rng.integers(OUTLIER, 12, 30))
    for _ in range(4):
        fused = fuse(energy, current, labeling(table, rng.integers(OUTLIER, 12, 30)))
        assert (
            by_definition(energy, table, fused.labels) <= by_definition(energy, table, current.labels) + 1e-9
        )
        current = fused


@pytest.mark.parametrize("choose", CHOOSERS)
@given(seeds)
def test_a_run_stopped_after_one_move_is_valid_and_no_better_than_a_whole_one(choose, seed):
    energy, table = problem(np.random.default_rng(seed), 40, 10, 3, density=0.3)
    stopped, whole = (
        choose(energy, energy.labeling(), energy.worthwhile(), lambda up=up: up) for up in (True, False)
    )
    assert energy(stopped) == pytest.approx(by_definition(energy, table, stopped.labels))
    assert energy(whole) <= energy(stopped) <= energy(energy.labeling())


@pytest.mark.parametrize("choose", CHOOSERS)
def test_two_rows_replace_the_single_best_line_that_covers_both(choose):
    """A greedy choice takes the big line first, and never lets it go."""
    labels, blobs = np.repeat([0, 1, 2], [8, 4, 4]), np.tile(np.arange(8), 2)
    costs = np.where(labels == 0, 0.3, 0.0)
    energy = Energy(8, 1.0, labels, blobs, costs, np.full(3, 0.5), np.zeros(3, int), np.zeros(1))
    assert energy.offer_labels[energy.worthwhile()[0]][0] == 0
    assert choose(energy, energy.labeling(), energy.worthwhile(), lambda: False).used.tolist() == [1, 2]


@given(seeds, st.integers(1, 5))
def test_each_line_takes_the_first_layer_in_which_its_blobs_are_free(seed, most):
    energy, _ = problem(np.random.default_rng(seed), 12, 9, 2, density=0.3)
    labels, taken = energy.worthwhile(), [set() for _ in range(most)]
    expected = np.full(len(energy.offer_blobs), -1)
    for offers in labels:
        blobs = set(energy.offer_blobs[offers])
        if free := [layer for layer in range(most) if not blobs & taken[layer]]:
            expected[offers] = free[0]
            taken[free[0]] |= blobs
    assert assign_layers(energy.offer_blobs, energy.blobs, labels, most).tolist() == expected.tolist()
