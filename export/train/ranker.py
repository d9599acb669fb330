"""Trains the ranker, which says from a proposal's blobs alone whether the verifier should see it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from edge_reader.finding import stages
from edge_reader.finding.bands import ANGLE, HEIGHT, LENGTH
from edge_reader.finding.budget import Meter
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.model import Model

from .classifier import blobs_of
from .recipe import Recipe
from .torch_tools import train_rater
from .truth import Truth, centres, inside, offsets
from .views import View


def proposals_of(view: View, model: Model, recipe: Recipe) -> tuple[stages.Likely, stages.Proposals]:
    effort = EFFORTS["balanced"]
    passed = stages.pass_gate(blobs_of(view, recipe), view.pyramid, model.gate, model.groups, effort, Meter())
    likely = stages.classify(passed, view.pyramid, model, effort)
    return likely, stages.make_proposals(likely, model.ranker, effort, effort.most_likely)


def promise(bands: np.ndarray, truth: Truth) -> np.ndarray:
    """From 0 to 1: how well a strip along each band would show a line, or enough to find the rest."""
    where = offsets(centres(bands), truth.bands)
    turn = bands[:, [ANGLE]] - truth.bands[:, ANGLE]
    length, height = bands[:, [LENGTH]], bands[:, [HEIGHT]]
    true_length, true_height = truth.bands[:, LENGTH], truth.bands[:, HEIGHT]

    def overlap(distance: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.clip((a + b) / 2 - abs(distance), 0, np.minimum(a, b))

    along, across = overlap(where.real, length, true_length), overlap(where.imag, height, true_height)
    framing = np.clip((across / (height + true_height - across) - 0.35) / 0.25, 0, 1)
    aim = np.clip((0.5 - abs(np.sin(turn))) / 0.3, 0, 1) * np.clip(
        2 - abs(np.sin(turn)) * length / true_height, 0.3, 1
    )
    return (framing * aim * np.sqrt(along / length) * (0.5 + 0.5 * along / true_length)).max(1, initial=0)


def train_ranker(views: Sequence[View], proposals: Sequence[stages.Proposals], recipe: Recipe) -> bytes:
    rows = []
    for view, made in zip(tqdm(views, "targets", disable=None), proposals, strict=True):
        targets = promise(made.bands, view.truth)
        known = (targets > 0) | ~inside(centres(made.bands), view.truth.ignored).any(1)
        rows.append((made.summaries[known], targets[known], np.full(known.sum(), view.weight)))
    summaries, targets, weights = map(np.concatenate, zip(*rows, strict=True))
    return train_rater("ranker", summaries, targets, weights, 96, 4, 0.02, recipe.seed)
