from itertools import combinations

import numpy as np
import pytest

from edge_reader.finding.paper.signboard._facilities import open_greedily


def problem(seed):
    rng = np.random.default_rng(seed)
    return rng.integers(0, 256, (rng.integers(1, 8), rng.integers(1, 70)), np.uint8), int(rng.integers(600))


def paid(costs, opened):
    return costs[list(opened)].min(axis=0, initial=255).astype(int)


def energy(costs, opening_cost, opened):
    return paid(costs, opened).sum() + opening_cost * len(opened)


def test_lazy_savings_open_what_plain_greedy_opens():
    for costs, opening_cost in map(problem, range(200)):
        opened = []
        while True:
            trials = [energy(costs, opening_cost, [*opened, each]) for each in range(len(costs))]
            if min(trials) >= energy(costs, opening_cost, opened):
                break
            opened.append(int(np.argmin(trials)))
        labels, total = open_greedily(costs, opening_cost)
        assert set(labels) <= {*opened, -1}
        assert total == paid(costs, opened).sum()
        served = np.where(labels < 0, 255, costs[labels, np.arange(len(labels))])
        np.testing.assert_array_equal(served, paid(costs, opened))


def test_greedy_stays_close_to_the_best_of_all_subsets():
    excess = []
    for costs, opening_cost in map(problem, range(100)):
        subsets = (s for size in range(len(costs) + 1) for s in combinations(range(len(costs)), size))
        least = min(energy(costs, opening_cost, subset) for subset in subsets)
        labels, total = open_greedily(costs, opening_cost)
        excess.append((total + opening_cost * len(set(labels) - {-1})) / least - 1)
    assert min(excess) == 0 and np.mean(excess) < 0.02


@pytest.mark.parametrize("facilities", [0, 2])
def test_clients_stay_unserved_when_nothing_pays(facilities):
    labels, total = open_greedily(np.full((facilities, 3), 250, np.uint8), 15)
    assert (labels.tolist(), total) == ([-1] * 3, 3 * 255)
