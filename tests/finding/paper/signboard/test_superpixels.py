import cv2
import numpy as np
import pytest

from edge_reader.finding.paper.signboard.superpixels import WEIGHT_STEPS, connected, neighbours, superpixels


def same_partition(first, second):
    pairs = set(zip(first.ravel(), second.ravel(), strict=True))
    return len(pairs) == len(np.unique(first)) == len(np.unique(second))


def by_the_paper(lab, scale, smallest):
    labels = np.arange(lab[0].size).reshape(lab[0].shape)
    edges = [
        (int(np.linalg.norm(lab[:, y, x] - lab[:, y + dy, x + dx]) * WEIGHT_STEPS), (y, x), (y + dy, x + dx))
        for dy, dx in ((1, 0), (0, 1))
        for y, x in np.ndindex(labels.shape[0] - dy, labels.shape[1] - dx)
    ]
    edges.sort(key=lambda edge: edge[0])
    inner = np.zeros(labels.shape)
    for step, *ends in edges:
        a, b = (labels == labels[end] for end in ends)
        limit = min(inner[side][0] + scale / side.sum() for side in (a, b))
        if not (a & b).any() and step / WEIGHT_STEPS <= limit:
            labels[a | b], inner[a | b] = labels[ends[0]], step / WEIGHT_STEPS
    for _, *ends in edges:
        a, b = (labels == labels[end] for end in ends)
        if min(a.sum(), b.sum()) < smallest:
            labels[a | b] = labels[ends[0]]
    return labels


@pytest.mark.parametrize("seed", range(5))
def test_superpixels_equal_the_algorithm_written_plainly(seed):
    lab = np.random.default_rng(seed).integers(0, 40, (3, 12, 15)).astype(np.float32)
    labels = superpixels(lab, 30, 4)
    assert same_partition(labels, by_the_paper(lab, 30, 4))
    sizes = np.bincount(labels.ravel())
    assert len(sizes) > 3 and sizes.min() >= 4 and (np.diff(sizes) <= 0).all()


def test_connected_regions_equal_opencvs():
    mask = np.random.default_rng(0).integers(0, 2, (20, 30), np.uint8)
    ones, zeros = (cv2.connectedComponents(each, connectivity=4)[1] for each in (mask, 1 - mask))
    assert same_partition(connected(mask.shape, np.equal(*neighbours(mask))), ones - zeros)
