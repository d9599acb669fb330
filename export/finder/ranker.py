"""Trains the ranker, which says from a proposal's blobs alone whether the verifier should see it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from edge_reader.finding.budget import Meter
from edge_reader.finding.classify.cascade import Likely, classify
from edge_reader.finding.effort import EFFORTS, Effort
from edge_reader.finding.model import Model
from edge_reader.finding.propose.proposals import Proposals, propose
from edge_reader.finding.tables import points_of

from .classifier import blobs_of
from .folder import Base
from .perceptron import Perceptron, restore_perceptron, train_perceptron
from .recipe import WAY_BACK, Recipe
from .shots import Shot
from .truth import Truth, inside, offsets

RANKER = Perceptron("ranker", width=96, epochs=4, weight_decay=0.02)

# A band's promise is nothing at the worst value of each of these, and whole once it is better by the range.
WORST_OVERLAP, OVERLAP_RANGE = 0.35, 0.25  # of the two heights, as intersection over union
WORST_SINE, SINE_RANGE = 0.5, 0.3  # of the angle to the line
MOST_DRIFT, DRIFTED = 2, 0.3  # A band that drifts this many heights along its length keeps this share.
WHOLE_WORTH = 0.5  # the share that depends on how much of the line the band covers


def proposals_of(
    shot: Shot, model: Model, recipe: Recipe, effort: Effort = EFFORTS["balanced"]
) -> tuple[Likely, Proposals]:
    likely = classify(blobs_of(shot, recipe, effort), shot.pyramid, model, effort, Meter())
    return likely, propose(likely, model.ranker, effort, Meter())


def promise(bands: np.ndarray, truth: Truth) -> np.ndarray:
    """From 0 to 1: how well a strip along each band would show a line, or enough to find the rest."""
    where = offsets(points_of(bands), truth.bands)
    turn = bands["angle"][:, None] - truth.bands["angle"]
    length, height = bands["length"][:, None], bands["height"][:, None]
    true_length, true_height = truth.bands["length"], truth.bands["height"]

    def overlap(distance: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.clip((a + b) / 2 - abs(distance), 0, np.minimum(a, b))

    along, across = overlap(where.real, length, true_length), overlap(where.imag, height, true_height)
    framing = np.clip((across / (height + true_height - across) - WORST_OVERLAP) / OVERLAP_RANGE, 0, 1)
    sine = abs(np.sin(turn))
    drift = np.clip(MOST_DRIFT - sine * length / true_height, DRIFTED, 1)
    aim = np.clip((WORST_SINE - sine) / SINE_RANGE, 0, 1) * drift
    whole = 1 - WHOLE_WORTH + WHOLE_WORTH * along / true_length
    return (framing * aim * np.sqrt(along / length) * whole).max(1, initial=0)


def train_ranker(
    shots: Sequence[Shot], proposals: Sequence[Proposals], recipe: Recipe, base: Base | None
) -> bytes:
    rows = []
    for shot, made in zip(tqdm(shots, "targets", disable=None), proposals, strict=True):
        targets = promise(made.bands, shot.truth)
        known = (targets > 0) | ~inside(points_of(made.bands), shot.truth.ignored).any(1)
        rows.append((made.summaries, targets, known * shot.weight))
    summaries, targets, weights = map(np.concatenate, zip(*rows, strict=True))
    start = None
    if base:  # A summary ends with the blobs' mean probabilities, the last of which is that of non-text.
        scripts = len(base.model.scripts)
        start = restore_perceptron(base.networks["ranker"], len(recipe.scripts) - scripts, 1, scripts)
    return train_perceptron(
        RANKER, summaries, targets, weights, recipe.seed, start, WAY_BACK * recipe.is_long
    )
