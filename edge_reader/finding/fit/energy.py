"""The energy of a labeling (paper, Eq. 6.1), written down once.

    E = sum over blobs of D(blob, its label) + the cost of each line in use + the cost of each script in use

A label is a line with a script, or OUTLIER. terms.py sets the values.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ._moves import label_costs

OUTLIER = -1


@dataclass(frozen=True, slots=True)
class Labeling:
    labels: np.ndarray
    """(blobs,) intp."""
    costs: np.ndarray
    """(blobs,) float64: each blob's data term under its label."""

    @property
    def used(self) -> np.ndarray:
        return np.bincount(self.labels + 1)[1:].nonzero()[0]


@dataclass(frozen=True, slots=True)
class Energy:
    """D is sparse: an offer gives it for one label and one blob, and without an offer it is infinite."""

    blobs: int
    outlier_cost: float
    offer_labels: np.ndarray
    """(offers,), sorted."""
    offer_blobs: np.ndarray
    offer_costs: np.ndarray
    line_costs: np.ndarray
    """(labels,) float64, none negative."""
    line_scripts: np.ndarray
    script_costs: np.ndarray
    """(scripts,) float64, none negative."""

    def __call__(self, labeling: Labeling) -> float:
        fees = label_costs(labeling.labels, self.line_costs, self.line_scripts, self.script_costs)
        return float(labeling.costs.sum()) + fees

    def labeling(self, offers: np.ndarray | slice = slice(0)) -> Labeling:
        """Take up some offers, at most one a blob. The other blobs are outliers."""
        labels, costs = (
            np.full(self.blobs, OUTLIER, np.intp),
            np.full(self.blobs, self.outlier_cost, np.float64),
        )
        labels[self.offer_blobs[offers]] = self.offer_labels[offers]
        costs[self.offer_blobs[offers]] = self.offer_costs[offers]
        return Labeling(labels, costs)

    def worthwhile(self, first_label: int = 0) -> list[slice]:
        """The offers of each label that saves more than its line costs, the best first. No other can help."""
        savings = np.maximum(self.outlier_cost - self.offer_costs, 0)
        gains = np.bincount(self.offer_labels, savings, len(self.line_costs)) - self.line_costs
        gains[:first_label] = 0
        starts = self.offer_labels.searchsorted(np.arange(len(gains) + 1)).tolist()
        best = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]
        return [slice(starts[label], starts[label + 1]) for label in best.tolist()]

    def __add__(self, more: Energy) -> Energy:
        """This energy with the labels of `more` after its own."""
        return Energy(
            self.blobs,
            self.outlier_cost,
            np.concatenate([self.offer_labels, more.offer_labels + len(self.line_costs)]),
            np.concatenate([self.offer_blobs, more.offer_blobs]),
            np.concatenate([self.offer_costs, more.offer_costs]),
            np.concatenate([self.line_costs, more.line_costs]),
            np.concatenate([self.line_scripts, more.line_scripts]),
            self.script_costs,
        )
