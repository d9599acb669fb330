"""The verifier's network, and the optimiser that trains it in few steps."""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import nn

from edge_reader.finding.verify.strips import FIRST_SCRIPT, ROWS

WIDTH = 112
DILATIONS = (1, 2, 4, 8)  # Together they see nearly four heights to each side.

MOMENTUM, FORGETTING = 0.93, 0.07
NEWTON_SCHULZ_STEPS = 4
LINEAR, CUBIC, QUINTIC = 3.4445, -4.775, 2.0315  # the coefficients of each such step

Pair = int | tuple[int, int]


def layer(
    inputs: int, outputs: int, kernel: Pair, stride: Pair = 1, padding: Pair = 0, dilation: Pair = 1
) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Verifier(nn.Module):
    """(1, ROWS, STRIDE * columns, 2) uint8 to (1, FIRST_SCRIPT + scripts, 1, columns)."""

    def __init__(self, scripts: int) -> None:
        super().__init__()
        self.strokes = nn.Sequential(
            layer(8, 16, 2, 1, 1),
            layer(16, 48, 3, 2),
            layer(48, 96, 3, (2, 1), 1),
            layer(96, 96, 3, 1, (0, 1)),
            layer(96, WIDTH, (ROWS // 8 - 2, 1)),
        )
        self.context = nn.ModuleList(
            layer(WIDTH, WIDTH, (1, 3), 1, (0, step), (1, step)) for step in DILATIONS
        )
        self.verdict = nn.Conv2d(WIDTH, FIRST_SCRIPT + scripts, 1)

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        # Pixels go in squares of four: the 8-bit convolution pays for each tap, and little for more channels.
        squares = strips.reshape(ROWS // 2, 2, -1, 4).transpose(1, 2).reshape(1, ROWS // 2, -1, 8)
        columns = self.strokes(squares.permute(0, 3, 1, 2).float() - 128)
        for block in self.context:
            columns = columns + block(columns)
        with torch.autocast("cpu", enabled=False):
            return self.verdict(columns.float())


class Muon(torch.optim.Optimizer):
    """Momentum whose update is made orthogonal (Jordan et al., 2024). torch's own takes no convolutions."""

    def __init__(
        self, parameters: Iterable[nn.Parameter], lr: float, decay: float, dtype: torch.dtype
    ) -> None:
        super().__init__(parameters, {"lr": lr})
        self._decay, self._dtype = decay, dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = (
                self.state[weight]
                .setdefault("momentum", torch.zeros_like(weight))
                .lerp_(weight.grad, FORGETTING)
            )
            update = weight.grad.lerp(momentum, MOMENTUM).flatten(1).to(self._dtype)
            update = update / (update.norm() + 1e-7)
            for _ in range(NEWTON_SCHULZ_STEPS):
                gram = update @ update.T
                update = torch.addmm(
                    update, torch.addmm(gram, gram, gram, beta=CUBIC, alpha=QUINTIC), update, beta=LINEAR
                )
            weight.mul_(1 - group["lr"] * self._decay).sub_(update.view(weight.shape), alpha=group["lr"])
