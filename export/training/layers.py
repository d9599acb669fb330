"""The convolutional layer that both networks are built of, and a network's way to ONNX."""

from __future__ import annotations

import io
import warnings

import torch
from torch import nn

from . import OPSET

Pair = int | tuple[int, int]


def layer(
    inputs: int, outputs: int, kernel: Pair, stride: Pair = 1, padding: Pair = 0, dilation: Pair = 1
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def to_onnx(network: nn.Module, example: torch.Tensor, free_axes: tuple[int, int]) -> bytes:
    """`free_axes` are the axis of the input, and that of the output, whose length may vary."""
    file = io.BytesIO()
    axes = {"input": {free_axes[0]: "inputs"}, "output": {free_axes[1]: "outputs"}}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # The newer exporter cannot write an opset that old runtimes load.
        torch.onnx.export(
            network.eval(), (example,), file, input_names=["input"], output_names=["output"],  # type: ignore[arg-type]
            dynamic_axes=axes, opset_version=OPSET, dynamo=False,
        )  # fmt: skip
    return file.getvalue()
