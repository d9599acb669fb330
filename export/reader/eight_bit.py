"""From the trained network to ONNX with 8-bit weights, and back again for further training."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization
from torch import nn

from edge_reader.reading.recogniser import CLASSES, COLUMNS, PRESENT
from edge_reader.reading.strips import HEIGHT

from ..train.torch_tools import to_onnx
from ..train.trees import OPSETS
from .network import VECTOR, Columns, Recogniser

LARGEST_WEIGHT = 63
"""Seven bits, since sums of larger products overflow on x86 processors that lack VNNI."""
FILTER_LENGTH = 2.0
"""That of a filter when training goes on. Behind a batch norm, it sets only how fast the filter turns."""


class Joined(nn.Module):
    """One output, as the runtime wants it: each column's figures and then its vector."""

    def __init__(self, columns: Columns) -> None:
        super().__init__()
        self.columns = columns

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        vectors, figures = self.columns(strips)
        return torch.cat([figures, vectors], 1)


class Rows(quantization.CalibrationDataReader):
    def __init__(self, rows: Sequence[np.ndarray]) -> None:
        self._inputs = ({"input": row[None]} for row in rows)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


@torch.no_grad()
def write_networks(model: Recogniser, rows: np.ndarray, folder: Path) -> None:
    """`rows` are those of a few batches. They show the range of the numbers in each layer."""
    model.eval()
    exact = onnx.load_from_string(
        to_onnx(Joined(model.columns), torch.from_numpy(rows[:1, :, :64].copy()), (2, 0))
    )
    vectors, figures = model.columns(torch.from_numpy(rows))
    exact.graph.output[0].type.tensor_type.shape.dim[1].dim_value = figures.shape[1] + VECTOR
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "exact.onnx")
        onnx.save(exact, source)
        quantization.quant_pre_process(source, source, skip_symbolic_shape=True)
        quantization.quantize_static(
            source,
            folder / COLUMNS,
            Rows(
                list(rows.reshape(len(rows), HEIGHT, 8, -1).swapaxes(1, 2).reshape(8 * len(rows), HEIGHT, -1))
            ),
            quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Add"],
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=[node.name for node in exact.graph.node if "figures" in node.name],
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
        )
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


def _constants(graph: onnx.GraphProto) -> dict[str, torch.Tensor]:
    return {
        each.name: torch.tensor(numpy_helper.to_array(each).astype(np.float32)) for each in graph.initializer
    }


def read_table(folder: Path) -> tuple[torch.Tensor, torch.Tensor]:
    """Each character's row and its bias."""
    held = _constants(onnx.load(folder / CLASSES).graph)
    return (held["table"] * held["gains"] / held["scale"]).T, held["bias"]


@torch.no_grad()
def read_columns(folder: Path, columns: Columns, rows: np.ndarray) -> None:
    """Load the weights, and undo the folding of each batch norm with its statistics on `rows`."""
    graph = onnx.load(folder / COLUMNS).graph
    held, modules = _constants(graph), dict(columns.named_modules())
    biases = {}
    for node in graph.node:
        if node.op_type == "QLinearConv":
            _, scale, _, weight, scales, *_, bias = map(held.get, node.input)
            assert weight is not None and scales is not None and scale is not None and bias is not None
            weight, bias = weight * scales.view(-1, 1, 1, 1), bias * scale * scales
        elif node.op_type == "Conv":
            weight, bias = (held[name] for name in node.input[1:])
        else:
            continue
        # The node /columns/stem/stem.0/stem.0.0/Conv_quant comes from the module stem.0.0.
        name = node.name.split("/")[-2]
        convolution = modules[name]
        convolution.weight.copy_(weight)
        if convolution.bias is None:
            biases[modules[f"{name[:-1]}1"]] = convolution, bias
        else:
            convolution.bias.copy_(bias)

    def unfold(norm: nn.Module, inputs: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
        assert (
            isinstance(norm, nn.BatchNorm2d)
            and norm.running_mean is not None
            and norm.running_var is not None
        )
        convolution, bias = biases[norm]
        gains = FILTER_LENGTH / (convolution.weight.flatten(1).norm(dim=1) + 1e-9)
        convolution.weight *= gains.view(-1, 1, 1, 1)
        maps = inputs[0] * gains.view(-1, 1, 1)
        norm.running_var[:], norm.running_mean[:] = torch.var_mean(maps, (0, 2, 3))
        norm.weight[:] = (norm.running_var + norm.eps).sqrt() / gains
        norm.bias[:] = norm.running_mean / gains + bias
        return (maps,)

    hooks = [norm.register_forward_pre_hook(unfold) for norm in biases]
    columns.eval()(torch.from_numpy(rows))
    for hook in hooks:
        hook.remove()
