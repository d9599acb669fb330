"""The verifier's network."""

from __future__ import annotations

from typing import Any

import torch
from torch import nn

from edge_reader.finding.verify.strips import FIRST_SCRIPT, ROWS

from ..training.layers import layer

WIDTH = 112
DILATIONS = (1, 2, 4, 8)  # Together they see nearly four heights to each side.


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
        with torch.autocast(columns.device.type, enabled=False):
            return self.verdict(columns.float())

    @torch.no_grad()
    def blend(self, other: Verifier, share: float) -> None:
        """Move a share of the way to a network that this one was tuned from.

        Tuning is free to rescale a filter that a batch norm follows, so the norms are folded in first.
        """
        for own, theirs in zip((*self.strokes, *self.context), (*other.strokes, *other.context), strict=True):
            (convolution, norm, _), mine, start = own.children(), _folded(own), _folded(theirs)
            convolution.weight.copy_(mine.weight.lerp(start.weight, share))
            norm.reset_parameters()
            norm.bias.copy_(mine.bias.lerp(start.bias, share))
        for mine, start in zip(self.verdict.parameters(), other.verdict.parameters(), strict=True):
            mine.lerp_(start, share)


def _folded(block: nn.Module) -> Any:
    convolution, norm, _ = block.eval().children()
    return nn.utils.fuse_conv_bn_eval(convolution, norm)  # type: ignore[type-var, arg-type]
