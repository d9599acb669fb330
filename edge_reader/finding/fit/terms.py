"""Sets the energy's terms (paper, Eq. 6.2) from the classifier, the geometry and the verifier."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..tables import join, take
from ._terms import LEAST_PROBABILITY, OUTLIER_COST, make_offers
from .energy import Energy
from .members import Members


@dataclass(frozen=True, slots=True)
class Weights:
    """Fitted by training. With m a blob's mass and q a line's quality,

    D = OUTLIER_COST + m * (classifier * -ln P(script | blob) + geometry[script] * error - q)
    line cost = line + (share + evidence * -ln P(script | line)) * (the mass inside the line)

    The share makes a second line over the same blobs pay for all of them while it gains from few.
    """

    geometry: tuple[float, ...]
    classifier: float = 0.01
    line: float = 0.08
    share: float = 0.48
    evidence: float = 0.05
    script: float = 0.01
    least_mass: float = 0.05
    """A blob's mass runs from this to 1 with its probability of being text. The paper has 1."""
    inset: float = 0.1
    """The usual gap, in heights, between a whole character and its line's edges."""
    stiffness: float = 4.0
    """What it costs a refit to move a line's edges, against the geometric error of the same distance."""

    @classmethod
    def of(cls, stored: Mapping[str, Any], scripts: int) -> Weights:
        numbers = {name: float(stored[name]) for name in cls.__slots__ if name != "geometry"}
        geometry = tuple(map(float, stored["geometry"]))
        if len(geometry) != scripts or not all(0 <= n < math.inf for n in (*geometry, *numbers.values())):
            raise ValueError("weights must be zero or more, with one of geometry for each script")
        return cls(geometry, **numbers)

    def masses(self, probabilities: np.ndarray) -> np.ndarray:
        return 1 - (1 - self.least_mass) * probabilities[:, -1]


@dataclass(frozen=True, slots=True)
class Candidates:
    """The lines that the energy chooses among."""

    bands: np.ndarray
    quality: np.ndarray
    """From 0 to 1."""
    scripts: np.ndarray
    """(n, scripts) probabilities."""
    vertical: np.ndarray

    def __len__(self) -> int:
        return len(self.bands)

    def __getitem__(self, rows: np.ndarray) -> Candidates:
        return Candidates(take(self.bands, rows), self.quality[rows], self.scripts[rows], self.vertical[rows])

    def __add__(self, other: Candidates) -> Candidates:
        rest = (np.concatenate([getattr(self, part), getattr(other, part)]) for part in self.__slots__[1:])
        return Candidates(join(self.bands, other.bands), *rest)

    def limit_scripts(self, scripts: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        """Keep each line's script if it is `allowed`, and otherwise take the likeliest one that is."""
        return np.where(allowed[scripts], scripts, ((self.scripts + LEAST_PROBABILITY) * allowed).argmax(1))


def price(
    lines: Candidates,
    members: Members,
    probabilities: np.ndarray,
    weights: Weights,
    strain: np.ndarray | None = None,
) -> tuple[Energy, np.ndarray]:
    """Return the energy, and for each of its labels the index of its line.

    `probabilities` is (blobs, scripts + 1). `strain` is how far a refit moved each line, in heights squared.
    """
    strain = np.zeros(len(lines)) if strain is None else strain
    labels, blobs, costs, line_costs, line, script = make_offers(
        lines.quality,
        lines.scripts,
        strain,
        members.rows,
        probabilities,
        weights.masses(probabilities),
        weights,
    )
    script_costs = np.full(len(weights.geometry), weights.script, np.float64)
    return Energy(
        len(probabilities), OUTLIER_COST, labels, blobs, costs, line_costs, script, script_costs
    ), line
