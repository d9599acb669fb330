"""Trains the AdaBoost blob classifier, and calibrates it on blobs that its trees did not see."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from tqdm import tqdm

from edge_reader.errors import LabelError
from edge_reader.finding.blobs.table import Blobs, find_blobs
from edge_reader.finding.budget import Meter
from edge_reader.finding.classify.cascade import pass_gate
from edge_reader.finding.classify.features import cheap, describe
from edge_reader.finding.effort import EFFORTS, Effort
from edge_reader.network import Network

from .blob_targets import blob_targets
from .recipe import Recipe
from .shots import Shot
from .trees import merge_trees, votes_of
from .truth import UNKNOWN

TEXT_SHARE = 0.4  # of the rows that the trees learn from
CALIBRATION_ROWS = 100_000
LEAST_CALIBRATION_ROWS = 200  # of each class
DEEPEST, SMALLEST_LEAF, LEARNING_RATE = 12, 10, 0.3
INVERSE_PENALTY, MOST_ITERATIONS = 100, 300  # of the softmax that calibrates the votes
PROGRESS_PERIOD_S = 0.5
GATE_LEAVES = 128
GATE_EVERY = 3  # The gate is so small that one picture in this many is enough for it.


class Rows(NamedTuple):
    features: np.ndarray
    classes: np.ndarray
    weights: np.ndarray


def blobs_of(shot: Shot, recipe: Recipe, effort: Effort = EFFORTS["balanced"]) -> Blobs:
    ink = recipe.method.find_ink(shot.pyramid)
    return find_blobs(ink, shot.pyramid, effort, Meter(), recipe.method.regroup)


def collect_rows(shots: Sequence[Shot], recipe: Recipe, gate: Network | None) -> Rows:
    """Of the blobs that pass the gate. Text of no one script has the class after non-text."""
    rows = []
    for shot in tqdm(shots, "blobs", disable=None):
        blobs = pass_gate(
            blobs_of(shot, recipe), shot.pyramid, gate, recipe.groups, EFFORTS["thorough"], Meter()
        )
        targets, weights = blob_targets(
            blobs, shot.pyramid, shot.truth, len(recipe.scripts), recipe.parts_are_text
        )
        known = targets != UNKNOWN
        rows.append(
            (
                describe(blobs, shot.pyramid, recipe.groups)[known],
                targets[known],
                shot.weight * weights[known],
            )
        )
    return Rows(*map(np.concatenate, zip(*rows, strict=True)))


def sample_by_weight(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The indices of at most `count` rows, each drawn once at most and by its weight."""
    return np.argsort(rng.exponential(size=len(weights)) / weights)[:count]


def boost_trees(rows: Rows, non_text: int, recipe: Recipe) -> AdaBoostClassifier:
    rng, is_text = np.random.default_rng(recipe.seed), rows.classes < non_text
    kinds = (is_text, TEXT_SHARE), (~is_text, 1 - TEXT_SHARE)
    chosen = np.concatenate(
        [
            np.flatnonzero(kind)[sample_by_weight(rows.weights[kind], int(share * recipe.rows), rng)]
            for kind, share in kinds
        ]
    )
    tree = DecisionTreeClassifier(
        max_leaf_nodes=recipe.leaves, max_depth=DEEPEST, max_features="sqrt", min_samples_leaf=SMALLEST_LEAF
    )
    boost = AdaBoostClassifier(
        tree, n_estimators=recipe.trees, learning_rate=LEARNING_RATE, random_state=recipe.seed
    )
    done = threading.Event()
    threading.Thread(target=_show_progress, args=(boost, done), daemon=True).start()
    try:
        return boost.fit(rows.features[chosen], rows.classes[chosen])
    finally:
        done.set()


def _show_progress(boost: AdaBoostClassifier, done: threading.Event) -> None:
    """`fit` has no callback, but its list of trees grows."""
    with tqdm(desc="trees", total=boost.n_estimators, disable=None) as bar:
        while bar.n < boost.n_estimators:
            finished = done.wait(PROGRESS_PERIOD_S)
            bar.update(len(getattr(boost, "estimators_", ())) - bar.n)
            if finished:
                break


def calibrate(boost: AdaBoostClassifier, rows: Rows, recipe: Recipe) -> bytes:
    """AdaBoost's own probabilities are nearly uniform, so a softmax is fitted to its votes."""
    features, classes, count = rows.features, rows.classes, boost.n_classes_
    chosen = sample_by_weight(rows.weights, CALIBRATION_ROWS, np.random.default_rng(recipe.seed))
    # One unanimous row of each class stands in for any that the held-out pictures lack.
    votes = np.concatenate([votes_of(boost, features[chosen], count), np.eye(count)])
    fit = LogisticRegression(C=INVERSE_PENALTY, max_iter=MOST_ITERATIONS).fit(
        votes, np.concatenate([classes[chosen], np.arange(count)])
    )
    matrix, bias = fit.coef_.T, fit.intercept_
    if count == 2:  # scikit-learn then gives the second class's logit alone.
        matrix, bias = np.pad(matrix, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    return merge_trees(boost, matrix, bias).SerializeToString()


def train_gate(seen: Sequence[Shot], held_out: Sequence[Shot], recipe: Recipe) -> bytes:
    """A few small trees on the cheap features, which only tell text from the rest."""
    small = replace(recipe, groups=tuple(cheap(recipe.groups)), trees=recipe.gate_trees, leaves=GATE_LEAVES)
    training, calibration = (
        rows._replace(classes=(rows.classes == len(recipe.scripts)).astype(int))
        for rows in (collect_rows(shots, small, None) for shots in (seen[::GATE_EVERY], held_out))
    )
    if len(np.unique(training.classes)) < 2:
        raise LabelError("the training pictures need both text and things that are not text")
    return calibrate(boost_trees(training, 1, small), calibration, small)


def train_classifier(
    seen: Sequence[Shot], held_out: Sequence[Shot], recipe: Recipe, gate: Network | None
) -> bytes:
    non_text = len(recipe.scripts)
    training, calibration = (
        Rows(*(column[rows.classes <= non_text] for column in rows))
        for rows in (collect_rows(shots, recipe, gate) for shots in (seen, held_out))
    )
    for index, script in enumerate([*recipe.scripts, "non-text"]):
        if index not in training.classes:
            raise LabelError(f"the training pictures have no {script} blobs; add some, or change --scripts")
    if np.bincount(calibration.classes, minlength=non_text + 1).min() < LEAST_CALIBRATION_ROWS:
        # So few held-out pictures would teach that some script never occurs. Too sure a model is less harm.
        calibration = Rows(*map(np.concatenate, zip(calibration, training, strict=True)))
    return calibrate(boost_trees(training, non_text, recipe), calibration, recipe)
