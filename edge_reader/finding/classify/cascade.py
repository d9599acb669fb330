"""Keeps the blobs that may be text: a gate of a few small trees, and then the full classifier."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...network import Network
from ...workers import ALONE, Workers
from ..blobs.table import Blobs, most_promising
from ..budget import Meter
from ..effort import Effort
from ..model import Model
from ..scaling import Pyramid
from ..tables import take
from .features import cheap, describe

LIKELY_AT_GATE = 0.25  # The gate is never raised above this, which most letters of a page of print pass.
GOOD_AT_GATE = 0.4  # See most_promising.
LEAST_SHARED = 300  # blobs. Fewer are done in less time than another thread takes to wake.


@dataclass(frozen=True, slots=True)
class Likely:
    """The blobs that may be text."""

    blobs: Blobs
    probabilities: np.ndarray
    """(n, scripts + 1); the last column is non-text."""
    features: np.ndarray

    @property
    def text(self) -> np.ndarray:
        return 1 - self.probabilities[:, -1]


def classify(
    blobs: Blobs, pyramid: Pyramid, model: Model, effort: Effort, meter: Meter, workers: Workers = ALONE
) -> Likely:
    passed = pass_gate(blobs, pyramid, model.gate, model.groups, effort, meter)
    features = describe(passed, pyramid, model.groups, workers if len(passed) >= 2 * LEAST_SHARED else ALONE)
    probabilities = workers.by_rows(model.classifier, features, LEAST_SHARED)
    (kept,) = (probabilities[:, -1] <= 1 - effort.least_text).nonzero()
    likely = Likely(passed.take(kept), take(probabilities, kept), take(features, kept))
    meter.lap("classify", len(passed))
    return likely


def pass_gate(
    blobs: Blobs, pyramid: Pyramid, gate: Network | None, groups: Sequence[str], effort: Effort, meter: Meter
) -> Blobs:
    """The blobs that are worth describing in full, or the likeliest of them for which there is time."""
    if gate is None:
        promise, passed = blobs.components["area"], np.arange(len(blobs))
    else:
        promise = gate(describe(blobs, pyramid, cheap(groups)))[:, 0]
        least = effort.least_gate
        if len(promise) > effort.ample_blobs:
            ample = np.partition(promise, -effort.ample_blobs)[-effort.ample_blobs]
            least = min(max(float(ample), least), LIKELY_AT_GATE)
        (passed,) = (promise >= least).nonzero()
    meter.lap("gate", len(blobs))
    most = meter.afford("classify", len(passed))
    return blobs.take(passed[most_promising(promise[passed], most, GOOD_AT_GATE if gate else np.inf)])
