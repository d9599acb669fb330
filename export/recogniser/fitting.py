"""The training loop, which can be stopped at any time and taken up again."""

from __future__ import annotations

import logging
import time
from collections import deque
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import torch
from torch.nn import functional
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader
from tqdm import tqdm

from edge_reader.reading.strips import MID_GREY

from ..training.checkpoint import Checkpoint
from ..training.optimiser import Optimiser, Rates, best_device, mixed_precision
from .batches import Batch, Batches
from .losses import WEIGHTS, losses
from .network import Recogniser

log = logging.getLogger(__name__)

RATES = Rates(muon=0.015, muon_decay=0.02, adam=0.004)
TABLE = {"betas": (0.9, 0.999), "weight_decay": 0.01}
"""A rare character comes once in hundreds of steps. With a shorter memory, Adam forgets that gradient and
enlarges the many tiny ones against the character, until its row withers."""
WARM_STEPS = 60
FALLING = 0.65
"""The last share of the steps, over which the rates fall to nothing."""
SAVE_EVERY = 200
"""The state is saved after so many fresh batches."""
AVERAGE_EVERY, AVERAGE_OVER = 4, 160
"""Steps between updates of the weights' running average, and the steps that it remembers."""
KEPT_SHARE = 0.2
"""The share of a GPU's memory that holds batches to be shown again."""
JITTER, JITTER_CELL, GRAIN = 0.6, 8, 4.0
"""A batch that is shown again is bent by so many pixels, in cells of so many, and gets so much noise."""


class Schedule(NamedTuple):
    steps: int
    rate: float
    """It scales the learning rates."""
    repeats: int = 1
    """How often each batch is shown, on average. A GPU learns faster than its host can draw."""
    jobs: int = 1


def fit(model: Recogniser, batches: Batches, schedule: Schedule, checkpoint: Checkpoint) -> Recogniser:
    """Returns the running average of the weights, on the CPU."""
    device, steps = best_device(), schedule.steps
    model.to(device).train()
    table = {"params": list(model.table.parameters()), **TABLE}
    optimiser = Optimiser(model.columns, model.columns.figures, RATES, table)
    keeping = max(1 - AVERAGE_EVERY / min(AVERAGE_OVER, steps / 10), 0)
    average = AveragedModel(model, multi_avg_fn=get_ema_multi_avg_fn(keeping), use_buffers=False)
    stateful = {"model": model, "average": average, "optimiser": optimiser}
    done = checkpoint.load_state(stateful)

    totals, since, started = torch.zeros(len(WEIGHTS), device=device), done, time.monotonic()
    supply = _supply(batches, done, schedule, device)
    for batch in tqdm(supply, "recogniser", steps, initial=done, disable=None):
        with mixed_precision(device):
            terms = losses(model, batch)
        share = min((done + 1) / WARM_STEPS, 1, (steps - done) / (FALLING * steps))
        optimiser.descend(terms, WEIGHTS, schedule.rate * share)
        totals += torch.stack([terms[name].detach() for name in WEIGHTS])
        done += 1
        if done % AVERAGE_EVERY == 0 or done == steps:
            average.update_parameters(model)
        if done % (SAVE_EVERY * schedule.repeats) == 0 or done == steps:
            checkpoint.save_state(stateful, done)
            pace, means = (time.monotonic() - started) / (done - since), (totals / (done - since)).tolist()
            figures = ", ".join(f"{name} {mean:.3f}" for name, mean in zip(WEIGHTS, means, strict=True))
            log.info("step %d of %d, %.0f min left: %s", done, steps, pace * (steps - done) / 60, figures)
            totals, since, started = torch.zeros_like(totals), done, time.monotonic()
    return average.module.cpu().eval()  # type: ignore[return-value]


def _supply(batches: Batches, done: int, schedule: Schedule, device: torch.device) -> Iterator[Batch]:
    """A batch for each step after `done`. With a GPU, the other cores draw them."""
    steps, _, repeats, jobs = schedule
    workers = jobs - 1 if device.type != "cpu" else 0
    torch.set_num_threads(jobs - workers)
    fresh = iter(DataLoader(batches, None, sampler=range(done, steps, repeats), num_workers=workers))
    kept: deque[Batch] = deque()
    memory = torch.cuda.get_device_properties(device).total_memory if device.type == "cuda" else 0
    rng = Random(done)
    for step in range(steps - done):
        if step % repeats:
            again = rng.choice(kept)
            yield again._replace(pixels=_jittered(again.pixels))
            continue
        kept.append(next(fresh).to(device))
        yield kept[-1]
        if len(kept) > max(KEPT_SHARE * memory / kept[-1].pixels.nbytes, 1):
            kept.popleft()


def _jittered(pixels: torch.Tensor) -> torch.Tensor:
    """The strips a little bent and grainy. Their characters stay near their labelled centres."""
    rows, height, width, _ = pixels.shape
    planes = pixels.permute(0, 3, 1, 2).float() - MID_GREY
    coarse = torch.randn(rows, 2, height // JITTER_CELL + 1, width // JITTER_CELL + 1, device=pixels.device)
    x, y = (
        JITTER * functional.interpolate(coarse, (height, width), mode="bilinear", align_corners=True)
    ).unbind(1)
    x, y = x + torch.arange(width, device=x.device), y + torch.arange(height, device=y.device)[:, None]
    grid = torch.stack([(2 * x + 1) / width - 1, (2 * y + 1) / height - 1], -1)
    planes = functional.grid_sample(planes, grid, "bicubic", "border", align_corners=False)
    grain = GRAIN * torch.rand(rows, 1, 1, 1, device=pixels.device) * torch.randn_like(planes)
    return (planes + grain + MID_GREY).permute(0, 2, 3, 1)
