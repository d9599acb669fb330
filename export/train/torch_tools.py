"""What the three networks share: their way to ONNX, and the small one that rates a row of numbers."""

from __future__ import annotations

import io
import warnings
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from tqdm import trange

from .trees import OPSETS

BATCH, LEAST_STEPS, PEAK_RATE = 512, 200, 5e-3
LEAST_DEVIATION = 1e-2  # of an input, so that a constant one is not amplified
MOST_DEVIATIONS = 5


class Perceptron(NamedTuple):
    """The size of a small network, and how it is trained."""

    name: str
    width: int
    epochs: int
    weight_decay: float


def to_onnx(network: nn.Module, example: torch.Tensor, free_axes: tuple[int, int]) -> bytes:
    file = io.BytesIO()
    axes = {"input": {free_axes[0]: "inputs"}, "output": {free_axes[1]: "outputs"}}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # The newer exporter cannot write an opset that old runtimes load.
        torch.onnx.export(
            network.eval(), (example,), file, input_names=["input"], output_names=["output"],  # type: ignore[arg-type]
            dynamic_axes=axes, opset_version=OPSETS[""], dynamo=False,
        )  # fmt: skip
    return file.getvalue()


class Standardise(nn.Module):
    def __init__(self, rows: torch.Tensor) -> None:
        super().__init__()
        self.mean, self.gain = rows.mean(0), 1 / (rows.std(0, correction=0) + LEAST_DEVIATION)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return ((rows - self.mean) * self.gain).clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS)


def train_perceptron(
    plan: Perceptron,
    rows: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    seed: int,
) -> bytes:
    """A perceptron with two hidden layers, from a row to a number between 0 and 1."""
    name, width, epochs, decay = plan
    torch.manual_seed(seed)
    inputs, wanted, odds = (
        torch.as_tensor(values, dtype=torch.float32) for values in (rows, targets, weights)
    )
    layers = [nn.Linear(rows.shape[1], width), nn.ReLU(), nn.Linear(width, width // 2), nn.ReLU()]
    network = nn.Sequential(Standardise(inputs), *layers, nn.Linear(width // 2, 1))
    steps = max(epochs * len(rows) // BATCH, LEAST_STEPS)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_RATE, total_steps=steps)
    cumulative = odds.double().cumsum(0)
    for _ in trange(steps, desc=name, disable=None):
        batch = torch.searchsorted(cumulative, torch.rand(BATCH, dtype=torch.float64) * cumulative[-1])
        loss = nn.functional.binary_cross_entropy_with_logits(network(inputs[batch])[:, 0], wanted[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return to_onnx(nn.Sequential(network, nn.Sigmoid()), inputs[:1], (0, 0))
