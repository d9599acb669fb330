"""Trains the verifier on the pipeline's own proposals, and stores it with 8-bit weights."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from copy import deepcopy
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from torch.nn import functional
from tqdm import trange

from edge_reader.finding.verify import strips

from ..training.checkpoint import Checkpoint
from ..training.eight_bit import quantise, restore
from ..training.layers import to_onnx
from ..training.optimiser import Optimiser, Rates, best_device, mixed_precision
from .examples import Examples
from .folder import Base
from .recipe import WAY_BACK, Recipe
from .truth import UNKNOWN
from .verifier_net import Verifier

log = logging.getLogger(__name__)

LOSS_WEIGHTS = {"text": 1.0, "edges": 1.5, "pose": 0.15, "script": 0.4}
# The weight of errors along a line: in its middle, then in its height.
ALONG_EXACT, ALONG_RECTANGLE = torch.tensor([[2.0], [4.0]]), torch.tensor([[0.7], [0.1]])
EDGE_TOLERANCE = 0.01  # heights, under which an edge's error counts by its square
LABEL_SMOOTHING = 0.02
RATES = Rates(muon=0.012, muon_decay=0.04, adam=3e-3)
WARM_UP = 0.02  # of the steps
AVERAGED_STEPS, SAVE_EVERY = 200, 500
TRACED_WIDTH = 64  # pixels; any will do
CALIBRATION_BATCHES = 12


class Regime(NamedTuple):
    """How hard the network is pushed."""

    rate: float
    """It scales the learning rates."""
    loss_weights: Mapping[str, float] = LOSS_WEIGHTS
    back: float = 0
    """The share of the way back to its start that the network goes at the end, to recall what it forgot."""


FROM_NOTHING, TUNING, LONG_TUNING = Regime(1), Regime(0.1), Regime(0.3, back=WAY_BACK)
ADDING_SCRIPTS = Regime(0.3, LOSS_WEIGHTS | {"script": 1.0})
"""A further script needs features that the network lacks, and gentle tuning hardly grows any."""


def edge_losses(verdict: torch.Tensor, targets: Mapping[str, torch.Tensor]) -> torch.Tensor:
    """Each line's mean error counts apart from how the error changes along it.

    Labels differ in how loose they are by more than a line narrows, which would otherwise hide the narrowing.
    """
    text = targets["text"]
    top, base = verdict[strips.TOP] - targets["top"], verdict[strips.BASE] - targets["base"]
    errors = torch.stack([top + base, top - base]) / 2
    line = (text == 0).cumsum(0)
    totals = torch.zeros(3, len(text) + 1).index_add(1, line, torch.cat([errors * text, text[None]]))
    means = (totals[:2] / (totals[2] + 1e-6))[:, line]
    whole, along = (
        functional.smooth_l1_loss(part, torch.zeros_like(part), reduction="none", beta=EDGE_TOLERANCE)
        for part in (means, errors - means)
    )
    return (whole + along * torch.where(targets["is_exact"] > 0, ALONG_EXACT, ALONG_RECTANGLE)).sum(0)


def losses(verdict: torch.Tensor, targets: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """`verdict` is (outputs, columns), and `targets` has a row for each field of TARGET."""
    text = targets["text"]

    def choice(logits: torch.Tensor, classes: torch.Tensor) -> torch.Tensor:
        each = functional.cross_entropy(
            logits.T, classes.long(), ignore_index=UNKNOWN, reduction="none", label_smoothing=LABEL_SMOOTHING
        )
        return (each * text).sum() / (text.sum() + 1)

    return {
        "text": functional.binary_cross_entropy_with_logits(verdict[strips.TEXT], text, targets["weight"]),
        "edges": (edge_losses(verdict, targets) * text).sum() / (text.sum() + 1),
        "pose": choice(verdict[strips.FIRST_POSE : strips.FIRST_SCRIPT], targets["pose"]),
        "script": choice(verdict[strips.FIRST_SCRIPT :], targets["script"]),
    }


def fit_verifier(
    network: Verifier, examples: Examples, recipe: Recipe, checkpoint: Checkpoint, regime: Regime
) -> None:
    device = best_device()
    network.train().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network, network.verdict, RATES)
    stateful: dict[str, Any] = {"network": network, "optimiser": optimiser, "examples": examples}
    done, steps = checkpoint.load_state(stateful), recipe.steps
    recent = dict.fromkeys(LOSS_WEIGHTS, 0.0)
    bar = trange(done + 1, steps + 1, desc="verifier", initial=done, total=steps, disable=None)
    for step in bar:
        if (step - 1) % SAVE_EVERY == 0:  # A fresh supply, so that a run that resumes here gets the same.
            batches = examples.batches(recipe.seed, step)
        pixels, targets, batch = next(batches)
        with mixed_precision(device):
            verdict = network(torch.from_numpy(pixels)[None].to(device))[0, :, 0].cpu()
        parts = losses(
            verdict, {name: torch.from_numpy(targets[name].copy()) for name in targets.dtype.names or ()}
        )
        share = min(step / (WARM_UP * steps), 1 - (step - 1) / steps)
        optimiser.descend(parts, regime.loss_weights, regime.rate * share)
        examples.review(batch, targets, verdict[strips.TEXT].detach().sigmoid().numpy())
        recent = {
            name: value + (parts[name].item() - value) / min(step - done, AVERAGED_STEPS)
            for name, value in recent.items()
        }
        bar.set_postfix(recent, refresh=False)
        if step % SAVE_EVERY == 0:
            checkpoint.save_state(stateful, step)
            log.info(
                "verifier, step %d of %d: %s", step, steps, {name: round(v, 4) for name, v in recent.items()}
            )


def export_verifier(network: Verifier, examples: Examples, seed: int) -> bytes:
    network.to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    blank = torch.zeros((1, strips.ROWS, TRACED_WIDTH, 2), dtype=torch.uint8)
    exact = onnx.load_from_string(to_onnx(network, blank, (2, 3)))
    batches = islice(examples.batches(seed), CALIBRATION_BATCHES)
    return quantise(exact, (pixels for pixels, _, _ in batches), "verdict")


@torch.no_grad()
def restore_verifier(stored: bytes, known: int, scripts: int, pixels: np.ndarray) -> Verifier:
    """From one that knows the first `known` of the scripts. Each further one starts as their mean."""
    network = Verifier(known)
    restore(onnx.load_from_string(stored), network, pixels[None])
    for name in ("weight", "bias"):
        rows = getattr(network.verdict, name)
        further = rows[strips.FIRST_SCRIPT :].mean(0).expand(scripts - known, *rows.shape[1:])
        setattr(network.verdict, name, torch.nn.Parameter(torch.cat([rows, further])))
    network.verdict.out_channels = strips.FIRST_SCRIPT + scripts
    return network


def train_verifier(examples: Examples, recipe: Recipe, checkpoint: Checkpoint, base: Base | None) -> bytes:
    torch.manual_seed(recipe.seed)
    if base:
        regime = LONG_TUNING if recipe.is_long else TUNING
        if len(recipe.scripts) > len(base.model.scripts):
            regime = ADDING_SCRIPTS
        pixels, _, _ = next(examples.batches(recipe.seed))
        network = restore_verifier(
            base.networks["verifier"], len(base.model.scripts), len(recipe.scripts), pixels
        )
    else:
        network, regime = Verifier(len(recipe.scripts)), FROM_NOTHING
    torch.set_num_threads(recipe.jobs)
    start = deepcopy(network)
    fit_verifier(network, examples, recipe, checkpoint, regime)
    if regime.back:
        network.cpu().blend(start, regime.back)
    torch.set_num_threads(1)
    return export_verifier(network, examples, recipe.seed)
