import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edge_reader.finding.overlaps import Pairs, overlaps


def test_overlaps_agree_with_counting_pixels():
    rng = np.random.default_rng(0)
    quads = [
        cv2.boxPoints((rng.uniform(150, 250, 2), rng.uniform(40, 200, 2), rng.uniform(0, 180)))
        for _ in range(12)
    ]
    masks = [cv2.fillConvexPoly(np.zeros((400, 400), np.uint8), q.round().astype(int), 1) for q in quads]
    iou, share = overlaps(quads, quads)
    assert np.allclose(iou, [[(a & b).sum() / (a | b).sum() for b in masks] for a in masks], atol=0.03)
    assert np.allclose(
        share, [[(a & b).sum() / min(a.sum(), b.sum()) for b in masks] for a in masks], atol=0.04
    )


def test_no_quads_and_flat_quads_overlap_nothing():
    flat = np.zeros((4, 2))
    assert overlaps([], [flat])[0].shape == (0, 1)
    assert overlaps([flat], [flat])[0].tolist() == [[0]]


def test_a_long_page_has_only_the_pairs_that_meet():
    quads = np.array([(0, 0), (90, 0), (90, 12), (0, 12)]) + np.arange(600)[:, None, None] * (0, 10)
    pairs = Pairs.of(quads, quads)
    assert np.column_stack(pairs[:2]).tolist() == [
        [i, j] for i in range(600) for j in range(600) if abs(i - j) < 2
    ]


@pytest.mark.parametrize("count", [1, 63, 64, 65, 300])
def test_the_index_finds_just_the_boxes_that_meet(count):
    rng = np.random.default_rng(count)
    low = rng.integers(-50, 900, (2, count, 1, 2))
    high = low + rng.integers(1, rng.choice([9, 90, 900], low.shape))
    these, those = low + (high - low) * np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    sides = np.minimum(high[0], high[1, :, 0]) - np.maximum(low[0], low[1, :, 0])
    pairs, meet = Pairs.of(these, those[:, ::-1]), (sides >= 0).all(2)
    assert np.column_stack(pairs[:2]).tolist() == np.argwhere(meet).tolist()
    np.testing.assert_allclose(pairs.shared, sides.prod(2)[meet], atol=1e-6)


@given(arrays(np.float64, (2, 3, 4, 2), elements=st.floats() | st.floats(0, 9)))
def test_any_corners_give_each_pair_once_at_most(quads):
    pairs = np.column_stack(Pairs.of(*quads)[:2]).tolist()
    assert pairs == [[i, j] for i in range(3) for j in range(3) if [i, j] in pairs]
