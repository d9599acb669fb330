"""Trains the scorer, which turns all that is known of a verified line into its quality."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from edge_reader.finding.bands import NO_BANDS, quads_of
from edge_reader.finding.budget import Meter
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.fit.members import Members
from edge_reader.finding.model import Model
from edge_reader.finding.network import Network
from edge_reader.finding.tables import points_of
from edge_reader.finding.verify.scorer import describe_lines
from edge_reader.finding.verify.search import verify

from ..scoring import Outline
from .folder import Base
from .ranker import proposals_of
from .recipe import Recipe
from .torch_tools import Perceptron, restore_perceptron, train_perceptron
from .truth import Truth, inside
from .views import FOLDS, View

SCORER = Perceptron("scorer", width=48, epochs=20, weight_decay=0.8)
WORST_IOU, BEST_IOU = 0.35, 0.7  # Quality runs from 0 to 1 between these, so the better framed line wins.
FAIR = 0.5  # A line of this quality counts even where it lies in an ignored region.


def framing(bands: np.ndarray, truth: Truth) -> np.ndarray:
    labels = [Outline(quad) for quad in quads_of(truth.bands)]
    ious = [max((Outline(quad).iou(label) for label in labels), default=0) for quad in quads_of(bands)]
    return np.clip((np.array(ious) - WORST_IOU) / (BEST_IOU - WORST_IOU), 0, 1)


def collect_lines(views: Sequence[View], model: Model, recipe: Recipe) -> list[np.ndarray]:
    """The features, target, weight and fold of each line that any effort verifies."""
    rows = []
    for view in tqdm(views, "lines", disable=None):
        likely, proposals = proposals_of(view, model, recipe)
        for effort in EFFORTS.values():
            search = verify(proposals, NO_BANDS, view.pyramid, model, effort, Meter())
            found = search.lines
            members = Members.of(found.bands, likely.blobs.properties)
            features = describe_lines(search, found, members, likely.text, view.pyramid.size)
            targets = framing(found.bands, view.truth)
            known = (targets > FAIR) | ~inside(points_of(found.bands), view.truth.ignored).any(1)
            weights, folds = np.full(known.sum(), view.weight), np.full(known.sum(), view.fold)
            rows.append((features[known], targets[known], weights, folds))
    return [np.concatenate(column) for column in zip(*rows, strict=True)]


def train_scorer(held_out: Sequence[View], model: Model, recipe: Recipe) -> tuple[bytes, dict[int, Network]]:
    """The scorer, and for each fold a stand-in that learnt only from the other folds.

    A scorer is too sure of the pictures that it learnt from, so the energy's weights are fitted to the
    stand-ins. A fold has none if the others have no line.
    """
    features, targets, weights, folds = collect_lines(held_out, model, recipe)

    def train(rows: np.ndarray | slice) -> bytes:
        return train_perceptron(SCORER, features[rows], targets[rows], weights[rows], recipe.seed)

    stand_ins = {fold: Network(train(folds != fold)) for fold in range(FOLDS) if (folds != fold).any()}
    return train(slice(None)), stand_ins


def tune_scorer(held_out: Sequence[View], model: Model, recipe: Recipe, base: Base) -> bytes:
    features, targets, weights, _ = collect_lines(held_out, model, recipe)
    start = restore_perceptron(base.networks["scorer"], len(recipe.scripts) - len(base.model.scripts))
    return train_perceptron(SCORER, features, targets, weights, recipe.seed, start)
