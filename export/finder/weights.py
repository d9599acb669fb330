"""Fits the numbers that travel with a model: the taper gain, and the energy's weights."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from tqdm import tqdm

from edge_reader.finding.bands import NO_BANDS, quads_of
from edge_reader.finding.budget import Meter
from edge_reader.finding.classify.cascade import Likely
from edge_reader.finding.effort import EFFORTS
from edge_reader.finding.fit.members import Members
from edge_reader.finding.fit.minimise import fit_lines
from edge_reader.finding.fit.terms import Candidates, Weights
from edge_reader.finding.model import USUAL_TAPER_GAIN, Model
from edge_reader.finding.paper.stages import take_on_trust
from edge_reader.finding.tables import points_of, take
from edge_reader.finding.verify._agenda import LATER_MARGIN
from edge_reader.finding.verify.scorer import score
from edge_reader.finding.verify.search import verify
from edge_reader.finding.verify.strips import count_columns
from edge_reader.finding.verify.verifier import Findings, Verifier

from ..scoring import Tally, compare
from .classifier import sample_by_weight
from .ranker import proposals_of
from .recipe import Recipe
from .shots import Shot, originals
from .truth import is_narrowing

TAPER_GAINS = [tenths / 10 for tenths in range(41)]
LEAST_TAPERS = 100  # Fewer lines than this cannot tell the gain.
EFFORT = EFFORTS["balanced"]
MOST_PICTURES = 700
# What a weight is multiplied by, to see whether another value does better.
FACTORS = {"share": (0.75, 0.88, 1.13, 1.3)}
OTHER_FACTORS = (0.4, 2.2)
MOST_MOVES = 3  # of one weight in a row. The best value may lie more than one factor away.
LEAST_GAIN = 3e-3  # Anything less is noise, and not worth leaving the starting value for.
SCRIPT_WORTH, FALSE_LINE_COST = 0.2, 0.03  # against F


@dataclass(frozen=True, slots=True)
class Problem:
    """All that the energy needs for one picture."""

    shot: Shot
    likely: Likely
    candidates: Candidates
    members: Members


def fit_taper_gain(held_out: Sequence[Shot], model: Model, usual: float = USUAL_TAPER_GAIN) -> float:
    """The gain with the least absolute error on lines that plainly narrow, and whose labels show it exactly.

    Lines that do not narrow are left out. They are the many, and would ask for no gain at all.
    """
    assert model.verifier
    pairs = []
    for shot in (shot for shot in held_out if shot.truth.is_exact):
        labels = take(shot.truth.bands, is_narrowing(shot.truth.bands))
        if not len(labels):
            continue
        asked = Findings.unseen(labels, np.ones(len(labels)), len(model.scripts))
        seen = Verifier(model.verifier, 1, shot.pyramid.planes).look(
            asked, count_columns(labels, LATER_MARGIN)
        )
        for label, centre in zip(labels, points_of(labels), strict=True):
            misses = abs(points_of(seen.bands) - centre) + abs(seen.bands["length"] - label["length"])
            same = (misses < label["height"]) & (np.cos(seen.bands["angle"] - label["angle"]) > 0)
            aspect = label["length"] / label["height"]
            pairs += [(taper * aspect, label["taper"] * aspect) for taper in seen.bands["taper"][same]]
    if len(pairs) < LEAST_TAPERS:
        return usual
    said, true = np.array(pairs).T
    errors = [np.abs(gain * said - true).sum() for gain in TAPER_GAINS]
    return TAPER_GAINS[int(np.argmin(errors))]


def problem_of(shot: Shot, model: Model, recipe: Recipe) -> Problem:
    likely, proposals = proposals_of(shot, model, recipe)
    if not model.verifier:
        return Problem(shot, likely, *take_on_trust(proposals, likely, model, recipe.method.tall))
    search = verify(proposals, NO_BANDS, likely, shot.pyramid, model, EFFORT, Meter())
    return Problem(shot, likely, *score(search, likely, shot.pyramid, model))


def merit(problems: Sequence[Problem], model: Model, weights: Weights, recipe: Recipe) -> float:
    """How good the detections are with these weights, and the chooser that the model will run with."""
    tallies: dict[int, Tally] = defaultdict(Tally)
    for each in problems:
        lines, named = fit_lines(
            each.candidates,
            each.members,
            each.likely,
            weights,
            recipe.method.choose,
            refits=EFFORT.refits,
            least_narrowing=model.least_narrowing,
        )
        scripts = [recipe.scripts[i] for i in named]
        tallies[each.shot.folder] += compare(each.shot.labels, quads_of(lines.bands), scripts).tally
    with_text = [tally for tally in tallies.values() if tally.labels]
    false_lines = sum(tally.false_lines_per_picture for tally in tallies.values() if not tally.labels)
    mean_f = float(np.mean([tally.f for tally in with_text] or [0]))
    return mean_f + SCRIPT_WORTH * sum(with_text, Tally()).script_recall - FALSE_LINE_COST * false_lines


def variations(weights: Weights, name: str) -> Iterator[Weights]:
    for factor in FACTORS.get(name, OTHER_FACTORS):
        if name == "geometry":
            for scaled in (np.ones(len(weights.geometry)), *np.eye(len(weights.geometry))):
                yield replace(weights, geometry=tuple((weights.geometry * factor**scaled).tolist()))
        else:
            yield replace(weights, **{name: getattr(weights, name) * factor})


def fit_weights(held_out: Sequence[Shot], model: Model, recipe: Recipe) -> Weights:
    """Vary the weights one at a time, for the F of whole detections on pictures new to the model."""
    if not (recipe.fitted and (shots := originals(held_out))):
        return model.weights
    chosen = sample_by_weight(
        np.array([shot.weight for shot in shots]), MOST_PICTURES, np.random.default_rng(recipe.seed)
    )
    problems = [
        problem_of(shots[i].as_in_use(EFFORT, recipe.scripts), model, recipe)
        for i in tqdm(chosen, "problems", disable=None)
    ]
    best, highest = model.weights, merit(problems, model, model.weights, recipe)
    for name in tqdm(recipe.fitted, "weights", disable=None):
        for _ in range(MOST_MOVES):
            before = best
            for weights in variations(before, name):
                if (value := merit(problems, model, weights, recipe)) > highest + LEAST_GAIN:
                    best, highest = weights, value
            if best is before:
                break
    return best
