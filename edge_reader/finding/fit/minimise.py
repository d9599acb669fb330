"""Minimises the energy: fusion moves in turn with refits (paper, Algorithm 1)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..classify.cascade import Likely
from ._terms import refit
from .fusion import Chooser
from .members import Members
from .terms import Candidates, Weights, price


def fit_lines(
    lines: Candidates,
    members: Members,
    likely: Likely,
    weights: Weights,
    choose: Chooser,
    *,
    refits: int = 0,
    least_narrowing: float = 0,
    expired: Callable[[], bool] = lambda: False,
) -> tuple[Candidates, np.ndarray]:
    """Return the lines in use at the end, and the index of each one's script.

    A line is refitted if the heights of its ends differ by `least_narrowing` of its height, or more.
    """
    properties, probabilities = likely.blobs.properties, likely.probabilities
    energy, line_of = price(lines, members, probabilities, weights)
    labeling = choose(energy, energy.labeling(), energy.worthwhile(), expired)
    strains = np.zeros(len(lines))
    for _ in range(refits):
        bands = lines.bands.take(line_of[used := labeling.used])
        used = used[abs(bands["taper"]) * bands["length"] >= least_narrowing * bands["height"]]
        if not len(used) or expired():
            break
        # A refit changes which blobs a line holds, and can raise the energy. So it is only a new proposal.
        chosen = lines[line_of[used]]
        members = Members.of(chosen.bands, properties, members.tall)
        masses = weights.masses(probabilities)[members.blob] * (
            labeling.labels[members.blob] == used[members.line]
        )
        bands, strain = refit(chosen.bands, members.rows, masses, weights.inset, weights.stiffness)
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
