"""From the trained network to ONNX with 8-bit weights, and back again for further training."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import nn

from edge_reader.reading.recogniser import CLASSES, COLUMNS, PRESENT
from edge_reader.reading.strips import HEIGHT

from ..train.eight_bit import constants_of, quantise, restore
from ..train.torch_tools import to_onnx
from ..train.trees import OPSETS
from .network import VECTOR, Columns, Recogniser

LARGEST_WEIGHT = 63
"""Seven bits, since sums of larger products overflow on x86 processors that lack VNNI."""


class Joined(nn.Module):
    """One output, as the runtime wants it: each column's figures and then its vector."""

    def __init__(self, columns: Columns) -> None:
        super().__init__()
        self.columns = columns

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        vectors, figures = self.columns(strips)
        return torch.cat([figures, vectors], 1)


@torch.no_grad()
def write_networks(model: Recogniser, rows: np.ndarray, folder: Path) -> None:
    """`rows` are those of a few batches. They show the range of the numbers in each layer."""
    model.eval()
    exact = onnx.load_from_string(
        to_onnx(Joined(model.columns), torch.from_numpy(rows[:1, :, :64].copy()), (2, 0))
    )
    vectors, figures = model.columns(torch.from_numpy(rows))
    exact.graph.output[0].type.tensor_type.shape.dim[1].dim_value = figures.shape[1] + VECTOR
    pieces = rows.reshape(len(rows), HEIGHT, 8, -1).swapaxes(1, 2).reshape(8 * len(rows), HEIGHT, -1)
    (folder / COLUMNS).write_bytes(quantise(exact, pieces, "figures", forgetting=0.05))
    reach = float(vectors[figures[:, PRESENT] >= figures[:, PRESENT].quantile(0.8)].abs().max())
    onnx.save(_table_graph(model.table().numpy(), model.table.bias.numpy(), reach), folder / CLASSES)


def _table_graph(table: np.ndarray, bias: np.ndarray, reach: float) -> onnx.ModelProto:
    """The vectors' scale is fixed, so that a line's scores do not depend on the others in its batch."""
    table = table - table.mean(axis=0)  # A softmax is blind to what all rows share.
    row_scales = np.abs(table).max(axis=1) / LARGEST_WEIGHT + 1e-9
    constants = {
        "scale": np.float32(reach / 127),
        "zero": np.uint8(128),
        "table": np.rint(table / row_scales[:, None]).astype(np.int8).T,
        "gains": (row_scales * reach / 127).astype(np.float32),
        "bias": bias,
    }
    nodes = [
        helper.make_node("QuantizeLinear", ["input", "scale", "zero"], ["bytes"]),
        helper.make_node("MatMulInteger", ["bytes", "table", "zero"], ["sums"]),
        helper.make_node("Cast", ["sums"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("Mul", ["floats", "gains"], ["scaled"]),
        helper.make_node("Add", ["scaled", "bias"], ["output"]),
    ]
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["columns", width])]
        for name, width in (("input", VECTOR), ("output", len(table)))
    ]
    initialisers = [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()]
    graph = helper.make_graph(nodes, "classes", ends[0], ends[1], initialisers)
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", OPSETS[""])])


def read_table(folder: Path) -> tuple[torch.Tensor, torch.Tensor]:
    """Each character's row and its bias."""
    held = constants_of(onnx.load(folder / CLASSES).graph)
    return (held["table"] * held["gains"] / held["scale"]).T, held["bias"]


def read_columns(folder: Path, columns: Columns, rows: np.ndarray) -> None:
    restore(onnx.load(folder / COLUMNS), columns, rows)
