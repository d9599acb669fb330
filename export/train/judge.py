"""Trains the judge, which turns all that is known of a verified line into its quality."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from edge_reader.finding import stages
from edge_reader.finding.bands import NO_BANDS, quads_of
from edge_reader.finding.budget import Meter
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.fit.members import Members
from edge_reader.finding.model import Model
from edge_reader.finding.verify.judge import gather_clues

from ..scoring import Outline
from .ranker import proposals_of
from .recipe import Recipe
from .torch_tools import train_rater
from .truth import Truth, centres, inside
from .views import View

WORST_IOU, BEST_IOU = 0.35, 0.7  # Quality runs from 0 to 1 between these, so the better framed line wins.


def framing(bands: np.ndarray, truth: Truth) -> np.ndarray:
    labels = [Outline(quad) for quad in quads_of(truth.bands)]
    ious = [max((Outline(quad).iou(label) for label in labels), default=0) for quad in quads_of(bands)]
    return np.clip((np.array(ious) - WORST_IOU) / (BEST_IOU - WORST_IOU), 0, 1)


def collect_clues(
    views: Sequence[View], model: Model, recipe: Recipe
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = []
    for view in tqdm(views, "lines", disable=None):
        likely, proposals = proposals_of(view, model, recipe)
        for effort in EFFORTS.values():
            search = stages.verify(proposals, NO_BANDS, view.pyramid, model, effort, Meter())
            found = search.lines
            clues = gather_clues(
                search, found, Members.of(found.bands, likely.blobs.looks), likely.text, view.pyramid.size
            )
            targets = framing(found.bands, view.truth)
            known = (targets > 0.5) | ~inside(centres(found.bands), view.truth.ignored).any(1)
            rows.append((clues[known], targets[known], np.full(known.sum(), view.weight)))
    clues, targets, weights = map(np.concatenate, zip(*rows, strict=True))
    return clues, targets, weights


def train_judge(held_out: Sequence[View], model: Model, recipe: Recipe) -> bytes:
    return train_rater("judge", *collect_clues(held_out, model, recipe), 48, 20, 0.8, recipe.seed)
