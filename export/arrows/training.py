"""The network that judges a patch, and its training."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from random import Random

import torch
from torch import nn
from tqdm import tqdm, trange

from edge_reader.layout.arrows import DIRECTIONS

from ..labels import read_folder
from ..training.layers import layer, to_onnx
from ..training.optimiser import Optimiser, Rates
from .examples import NO_ARROW, Examples, drawn_examples, photo_examples

BATCH = 256
RATES = Rates(muon=0.015, muon_decay=0.03, adam=3e-3)
WARM_UP = 0.03  # of the steps
GAIN_SCATTER, LEVEL_SCATTER = 0.12, 8  # of a patch's contrast, and in grey levels
MIRRORED = [*((len(DIRECTIONS) // 2 - kind) % len(DIRECTIONS) for kind in range(len(DIRECTIONS))), NO_ARROW]
"""What each class becomes when left and right change places."""


class ArrowNetwork(nn.Module):
    """(n, 1, 24, 24) grey levels to (n, classes) logits."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            layer(1, 16, 4, 2), layer(16, 32, 3, 2), layer(32, 64, 5), layer(64, 48, 1)
        )
        self.verdict = nn.Conv2d(48, NO_ARROW + 1, 1)

    def forward(self, patches: torch.Tensor) -> torch.Tensor:
        return self.verdict(self.shapes(patches.float() - 128)).flatten(1)


def gather_examples(folders: Sequence[Path], sheets: int, seed: int) -> Examples:
    rng, samples = Random(seed), [sample for folder in folders for sample in read_folder(folder)]
    parts = [photo_examples(rng, sample) for sample in tqdm(samples, desc="photos", disable=None)]
    return Examples.join(parts + [drawn_examples(rng) for _ in trange(sheets, desc="sheets", disable=None)])


def train(examples: Examples, steps: int, seed: int) -> bytes:
    """An ONNX file, from patches to the probability of each class."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    patches, classes = map(torch.from_numpy, examples)
    network, mirrored = ArrowNetwork(), torch.tensor(MIRRORED)
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network, network.verdict, RATES)
    for step in trange(1, steps + 1, desc="arrows", disable=None):
        rows = torch.randint(len(patches), (BATCH,))
        batch, wanted = patches[rows].float(), classes[rows]
        batch[::2], wanted[::2] = batch[::2].flip(3), mirrored[wanted[::2]]
        gains, levels = torch.randn(2, BATCH, 1, 1, 1)
        batch += GAIN_SCATTER * gains * (batch - 128) + LEVEL_SCATTER * levels
        loss = nn.functional.cross_entropy(network(batch), wanted)
        optimiser.descend(
            {"class": loss}, {"class": 1}, min(step / (WARM_UP * steps), 1 - (step - 1) / steps)
        )
    return to_onnx(nn.Sequential(network, nn.Softmax(1)), patches[:1], (0, 0))
