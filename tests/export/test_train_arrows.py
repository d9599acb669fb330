from random import Random

import numpy as np
import pytest

pytest.importorskip("torch")

from edge_reader.layout.arrows import DIRECTIONS
from edge_reader.network import Network
from edge_reader_export.arrows.examples import NO_ARROW, drawn_examples
from edge_reader_export.arrows.training import MIRRORED
from edge_reader_export.cli import main


def test_a_mirror_swaps_left_and_right_alone():
    for own, other in zip(DIRECTIONS, MIRRORED, strict=False):
        assert DIRECTIONS[other] == own.replace("left", "#").replace("right", "left").replace("#", "right")
    assert MIRRORED[NO_ARROW] == NO_ARROW


@pytest.mark.usefixtures("scripts")
def test_the_command_writes_a_network_that_takes_the_products_patches(tmp_path):
    assert (
        main(["train-arrows", "--sheets", "2", "--steps", "3", "--out", str(tmp_path / "arrows.onnx")]) == 0
    )
    examples = drawn_examples(Random(0))
    chances = Network.load(tmp_path / "arrows.onnx")(examples.patches)
    assert chances.shape == (len(examples.classes), NO_ARROW + 1)
    assert np.allclose(chances.sum(1), 1, atol=1e-4)
