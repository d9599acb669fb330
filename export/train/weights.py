"""Fits the energy's weights: one at a time, to the F of whole detections on held-out pictures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from edge_reader.finding import stages
from edge_reader.finding.bands import NO_BANDS, quads_of
from edge_reader.finding.budget import Meter
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.fit.fusion import fuse_in_layers
from edge_reader.finding.fit.members import Members
from edge_reader.finding.fit.minimise import fit_lines
from edge_reader.finding.fit.terms import Candidates, Weights
from edge_reader.finding.model import Model

from ..scoring import Tally, compare
from .classifier import draw
from .ranker import proposals_of
from .recipe import Recipe
from .views import View

MOST_PICTURES = 700
FACTORS = {"share": (0.75, 0.88, 1.13, 1.3)}
OTHER_FACTORS = (0.4, 2.2)
LEAST_GAIN = 5e-4  # Anything less is noise, and not worth leaving the starting value for.
RECALL_WORTH = 0.4  # against precision. The altered copies hold much that is too small to read.
SCRIPT_WORTH, FALSE_LINE_COST = 0.2, 0.03  # against F


@dataclass(frozen=True, slots=True)
class Problem:
    """All that the energy needs for one picture."""

    view: View
    likely: stages.Likely
    candidates: Candidates
    members: Members


def problem_of(view: View, model: Model, recipe: Recipe) -> Problem:
    likely, proposals = proposals_of(view, model, recipe)
    if not model.verifier:
        return Problem(view, likely, *stages.take_on_trust(proposals, likely, model, recipe.method))
    search = stages.verify(proposals, NO_BANDS, view.pyramid, model, EFFORTS["balanced"], Meter())
    return Problem(view, likely, *stages.judge(search, likely, view.pyramid, model))


def _weighted_f(tally: Tally) -> float:
    weighted = RECALL_WORTH * tally.precision + tally.recall
    return (1 + RECALL_WORTH) * tally.precision * tally.recall / weighted if weighted else 0


def merit(problems: Sequence[Problem], weights: Weights, scripts: Sequence[str]) -> float:
    tallies: dict[int, Tally] = defaultdict(Tally)
    for each in problems:
        looks, probabilities = each.likely.blobs.looks, each.likely.probabilities
        lines, named = fit_lines(
            each.candidates, each.members, looks, probabilities, weights, fuse_in_layers, 1
        )
        tallies[each.view.folder] += compare(
            each.view.labels, quads_of(lines.bands), [scripts[i] for i in named]
        ).tally
    with_text = [tally for tally in tallies.values() if tally.labels]
    false_lines = sum(tally.false_lines_per_picture for tally in tallies.values() if not tally.labels)
    mean_f = float(np.mean([_weighted_f(tally) for tally in with_text] or [0]))
    return mean_f + SCRIPT_WORTH * sum(with_text, Tally()).script_recall - FALSE_LINE_COST * false_lines


def variations(weights: Weights, name: str) -> Iterator[Weights]:
    for factor in FACTORS.get(name, OTHER_FACTORS):
        if name == "geometry":
            for scaled in (np.ones(len(weights.geometry)), *np.eye(len(weights.geometry))):
                yield replace(weights, geometry=tuple((weights.geometry * factor**scaled).tolist()))
        else:
            yield replace(weights, **{name: getattr(weights, name) * factor})


def fit_weights(held_out: Sequence[View], model: Model, recipe: Recipe) -> Weights:
    """Start from the model's weights."""
    if not recipe.fitted:
        return model.weights
    chosen = draw(
        np.array([view.weight for view in held_out]), MOST_PICTURES, np.random.default_rng(recipe.seed)
    )
    problems = [problem_of(held_out[i], model, recipe) for i in tqdm(chosen, "problems", disable=None)]
    best, highest = model.weights, merit(problems, model.weights, recipe.scripts)
    for name in tqdm(recipe.fitted, "weights", disable=None):
        for weights in variations(best, name):
            if (value := merit(problems, weights, recipe.scripts)) > highest + LEAST_GAIN:
                best, highest = weights, value
    return best
