"""Minimises the energy: fusion moves in turn with refits (paper, Algorithm 1)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..classify.cascade import Likely
from .fusion import Chooser
from .members import Members
from .terms import Candidates, Weights, price

# Over a line, a tilt of b moves an edge by a mean square of b * b / 3. It counts for less, since the
# verifier is surer of where an edge lies than of how it tilts.
TILT_STRAIN = 0.15
MOST_SHRINKING = 0.5  # of a line's height, in one refit


def fit_lines(
    lines: Candidates,
    members: Members,
    likely: Likely,
    weights: Weights,
    choose: Chooser,
    refits: int,
    expired: Callable[[], bool] = lambda: False,
) -> tuple[Candidates, np.ndarray]:
    """Return the lines in use at the end, and the index of each one's script."""
    properties, probabilities = likely.blobs.properties, likely.probabilities
    energy, line_of = price(lines, members, probabilities, weights)
    labeling = choose(energy, energy.labeling(), energy.worthwhile(), expired)
    strains = np.zeros(len(lines))
    for _ in range(refits):
        if not len(used := labeling.used) or expired():
            break
        # A refit changes which blobs a line holds, and can raise the energy. So it is only a new proposal.
        chosen = lines[line_of[used]]
        members = Members.of(chosen.bands, properties, members.tall)
        masses = weights.masses(probabilities)[members.blob] * (
            labeling.labels[members.blob] == used[members.line]
        )
        bands, strain = refit(chosen.bands, members, masses, weights.inset, weights.stiffness)
        strain = (np.sqrt(strain) + np.sqrt(strains[line_of[used]])) ** 2
        moved = replace(chosen, bands=bands)
        more, moved_of = price(
            moved, Members.of(bands, properties, members.tall), probabilities, weights, strain
        )
        energy, known = energy + more, len(line_of)
        line_of, lines = np.concatenate([line_of, len(lines) + moved_of]), lines + moved
        strains = np.concatenate([strains, strain])
        labeling = choose(energy, labeling, energy.worthwhile(known), expired)
        if labeling.labels.max() < known:
            break
    return lines[line_of[labeling.used]], energy.line_scripts[labeling.used]


def refit(
    bands: np.ndarray, members: Members, masses: np.ndarray, inset: float, stiffness: float
) -> tuple[np.ndarray, np.ndarray]:
    """Refit each line's top and base line to its blobs by least squares (paper, 6.1.1).

    Returns the new bands, and each one's strain: the mean squared move of its edges, in heights.
    Each edge moves inwards by a + b * along, to minimise the sum of `masses` (one a row of `members`)
    times the squared gaps of whole characters, plus `stiffness` times the line's mass times the strain.
    """
    weights, along = masses * members.is_tall, members.along
    ridge = stiffness * members.sum(masses) + 1e-6
    total, first = members.sum(weights) + ridge, members.sum(weights * along)
    second = members.sum(weights * along * along) + ridge * TILT_STRAIN
    misses = weights * (members.gaps.T - inset)
    plain, tilted = (np.array([members.sum(edge) for edge in values]) for values in (misses, misses * along))
    determinant = total * second - first * first
    a, b = (second * plain - first * tilted) / determinant, (total * tilted - first * plain) / determinant

    height, length = bands["height"], bands["length"]
    down = height * (a[0] - a[1]) / 2
    moved = bands.copy()
    moved["x"] -= down * np.sin(bands["angle"])
    moved["y"] += down * np.cos(bands["angle"])
    moved["angle"] += np.arctan(height * (b[0] - b[1]) / length)
    moved["height"] *= np.maximum(1 - a[0] - a[1], 1 - MOST_SHRINKING)
    steepest = moved["height"] / length
    moved["taper"] = np.clip(bands["taper"] - 2 * height * (b[0] + b[1]) / length, -steepest, steepest)
    return moved, (a * a + b * b * TILT_STRAIN).sum(0)
