import numpy as np
import pytest

pytest.importorskip("torch")

import onnx
import torch

from edge_reader.finding.verify.strips import ROWS
from edge_reader.network import Network
from edge_reader_export.finder.verifier_net import Verifier
from edge_reader_export.training import eight_bit
from edge_reader_export.training.layers import to_onnx


@pytest.mark.parametrize(("darkest", "is_dropped"), [(0, True), (100, False)])
def test_bytes_skip_the_floats_only_where_nothing_changes(monkeypatch, darkest, is_dropped):
    torch.manual_seed(0)
    pixels = np.random.default_rng(0).integers(darkest, 256, (ROWS, 64, 2), np.uint8)
    exact = onnx.load_from_string(to_onnx(Verifier(2), torch.from_numpy(pixels[None]), (2, 3)))
    short = eight_bit.quantise(exact, [pixels], "verdict")
    monkeypatch.setattr(eight_bit, "without_round_trip", lambda model: model)
    long = eight_bit.quantise(exact, [pixels], "verdict")
    assert all(node.op_type != "Cast" for node in onnx.load_from_string(short).graph.node) == is_dropped
    np.testing.assert_array_equal(Network(short)(pixels[None]), Network(long)(pixels[None]))
