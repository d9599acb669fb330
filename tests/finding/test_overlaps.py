import cv2
import numpy as np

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
