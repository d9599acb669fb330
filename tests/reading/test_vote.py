"""The votes on the way up and on the language, against NumPy."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader.images import Frame
from edge_reader.reading._vote import choose_turns, form_costs, language_costs
from edge_reader.reading.language import character_costs


@given(st.integers(0, 2**32 - 1), st.integers(1, 6), st.booleans(), st.booleans())
def test_each_line_leans_to_the_way_up_of_its_sign_and_its_picture(seed, count, has_known, by_picture):
    rng = np.random.default_rng(seed)
    ways, is_vertical = np.exp(2j * np.pi * rng.random(count)), rng.random(count) < 0.3
    kinds, widths = np.log(rng.dirichlet(np.ones(6), count)), rng.integers(4, 120, count)
    ups, weights = ways[:, None] * (-1j) ** np.arange(1, 5), np.minimum(widths / 10, 8)[:, None]
    nats = weights * (kinds[:, :4] + (0, 1.8, 2.8, 2.2)) - ups.imag + np.eye(4)[is_vertical * 1]
    votes = (weights * np.exp(nats) * ups).sum(1) / np.exp(nats).sum(1) * np.exp(kinds[:, :4]).sum(1)
    is_on_sign, known = np.arange(count) < 3, 8 * has_known
    of_sign = is_on_sign * (votes[:3].sum() - votes) + known
    for others, weight in ((of_sign, 3), (votes.sum() - votes + known, 1.5 * by_picture)):
        nats += weight * (ups * (others / (abs(others) + 1)).conj()[:, None]).real

    frames = [Frame.between(0, 90 * way, 30j * way) for way in ways]
    views = [SimpleNamespace(kinds=own, width=width) for own, width in zip(kinds, widths, strict=True)]
    sideways = [Frame.between(0, 90j, -30)] * has_known
    turns = choose_turns(frames, is_vertical.tolist(), views, [range(count)[:3]], sideways, by_picture)
    for own, chosen in zip(nats, turns, strict=True):
        best, other, *_ = np.argsort(-own)
        assert chosen == (best, other if own[other] > own[best] - 4 else None)


@given(st.lists(st.text("电話號码鱈駅の역a", max_size=4), max_size=6))
def test_a_signs_languages_are_a_mixture_that_leaves_each_line_out(texts):
    costs = np.reshape(
        [sum(map(np.array, map(character_costs, text)), np.zeros(4)) for text in texts], (-1, 4)
    )
    assert list(map(form_costs, texts)) == list(map(tuple, costs))
    counts = np.ones(4)
    for _ in range(3):
        shares = np.exp(-costs) * counts
        shares *= costs.any(1, keepdims=True) / shares.sum(1, keepdims=True)
        counts = 1 + shares.sum(0)
    others = counts - shares
    wanted = np.log(others.max(1, keepdims=True) / others)
    assert np.reshape(language_costs(texts), (-1, 4)) == pytest.approx(wanted)
