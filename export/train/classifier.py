"""Trains the AdaBoost blob classifier, and calibrates it on blobs that its trees did not see."""

from __future__ import annotations

import threading
from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import AdaBoostClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier
from tqdm import tqdm

from edge_reader import stages
from edge_reader.blobs import load_source
from edge_reader.blobs.table import Blobs, find_components
from edge_reader.classify.features import describe
from edge_reader.errors import LabelError
from edge_reader.settings import EFFORTS

from .blob_targets import blob_targets
from .recipe import Recipe
from .trees import fold, votes_of
from .truth import UNKNOWN
from .views import View

TEXT_SHARE = 0.4  # of the rows that the trees learn from
CALIBRATION_ROWS = 100_000


def blobs_of(view: View, recipe: Recipe) -> Blobs:
    facts, runs = find_components(load_source(recipe.method.blobs)(view.pyramid).layers)
    return stages.measure_blobs(
        facts, runs, view.pyramid, EFFORTS["balanced"].most_blobs, recipe.method.merge_blobs
    )


def collect_rows(views: Sequence[View], recipe: Recipe) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Features, classes and weights. A picture with many blobs does not drown the others."""
    non_text = len(recipe.scripts)
    rows = []
    for view in tqdm(views, "blobs", disable=None):
        blobs = blobs_of(view, recipe)
        targets = blob_targets(blobs, view.pyramid, view.truth, non_text, recipe.parts_are_text)
        known = (targets != UNKNOWN) & (targets <= non_text)
        is_text = targets[known] < non_text
        weights = view.weight / np.sqrt(10 + np.where(is_text, is_text.sum(), (~is_text).sum()))
        rows.append((describe(blobs, view.pyramid, recipe.groups)[known], targets[known], weights))
    features, classes, weights = map(np.concatenate, zip(*rows, strict=True))
    return features, classes, weights


def draw(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The indices of at most `count` rows, each drawn once at most and by its weight."""
    return np.argsort(rng.exponential(size=len(weights)) / weights)[:count]


def boost_trees(
    features: np.ndarray, classes: np.ndarray, weights: np.ndarray, recipe: Recipe
) -> AdaBoostClassifier:
    rng, is_text = np.random.default_rng(recipe.seed), classes < len(recipe.scripts)
    for index, script in enumerate([*recipe.scripts, "non-text"]):
        if index not in classes:
            raise LabelError(f"the training pictures have no {script} blobs; add some, or change --scripts")
    rows = np.concatenate(
        [
            np.flatnonzero(kind)[draw(weights[kind], int(share * recipe.rows), rng)]
            for kind, share in ((is_text, TEXT_SHARE), (~is_text, 1 - TEXT_SHARE))
        ]
    )
    tree = DecisionTreeClassifier(
        max_leaf_nodes=recipe.leaves, max_depth=12, max_features="sqrt", min_samples_leaf=10
    )
    boost = AdaBoostClassifier(tree, n_estimators=recipe.trees, learning_rate=0.3, random_state=recipe.seed)
    done = threading.Event()
    threading.Thread(target=_show_progress, args=(boost, done), daemon=True).start()
    try:
        return boost.fit(features[rows], classes[rows])
    finally:
        done.set()


def _show_progress(boost: AdaBoostClassifier, done: threading.Event) -> None:
    """`fit` has no callback, but its list of trees grows."""
    with tqdm(desc="trees", total=boost.n_estimators, disable=None) as bar:
        while bar.n < bar.total:
            finished = done.wait(0.5)
            bar.update(len(getattr(boost, "estimators_", ())) - bar.n)
            if finished:
                break


def calibrate(
    boost: AdaBoostClassifier, rows: tuple[np.ndarray, np.ndarray, np.ndarray], recipe: Recipe
) -> bytes:
    """AdaBoost's own probabilities are nearly uniform, so a softmax is fitted to its votes."""
    features, classes, weights = rows
    count = len(recipe.scripts) + 1
    chosen = draw(weights, CALIBRATION_ROWS, np.random.default_rng(recipe.seed))
    # One unanimous row of each class stands in for any that the held-out pictures lack.
    votes = np.concatenate([votes_of(boost, features[chosen], count), np.eye(count)])
    fit = LogisticRegression(C=100, max_iter=300).fit(
        votes, np.concatenate([classes[chosen], np.arange(count)])
    )
    matrix, bias = fit.coef_.T, fit.intercept_
    if count == 2:  # scikit-learn then gives the second class's logit alone.
        matrix, bias = np.pad(matrix, ((0, 0), (1, 0))), np.pad(bias, (1, 0))
    return fold(boost, matrix, bias).SerializeToString()


def train_classifier(seen: Sequence[View], held_out: Sequence[View], recipe: Recipe) -> bytes:
    boost = boost_trees(*collect_rows(seen, recipe), recipe)
    return calibrate(boost, collect_rows(held_out, recipe), recipe)
