from dataclasses import replace

import numpy as np
import pytest

from edge_reader.finding.bands import make_bands, quads_of
from edge_reader.finding.budget import Meter
from edge_reader.finding.classify.cascade import pass_gate
from edge_reader.finding.classify.trees import Trees
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.model import BUNDLED
from edge_reader.network import Network


@pytest.mark.parametrize(("ample", "passed"), [(6, [1, 2, 3, 4, 5]), (4, [2, 3, 4, 5]), (1, [3, 4, 5])])
def test_the_gate_rises_in_a_crowd_but_never_above_likely_blobs(blobs_in, ample, passed):
    blobs = blobs_in(quads_of(make_bands([[x, 200, 0, 20, 29, 0] for x in range(100, 340, 40)])))
    promise = np.float32([[0.01], [0.1], [0.2], [0.3], [0.6], [0.9]])
    effort = replace(EFFORTS["balanced"], least_gate=0.05, ample_blobs=ample)
    kept = pass_gate(blobs, None, lambda _: promise, ["geometry"], effort, Meter())
    assert kept.centres.tolist() == blobs.centres[passed].tolist()


@pytest.mark.parametrize("name", ["gate.onnx", "classifier.onnx"])
def test_the_bundled_trees_run_in_the_kernel_and_agree_with_their_graph(name):
    trees, graph = (runner.load(BUNDLED / "default" / name) for runner in (Trees, Network))
    rows = np.random.default_rng(0).random((50, trees.takes[1]), np.float32)
    assert trees._forest is not None
    np.testing.assert_allclose(trees(rows), graph(rows), atol=1e-5)
