"""The small network that rates a row of numbers, as the ranker and the scorer do."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import nn
from tqdm import trange

from edge_reader.errors import LabelError

from ..training.eight_bit import constants_of
from ..training.layers import to_onnx

BATCH, LEAST_STEPS, PEAK_RATE = 512, 200, 5e-3
TUNING_RATE = 2e-4
LEAST_DEVIATION = 1e-2  # of an input, so that a constant one is not amplified
MOST_DEVIATIONS = 5


class Perceptron(NamedTuple):
    """The size of a small network, and how it is trained."""

    name: str
    width: int
    epochs: int
    weight_decay: float


class Standardise(nn.Module):
    def __init__(self, mean: torch.Tensor, gain: torch.Tensor) -> None:
        super().__init__()
        self.mean, self.gain = mean, gain

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return ((rows - self.mean) * self.gain).clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS)


def _perceptron(mean: torch.Tensor, gain: torch.Tensor, width: int) -> nn.Sequential:
    layers = [nn.Linear(len(mean), width), nn.ReLU(), nn.Linear(width, width // 2), nn.ReLU()]
    return nn.Sequential(Standardise(mean, gain), *layers, nn.Linear(width // 2, 1))


def restore_perceptron(
    stored: bytes, further: int, last: int = 0, scaled: int = 0, inputs: int = 0
) -> nn.Sequential:
    """A stored perceptron with `further` inputs before its `last` ones. At first it ignores them.

    The `scaled` inputs before those are shares that now have to make room for the further ones. One that was
    stored with fewer than `inputs` gets the missing ones at its end first.
    """
    graph = onnx.load_from_string(stored).graph
    held = constants_of(graph) | {
        node.output[0]: torch.tensor(numpy_helper.to_array(node.attribute[0].t))
        for node in graph.node
        if node.op_type == "Constant"
    }
    mean, gain, first, *rest = (
        held[name] for node in graph.node if node.op_type in ("Sub", "Mul", "Gemm") for name in node.input[1:]
    )
    missing = max(inputs - len(mean), 0)
    at = len(mean) + missing - last
    if scaled:
        mean[at - scaled : at] *= scaled / (scaled + further)
        gain[at - scaled : at] /= scaled / (scaled + further)

    def widened(values: torch.Tensor, fill: float) -> torch.Tensor:
        values = nn.functional.pad(values, (0, missing), value=fill)
        return torch.cat(
            [values[..., :at], torch.full((*values.shape[:-1], further), fill), values[..., at:]], -1
        )

    network = _perceptron(widened(mean, 0.0), widened(gain, 1.0), len(first))
    network.load_state_dict(dict(zip(network.state_dict(), [widened(first, 0.0), *rest], strict=True)))
    return network


def train_perceptron(
    plan: Perceptron,
    rows: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    seed: int,
    start: nn.Sequential | None = None,
    back: float = 0,
) -> bytes:
    """A perceptron with two hidden layers, from a row to a number between 0 and 1.

    With `start`, that one is trained further, and gently, and then goes the share `back` of the way back.
    """
    name, width, epochs, decay = plan
    if not len(rows):
        raise LabelError(f"the pictures gave the {name} no line to learn from; add pictures, or steps")
    torch.manual_seed(seed)
    inputs, wanted, odds = (
        torch.as_tensor(values, dtype=torch.float32) for values in (rows, targets, weights)
    )
    if start is None:
        network = _perceptron(inputs.mean(0), 1 / (inputs.std(0, correction=0) + LEAST_DEVIATION), width)
    else:
        network, decay = start, 0
    first = [each.detach().clone() for each in network.parameters()]
    steps = max(epochs * len(rows) // BATCH, LEAST_STEPS)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, PEAK_RATE if start is None else TUNING_RATE, total_steps=steps
    )
    cumulative = odds.double().cumsum(0)
    for _ in trange(steps, desc=name, disable=None):
        batch = torch.searchsorted(cumulative, torch.rand(BATCH, dtype=torch.float64) * cumulative[-1])
        loss = nn.functional.binary_cross_entropy_with_logits(network(inputs[batch])[:, 0], wanted[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    if start is not None:
        for last, initial in zip(network.parameters(), first, strict=True):
            last.detach().lerp_(initial, back)
    return to_onnx(nn.Sequential(network, nn.Sigmoid()), inputs[:1], (0, 0))
