"""The training loop, which can be stopped at any time and taken up again."""

from __future__ import annotations

import copy
import logging
import pickle
import time
from collections import Counter
from pathlib import Path
from random import Random

import torch
from tqdm import trange

from edge_reader.errors import ModelError

from ..finder.verifier_net import Muon
from .batches import Batches
from .losses import WEIGHTS, losses
from .network import Recogniser

log = logging.getLogger(__name__)

MUON_RATE, MUON_DECAY = 0.015, 0.02
ADAM_RATE, TABLE_DECAY = 0.004, 0.01
TABLE_BETAS = 0.9, 0.999
"""A rare character comes once in hundreds of steps. With a shorter memory, Adam forgets that gradient and
enlarges the many tiny ones against the character, until its row withers."""
WARM_STEPS = 60
FALLING = 0.65
"""The last share of the steps, over which the rates fall to nothing."""
SAVE_EVERY = 200
AVERAGE_EVERY, AVERAGE_OVER = 4, 160


def fit(
    model: Recogniser, batches: Batches, steps: int, rate: float, seed: int, checkpoint: Path
) -> Recogniser:
    """Returns the running average of the weights. `rate` scales the learning rates."""
    # Without the processor's own instructions, bfloat16 is many times slower than float32.
    is_quick = torch.cpu._is_avx512_bf16_supported()
    inner = [p for name, p in model.columns.named_parameters() if p.ndim == 4 and "figures" not in name]
    others = [p for p in model.columns.parameters() if all(p is not q for q in inner)]
    muon = Muon(inner, MUON_RATE, MUON_DECAY, torch.bfloat16 if is_quick else torch.float32)
    groups = [
        {"params": others, "weight_decay": 0},
        {"params": model.table.parameters(), "betas": TABLE_BETAS},
    ]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=TABLE_DECAY, fused=True)  # type: ignore[arg-type]
    average = copy.deepcopy(model)
    parts: dict = {"model": model, "average": average, "muon": muon, "adam": adam}
    done = 0
    if checkpoint.exists():
        try:
            saved = torch.load(checkpoint)
        except (RuntimeError, EOFError, pickle.UnpicklingError):
            raise ModelError(f"{checkpoint} is damaged; remove it to start again") from None
        for name, part in parts.items():
            part.load_state_dict(saved[name])
        done = saved["done"]
        log.info("going on from step %d, in %s", done, checkpoint)

    index = {character: k for k, character in enumerate(model.alphabet)}
    totals: Counter[str] = Counter()
    started = time.monotonic()
    model.train()
    for step in trange(done, steps, initial=done, total=steps, desc="recogniser", disable=None):
        share = rate * min((step + 1) / WARM_STEPS, 1, (steps - step) / (FALLING * steps))
        for optimiser, full in ((muon, MUON_RATE), (adam, ADAM_RATE)):
            for group in optimiser.param_groups:
                group["lr"] = share * full
        with torch.autocast("cpu", enabled=is_quick):
            terms = losses(model, batches.draw(Random(f"{seed} {step}")), index)
        model.zero_grad()
        torch.stack([WEIGHTS[name] * term for name, term in terms.items()]).sum().backward()
        muon.step()
        adam.step()
        totals.update({"steps": 1} | {name: term.item() for name, term in terms.items()})

        done = step + 1
        if done % AVERAGE_EVERY == 0 or done == steps:
            weight = min(AVERAGE_EVERY / min(AVERAGE_OVER, done / 10), 1)
            for mean, now in zip(average.state_dict().values(), model.state_dict().values(), strict=True):
                if mean.is_floating_point():
                    mean.lerp_(now, weight)
        if done % SAVE_EVERY == 0 or done == steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save(state | {"done": done}, checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
            pace = (time.monotonic() - started) / totals["steps"]
            figures = ", ".join(f"{name} {totals[name] / totals['steps']:.3f}" for name in terms)
            log.info(
                "step %d of %d, %.2f s each, %.0f min left: %s",
                done,
                steps,
                pace,
                pace * (steps - done) / 60,
                figures,
            )
            totals, started = Counter(), time.monotonic()
    return average.eval()
