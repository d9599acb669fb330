"""Trains the verifier on the pipeline's own proposals, and stores it with 8-bit weights."""

from __future__ import annotations

import logging
import tempfile
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch.nn import functional
from tqdm import tqdm

from edge_reader.finding.verify import strips

from .examples import Examples
from .recipe import Recipe
from .torch_tools import to_onnx
from .truth import UNKNOWN
from .verifier_net import Muon, Verifier

log = logging.getLogger(__name__)

LOSS_WEIGHTS = {"text": 1.0, "edges": 1.5, "pose": 0.15, "script": 0.25}
# The weight of errors along a line: in its middle, then in its height.
ALONG_EXACT, ALONG_RECTANGLE = torch.tensor([[2.0], [4.0]]), torch.tensor([[0.7], [0.1]])
EDGE_TOLERANCE = 0.01  # heights, under which an edge's error counts by its square
LABEL_SMOOTHING = 0.02
MUON_RATE, MUON_DECAY, ADAM_RATE = 0.012, 0.04, 3e-3
WARM_UP = 0.02  # of the steps
AVERAGED_STEPS, LOG_EVERY = 200, 500
CALIBRATION_BATCHES = 12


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


def fit_verifier(network: Verifier, examples: Examples, steps: int) -> None:
    # Where the processor has no instructions for it, bfloat16 is slower than float32.
    capabilities = torch.cpu.get_capabilities()
    dtype = (
        torch.bfloat16 if capabilities.get("avx512_bf16") or capabilities.get("amx_bf16") else torch.float32
    )
    network.train().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    inner = [p for p in network.parameters() if p.ndim == 4 and p is not network.verdict.weight]
    rest = [p for p in network.parameters() if all(p is not q for q in inner)]
    optimisers = [
        Muon(inner, MUON_RATE, MUON_DECAY, dtype),
        torch.optim.AdamW(rest, ADAM_RATE, weight_decay=0, fused=True),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min((step + 1) / (WARM_UP * steps), 1 - step / steps)
        )
        for optimiser in optimisers
    ]
    recent = dict.fromkeys(LOSS_WEIGHTS, 0.0)
    bar = tqdm(islice(examples, steps), "verifier", steps, disable=None)
    for step, (pixels, targets, batch) in enumerate(bar, 1):
        with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
            verdict = network(torch.from_numpy(pixels)[None])[0, :, 0]
        parts = losses(
            verdict, {name: torch.from_numpy(targets[name].copy()) for name in targets.dtype.names or ()}
        )
        network.zero_grad()
        torch.stack([LOSS_WEIGHTS[name] * part for name, part in parts.items()]).sum().backward()
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        examples.review(batch, targets, verdict[strips.TEXT].detach().sigmoid().numpy())
        recent = {
            name: value + (parts[name].item() - value) / min(step, AVERAGED_STEPS)
            for name, value in recent.items()
        }
        bar.set_postfix(recent, refresh=False)
        if step % LOG_EVERY == 0:
            log.info(
                "verifier, step %d of %d: %s", step, steps, {name: round(v, 4) for name, v in recent.items()}
            )


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, examples: Examples) -> None:
        self._inputs = ({"input": pixels[None]} for pixels, _, _ in islice(examples, CALIBRATION_BATCHES))

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def export_verifier(network: Verifier, examples: Examples) -> bytes:
    network.to(memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    exact = to_onnx(network, torch.zeros((1, strips.ROWS, 64, 2), dtype=torch.uint8), (2, 3))
    model = onnx.load_from_string(exact)
    kept_exact = [node.name for node in model.graph.node if "verdict" in node.name]
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "exact.onnx"), Path(folder, "eight-bit.onnx")
        source.write_bytes(exact)
        quantization.quant_pre_process(source, source, skip_symbolic_shape=True)
        quantization.quantize_static(
            source,
            target,
            Calibration(examples),
            quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Add"],
            per_channel=True,
            reduce_range=True,  # Without it, sums overflow on x86 processors that lack VNNI.
            activation_type=quantization.QuantType.QUInt8,
            nodes_to_exclude=kept_exact,
            extra_options={"CalibMovingAverage": True},
        )
        return target.read_bytes()


def train_verifier(examples: Examples, recipe: Recipe) -> bytes:
    torch.manual_seed(recipe.seed)
    network = Verifier(len(recipe.scripts))
    torch.set_num_threads(recipe.jobs)
    fit_verifier(network, examples, recipe.steps)
    torch.set_num_threads(1)
    return export_verifier(network, examples)
