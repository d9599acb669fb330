"""From the trained network to ONNX with 8-bit weights, and back again for further training."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn
from torch.nn import functional

from edge_reader.reading.recogniser import CLASS_BLOCK, CLASSES, COLUMNS, LEAST_PRESENT, MANIFEST, PRESENT

from ..training import OPSET
from ..training.eight_bit import constants_of, convolutions_of, quantise, restore
from ..training.layers import to_onnx
from .network import CHANNELS, Columns, Recogniser, Size, glyph_pictures

LARGEST_WEIGHT = 63
"""Seven bits, since sums of larger products overflow on x86 processors that lack VNNI."""
HEADROOM, FOOTROOM = 3, 9
"""Nats that a byte holds above and below the best scores of nearly all columns. An unclear character
has a low best score, and its rivals lie lower still."""
MOST_VECTORS = 4000
LARGEST_STEP = 1.0
"""Nats. The runtime takes no more, and a run that has diverged must still load, to be compared."""


class Joined(nn.Module):
    """One output, as the runtime wants it: each column's figures and then its vector."""

    def __init__(self, columns: Columns) -> None:
        super().__init__()
        self.columns = columns

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        vectors, figures = self.columns(strips)
        return torch.cat([figures, vectors], 1)


@torch.no_grad()
def write_networks(model: Recogniser, rows: np.ndarray, folder: Path) -> float:
    """Gives the nats in one step of a score. `rows` of a batch show the range of each layer's numbers."""
    model.eval()
    exact = onnx.load_from_string(
        to_onnx(Joined(model.columns), torch.from_numpy(rows[:1, :, :64].copy()), (2, 0))
    )
    vectors, figures = model.columns(torch.from_numpy(rows))
    exact.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "strips"
    exact.graph.output[0].type.tensor_type.shape.dim[1].dim_value = figures.shape[1] + vectors.shape[1]
    pieces = np.concatenate(np.split(rows, 8, axis=2))
    (folder / COLUMNS).write_bytes(quantise(exact, pieces, "figures", forgetting=0.05))
    present = figures[:, PRESENT]
    likely = vectors[present >= min(LEAST_PRESENT, float(present.max()))].numpy()
    table, bias = model.table().numpy(), model.table.bias.numpy()
    table = table - table.mean(axis=0)  # A softmax is blind to what all rows share.
    low, high = np.quantile((likely[:MOST_VECTORS] @ table.T + bias).max(axis=1), (0.002, 0.999))
    step = min(round(float(high - low + HEADROOM + FOOTROOM) / 255, 4), LARGEST_STEP)
    onnx.save(_table_graph(table, bias - (low - FOOTROOM), likely, step), folder / CLASSES)
    return step


def _table_graph(table: np.ndarray, bias: np.ndarray, vectors: np.ndarray, step: float) -> onnx.ModelProto:
    """`vectors` show the range of the input.

    Both scales are fixed, so that a line's scores do not depend on the others in its batch.
    """
    scale, gains = np.abs(vectors).max() / 127, np.abs(table).max(axis=1) / LARGEST_WEIGHT + 1e-6
    # The further classes always score 0.
    spare = -len(table) % CLASS_BLOCK
    table, gains, bias = (
        np.pad(table, ((0, spare), (0, 0))),
        np.pad(gains, (0, spare), "edge"),
        np.pad(bias, (0, spare)),
    )
    constants = {
        "scale": np.float32(scale),
        "zero": np.uint8(128),
        "table": np.rint(table / gains[:, None]).astype(np.int8)[..., None, None],
        "gains": gains.astype(np.float32),
        "table_zero": np.int8(0),
        "score_nats": np.float32(step),
        "score_zero": np.uint8(0),
        "bias": np.rint(bias / (scale * gains)).astype(np.int32),
    }
    # A convolution is the one 8-bit product that has a bias. The runtime drops the transposes around it.
    shapes = {"as_picture": np.array([1, -1, 1, table.shape[1]])}
    nodes = [
        helper.make_node("QuantizeLinear", ["input", "scale", "zero"], ["bytes"]),
        helper.make_node("Reshape", ["bytes", "as_picture"], ["picture"]),
        helper.make_node("Transpose", ["picture"], ["planes"], perm=[0, 3, 1, 2]),
        helper.make_node("QLinearConv", ["planes", *constants], ["score_planes"]),
        helper.make_node("Transpose", ["score_planes"], ["output"], perm=[0, 2, 3, 1]),
    ]
    ends = [
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, ["columns", table.shape[1]])],
        [helper.make_tensor_value_info("output", TensorProto.UINT8, [1, "columns", 1, len(table)])],
    ]
    initialisers = [
        numpy_helper.from_array(np.asarray(value), name) for name, value in (constants | shapes).items()
    ]
    graph = helper.make_graph(nodes, "classes", ends[0], ends[1], initialisers)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", OPSET)])


@torch.no_grad()
def read_networks(folder: Path, alphabet: str, rows: np.ndarray) -> Recogniser:
    """A stored recogniser, of any size, whose alphabet is the start of `alphabet`.

    A further character starts as a blend of the known ones that look like it.
    """
    columns, held = onnx.load(folder / COLUMNS), constants_of(onnx.load(folder / CLASSES).graph)
    filters = {name: weight for name, weight, _ in convolutions_of(columns.graph)}
    strokes, parts = (sum(name.startswith(stage) for name in filters) for stage in ("strokes", "parts"))
    model = Recogniser(alphabet, Size(strokes, parts, *filters["vectors"].shape[1::-1]))

    def widened(name: str, weight: torch.Tensor) -> torch.Tensor:
        """A network that took fewer channels ignores the further ones at first."""
        if name != "stem.0.0":
            return weight
        by_channel = weight.unflatten(1, (4, -1))
        return functional.pad(by_channel, (0, 0, 0, 0, 0, CHANNELS - by_channel.shape[2])).flatten(1, 2)

    restore(columns, model.columns, rows, widened)
    known = len(json.loads((folder / MANIFEST).read_bytes())["alphabet"])
    table = (held["table"].permute(0, 2, 3, 1).flatten(1) * held["gains"][:, None])[:known]
    bias = (held["bias"] * held["gains"] * held["scale"])[:known]
    if len(alphabet) > known:
        shapes = torch.from_numpy(glyph_pictures(alphabet))
        alike = (shapes[known:] @ shapes[:known].T).topk(4).indices
        table, bias = (torch.cat([each, each[alike].mean(1)]) for each in (table, bias))
    model.table.own[:], model.table.bias[:] = table, bias - bias.mean()
    return model
