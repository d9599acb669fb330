"""The stages that the published method has in place of ours."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..classify.cascade import Likely
from ..fit.energy import Energy, Labeling
from ..fit.fusion import fuse_each
from ..fit.members import Members
from ..fit.terms import Candidates
from ..model import Model
from ..propose.proposals import Proposals
from ..tables import join, ranges, take
from ..verify._trace_lines import STEEP
from ._merge import find_groups

MOST_UNVERIFIED = 300  # proposals that go to the energy when there is no verifier


def add_merged(components: np.ndarray, runs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Blob proposals (paper, 4.2.3): two or three close blobs that fill a near-square make a new one.

    Returns the same tables, with at most as many new components after the old.
    """
    groups = find_groups(components)
    present = groups >= 0
    parts, merged = take(components, np.where(present, groups, groups[:, :1])), take(components, groups[:, 0])
    for low, high in (("left", "right"), ("top", "bottom")):
        merged[low], merged[high] = parts[low].min(1), parts[high].max(1)
    for count in ("area", "links", "shared", "runs"):
        merged[count] = (parts[count] * present).sum(1)
    merged["first_run"] = len(runs) + merged["runs"].cumsum() - merged["runs"]
    copied = ranges(parts["first_run"][present], parts["runs"][present])
    return join(components, merged), join(runs, take(runs, copied))


def take_on_trust(
    proposals: Proposals, likely: Likely, model: Model, tall: float
) -> tuple[Candidates, Members]:
    """With no verifier, the script comes from the blobs, and a steep line is taken for a column."""
    bands, ranks = proposals.bands[:MOST_UNVERIFIED], proposals.ranks[:MOST_UNVERIFIED]
    scripts = proposals.summaries[:MOST_UNVERIFIED, -1 - len(model.scripts) : -1] + 1e-6
    quality = ranks if model.ranker else np.ones_like(ranks)
    vertical = (np.sin(bands["angle"]) > STEEP) & (bands["length"] > bands["height"])
    lines = Candidates(bands, quality, scripts / scripts.sum(1, keepdims=True), vertical)
    return lines, Members.of(bands, likely.blobs.properties, tall)


def fuse_one_by_one(
    energy: Energy, start: Labeling, labels: list[slice], expired: Callable[[], bool]
) -> Labeling:
    """The paper's Algorithm 2: a cut for each line."""
    return fuse_each(energy, start, map(energy.labeling, labels), expired)
