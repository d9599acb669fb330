"""Gives a convolutional network 8-bit weights, and takes it back from them for further training."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnxruntime import quantization
from torch import nn

FILTER_LENGTH = 2.0
"""The norm that each restored filter is given. Behind a batch norm, it sets only how fast that learns."""


class _Inputs(quantization.CalibrationDataReader):
    def __init__(self, inputs: Iterable[np.ndarray]) -> None:
        self._inputs = ({"input": each[None]} for each in inputs)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def quantise(
    exact: onnx.ModelProto, inputs: Iterable[np.ndarray], last_layer: str, forgetting: float = 0.01
) -> bytes:
    """`last_layer` stays exact. The range of each other layer is a running mean over `inputs`."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "exact.onnx"), Path(folder, "eight-bit.onnx")
        onnx.save(exact, source)
        quantization.quant_pre_process(source, source, skip_symbolic_shape=True)
        quantization.quantize_static(
            source,
            target,
            _Inputs(inputs),
            quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Add"],
            per_channel=True,
            reduce_range=True,  # Without it, sums overflow on x86 processors that lack VNNI.
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=[node.name for node in exact.graph.node if last_layer in node.name],
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": forgetting},
        )
        return without_round_trip(onnx.load(target)).SerializeToString()


def without_round_trip(model: onnx.ModelProto) -> onnx.ModelProto:
    """Drop the first Cast, Sub and QuantizeLinear, if together they give back the bytes that went in."""
    graph = model.graph
    held = constants_of(graph)
    makers = {node.output[0]: node for node in graph.node}
    rounding = next(node for node in graph.node if node.op_type == "QuantizeLinear")
    centring = makers.get(rounding.input[0])
    if centring and centring.op_type == "Sub" and (cast := makers[centring.input[0]]).op_type == "Cast":
        scale, zero = (held[name] for name in rounding.input[1:])
        if scale == 1 and zero == held[centring.input[1]]:
            for node in graph.node:
                node.input[:] = [cast.input[0] if name == rounding.output[0] else name for name in node.input]
            for node in (cast, centring, rounding):
                graph.node.remove(node)
            graph.initializer.remove(
                next(each for each in graph.initializer if each.name == centring.input[1])
            )
    return model


def constants_of(graph: onnx.GraphProto) -> dict[str, torch.Tensor]:
    return {
        each.name: torch.tensor(numpy_helper.to_array(each).astype(np.float32)) for each in graph.initializer
    }


def convolutions_of(graph: onnx.GraphProto) -> Iterator[tuple[str, torch.Tensor, torch.Tensor]]:
    """The name of each convolution's module, and its weight and bias as plain numbers."""
    held = constants_of(graph)
    for node in graph.node:
        if node.op_type == "QLinearConv":
            scale, weight, scales, bias = (held[node.input[k]] for k in (1, 3, 4, 8))
            weight, bias = weight * scales.view(-1, 1, 1, 1), bias * scale * scales
        elif node.op_type == "Conv":
            weight, bias = (held[name] for name in node.input[1:])
        else:
            continue
        # The node /columns/stem.0/stem.0.0/Conv_quant comes from the module stem.0.0.
        yield node.name.split("/")[-2], weight, bias


@torch.no_grad()
def restore(
    stored: onnx.ModelProto,
    network: nn.Module,
    example: np.ndarray,
    adapt: Callable[[str, torch.Tensor], torch.Tensor] = lambda _, weight: weight,
) -> None:
    """Load the weights, and undo the folding of each batch norm with its statistics on `example`.

    `adapt` takes a module's name and its stored weight, and gives that in the shape that `network` needs.
    """
    modules, biases = dict(network.named_modules()), {}
    for name, weight, bias in convolutions_of(stored.graph):
        convolution = modules[name]
        convolution.weight.copy_(adapt(name, weight))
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
    network.eval()(torch.from_numpy(example))
    for hook in hooks:
        hook.remove()
