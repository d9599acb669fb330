"""Where the convolutional networks are trained, and the optimiser that trains them in few steps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import nn

MOMENTUM = 0.93
NEWTON_SCHULZ_STEPS = 4
LINEAR, CUBIC, QUINTIC = 3.4445, -4.775, 2.0315  # the coefficients of each such step


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@cache
def has_bfloat16(device: torch.device) -> bool:
    """Without instructions of its own, bfloat16 is many times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


class Rates(NamedTuple):
    muon: float
    muon_decay: float
    adam: float


class Optimiser:
    """Muon for a network's inner convolutions, and AdamW for the rest."""

    def __init__(self, network: nn.Module, last: nn.Conv2d, rates: Rates, *further: dict[str, Any]) -> None:
        """`last` is the network's output layer. `further` are more groups of parameters for AdamW."""
        inner = [p for p in network.parameters() if p.ndim == 4 and p is not last.weight]
        rest = {"params": [p for p in network.parameters() if all(p is not q for q in inner)]}
        adam = torch.optim.AdamW([rest, *further], betas=(0.9, 0.99), weight_decay=0, fused=True)
        self._rates = {Muon(inner, rates.muon_decay): rates.muon, adam: rates.adam}

    def descend(self, losses: Mapping[str, torch.Tensor], weights: Mapping[str, float], share: float) -> None:
        """One step down the weighted sum of the losses, at a `share` of the full rates."""
        torch.stack([weights[name] * loss for name, loss in losses.items()]).sum().backward()
        for optimiser, rate in self._rates.items():
            for group in optimiser.param_groups:
                group["lr"] = share * rate
            optimiser.step()
            optimiser.zero_grad()

    def state_dict(self) -> list[dict[str, Any]]:
        return [optimiser.state_dict() for optimiser in self._rates]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for optimiser, state in zip(self._rates, states, strict=True):
            optimiser.load_state_dict(state)


class Muon(torch.optim.Optimizer):
    """Momentum whose update is made orthogonal (Jordan et al., 2024). torch's own takes no convolutions."""

    def __init__(self, parameters: Iterable[nn.Parameter], decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        dtype = torch.bfloat16 if has_bfloat16(group["params"][0].device) else torch.float32
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            update = (
                weight.grad.lerp(momentum.lerp_(weight.grad, 1 - MOMENTUM), MOMENTUM).flatten(1).to(dtype)
            )
            update = update / (update.norm() + 1e-7)
            for _ in range(NEWTON_SCHULZ_STEPS):
                gram = update @ update.T
                update = torch.addmm(
                    update, torch.addmm(gram, gram, gram, beta=CUBIC, alpha=QUINTIC), update, beta=LINEAR
                )
            weight.mul_(1 - group["lr"] * group["decay"]).sub_(update.view(weight.shape), alpha=group["lr"])
