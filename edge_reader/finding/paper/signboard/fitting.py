"""Minimises Eq. 4.3 by the paper's Algorithm 1: propose models, then assign and refit in turn."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ._facilities import open_greedily
from .planes import STEPS_PER_NAT, Models, data_costs, fit_models
from .superpixels import superpixels

SUPERPIXEL_SCALE = 100.0  # Lab units x pixels: the k of Felzenszwalb and Huttenlocher
SMALLEST_SUPERPIXEL = 20  # pixels
MOST_PROPOSALS = 96
LABEL_COST = 0.05  # nats for each pixel of the picture
ROUNDS = 3


@dataclass(frozen=True, slots=True)
class Fit:
    labels: np.ndarray
    """(height, width): each pixel's model, or -1 where none explains its colour."""
    models: Models
    energy: float
    """Eq. 4.3 in nats, before the last refit."""

    @property
    def colours(self) -> np.ndarray:
        """(3, height, width): the picture as the models have it, and zero where there is none."""
        planes = np.concatenate([self.models.planes, np.zeros((1, 3, 3), np.float32)])
        across, down, level = planes.transpose(1, 2, 0).take(self.labels, axis=2)
        y, x = (np.arange(side, dtype=np.float32) + 0.5 for side in self.labels.shape)
        return across * x + down * y[:, None] + level


def assign_and_refit(lab: np.ndarray, models: Models) -> Fit:
    label_cost = round(LABEL_COST * STEPS_PER_NAT * lab[0].size)
    chosen, data_cost = open_greedily(data_costs(lab, models).reshape(-1, lab[0].size), label_cost)
    is_used = np.bincount(chosen + 1)[1:] > 0
    count = int(is_used.sum())
    labels = np.append(is_used.cumsum() - 1, -1).astype(np.intc)[chosen].reshape(lab[0].shape)
    return Fit(labels, fit_models(lab, labels, count), (data_cost + count * label_cost) / STEPS_PER_NAT)


def fit_picture(lab: np.ndarray) -> Fit:
    """`lab` is (3, height, width) float32."""
    seeds = superpixels(lab, SUPERPIXEL_SCALE, SMALLEST_SUPERPIXEL)
    best = assign_and_refit(lab, fit_models(lab, seeds, min(int(seeds.max()) + 1, MOST_PROPOSALS)))
    for _ in range(ROUNDS - 1):
        fit = assign_and_refit(lab, best.models)
        if fit.energy >= best.energy:  # greedy assignment is not exact, so it can lose ground
            break
        best = fit
    return best
