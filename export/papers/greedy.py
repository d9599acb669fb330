"""The plain rival of fusion: take the best line, then the best that leaves it alone, and so on."""

from __future__ import annotations

from collections.abc import Callable

from edge_reader.finding.fit.energy import OUTLIER, Energy, Labeling


def choose_greedily(
    energy: Energy, start: Labeling, labels: list[slice], expired: Callable[[], bool]
) -> Labeling:
    """A `Chooser` without cuts. A line takes the blobs that are still outliers, if that lowers the energy.

    No choice is undone, so a refitted line never takes the place of the line that it came from.
    """
    best, lowest = start, energy(start)
    for offers in labels:
        other = energy.labeling(offers)
        free = (best.labels == OUTLIER) & (other.labels != OUTLIER)
        mixture = Labeling(best.labels.copy(), best.costs.copy())
        mixture.labels[free], mixture.costs[free] = other.labels[free], other.costs[free]
        if (value := energy(mixture)) < lowest:
            best, lowest = mixture, value
        if expired():
            break
    return best
