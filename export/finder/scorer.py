"""Trains the scorer, which turns all that is known of a verified line into its quality."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, groupby

import numpy as np
from tqdm import tqdm

from edge_reader.finding.bands import NO_BANDS, quads_of
from edge_reader.finding.budget import Meter
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.fit.members import Members
from edge_reader.finding.model import CONTEXT_FEATURES, Model
from edge_reader.finding.overlaps import Pairs
from edge_reader.finding.tables import points_of
from edge_reader.finding.verify.scorer import describe_lines
from edge_reader.finding.verify.search import verify
from edge_reader.network import Network

from ..pictures import spread
from ..scoring import Outline
from .folder import Base
from .perceptron import Perceptron, restore_perceptron, train_perceptron
from .ranker import proposals_of
from .recipe import Recipe
from .shots import Shot, originals
from .truth import inside, offsets

SCORER = Perceptron("scorer", width=64, epochs=25, weight_decay=0.8)
WORST_IOU, BEST_IOU = 0.35, 0.7  # Quality runs from 0 to 1 between these, so the better framed line wins.
FAIR = 0.5  # A line of this quality counts even where it lies in an ignored region.
MOST_PICTURES = 800  # of a folder of exact labels. Those are drawn, and easy to judge.
MOST_IN_TUNING = 400  # pictures of any other folder, for a scorer that has learnt from many already
LEAST_HEIGHT, ONE_ROW = (
    0.5,
    1.6,
)  # of a label in a line, over the line's; of a row of labels, over its highest
TEXT_FREE_WEIGHT = 4  # Training has shown the verifier these pictures' false lines, so few of them are left.


def framing(bands: np.ndarray, shot: Shot) -> np.ndarray:
    """How well each band frames a whole line, or else a row of labels, as a part of a curved line is."""
    quads, ious = quads_of(bands), np.zeros(len(bands))
    pairs = Pairs.of(quads, quads_of(shot.truth.bands))
    np.maximum.at(ious, pairs.first, pairs.iou)
    if not shot.truth.is_exact:
        labels = np.array([label.quad for label in shot.labels if not label.ignored]).reshape(-1, 4, 2)
        corners = offsets((labels @ (1, 1j)).ravel(), bands).reshape(len(labels), 4, len(bands))
        is_held = inside(labels.mean(1) @ (1, 1j), bands) & (
            np.ptp(corners.imag, 1) > LEAST_HEIGHT * bands["height"]
        )
        for index in np.flatnonzero(is_held.any(0)):
            held = labels[is_held[:, index]]
            row = Outline(held.reshape(-1, 2))
            if row.thickness < ONE_ROW * max(Outline(quad).thickness for quad in held):
                ious[index] = max(ious[index], row.iou(Outline(quads[index])))
    return np.clip((ious - WORST_IOU) / (BEST_IOU - WORST_IOU), 0, 1)


def collect_lines(
    shots: Sequence[Shot], model: Model, recipe: Recipe, most: int | None = None
) -> list[np.ndarray]:
    """The features, target and weight of each verified line, and whether its picture is held out.

    Each picture is searched at `balanced`, and at one of the other efforts in turn. A folder of photos
    gives `most` pictures.
    """
    rows, others = [], cycle(effort for name, effort in EFFORTS.items() if name != "balanced")
    with_text = {shot.folder for shot in shots if len(shot.truth.bands)}
    for picture in tqdm(_thinned(originals(shots), most), "lines", disable=None):
        weight = picture.weight * (1 if picture.folder in with_text else TEXT_FREE_WEIGHT)
        for effort in (EFFORTS["balanced"], next(others)):
            shot = picture.as_in_use(effort, recipe.scripts)
            likely, proposals = proposals_of(shot, model, recipe, effort)
            search = verify(proposals, NO_BANDS, likely, shot.pyramid, model, effort, Meter())
            found = search.lines
            members = Members.of(found.bands, likely.blobs.properties)
            features = describe_lines(search, found, members, likely.text, shot.pyramid.size, model)
            targets = framing(found.bands, shot)
            known = (targets > FAIR) | ~inside(points_of(found.bands), shot.truth.ignored).any(1)
            shared = (np.full(known.sum(), value) for value in (weight, shot.held_out))
            rows.append((features[known], targets[known], *shared))
    return [np.concatenate(column) for column in zip(*rows, strict=True)]


def _thinned(pictures: Sequence[Shot], most: int | None) -> list[Shot]:
    kept = []
    for _, group in groupby(pictures, lambda shot: shot.folder):
        own = list(group)
        few = spread(own, MOST_PICTURES if own[0].truth.is_exact else most)
        kept += [replace(shot, weight=shot.weight * len(own) / len(few)) for shot in few]
    return kept


def train_scorer(shots: Sequence[Shot], model: Model, recipe: Recipe) -> tuple[bytes, Network]:
    """The scorer, and a stand-in for it that has not seen the held-out pictures.

    A scorer is too sure of the pictures that it learnt from, so the energy is fitted to the stand-in.
    """
    features, targets, weights, held_out = collect_lines(shots, model, recipe)

    def train(rows: np.ndarray | slice) -> bytes:
        return train_perceptron(SCORER, features[rows], targets[rows], weights[rows], recipe.seed)

    return train(slice(None)), Network(train(~held_out))


def tune_scorer(shots: Sequence[Shot], model: Model, recipe: Recipe, base: Base) -> bytes:
    assert base.model.scorer
    features, targets, weights, _ = collect_lines(shots, model, recipe, MOST_IN_TUNING)
    inputs = int(base.model.scorer.takes[1])
    further = features.shape[1] - inputs  # Scripts, which go before the context.
    start = restore_perceptron(base.networks["scorer"], further, len(CONTEXT_FEATURES), inputs=inputs)
    return train_perceptron(SCORER, features, targets, weights, recipe.seed, start)
