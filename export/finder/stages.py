"""The stages of training in order. Each learns from what the stages before it really put out."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from statistics import fmean

import torch
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from edge_reader.finding.classify.features import cheap
from edge_reader.finding.model import Model, runner_of
from edge_reader.finding.propose.proposals import Proposals
from edge_reader.network import Network
from edge_reader.scripts import Script

from ..training.checkpoint import Checkpoint
from .classifier import train_classifier, train_gate
from .examples import Examples
from .folder import Base
from .ranker import proposals_of, train_ranker
from .recipe import SCRIPT_ODDS, Recipe
from .scorer import train_scorer, tune_scorer
from .shots import Shot
from .trees import widen_classifier
from .verifier import train_verifier
from .weights import fit_taper_gain, fit_weights

log = logging.getLogger(__name__)

Networks = dict[str, bytes]
EVEN_ODDS: Mapping[str, float] = {}


@contextmanager
def _on_one_thread() -> Iterator[None]:
    """Small products are slower on several."""
    with threadpool_limits(1):
        torch.set_num_threads(1)
        yield


@_on_one_thread()
def train_model(
    shots: Sequence[Shot], recipe: Recipe, checkpoint: Checkpoint, base: Base | None = None
) -> tuple[Model, Networks]:
    """From nothing but, perhaps, the verifier of `base`, whose odds of the scripts come with it."""
    seen, held_out = _split(shots)
    networks: Networks = {}
    gate, stand_in, taper_gain, odds = None, None, 1.0, EVEN_ODDS
    if recipe.gate_trees and cheap(recipe.groups):
        networks["gate"] = checkpoint.network("gate", lambda: train_gate(seen, held_out, recipe))
        gate = runner_of("gate")(networks["gate"])
    networks["classifier"] = checkpoint.network(
        "classifier", lambda: train_classifier(seen, held_out, recipe, gate)
    )
    if recipe.ranker:
        verifier = base.networks["verifier"] if base else None
        networks |= _train_on_proposals(seen, networks, recipe, checkpoint, verifier=verifier)
    log.info("training the scorer, and fitting the weights")
    if "verifier" in networks:
        taper_gain = fit_taper_gain(held_out, _model_of(networks, recipe))
        networks["scorer"], stand_in = train_scorer(shots, _model_of(networks, recipe, taper_gain), recipe)
        usual = {name: factor for name, factor in SCRIPT_ODDS.items() if name in recipe.scripts}
        odds = base.model.script_odds if base else usual
    model = _model_of(networks, recipe, taper_gain, odds)
    return replace(model, weights=fit_weights(held_out, replace(model, scorer=stand_in), recipe)), networks


@_on_one_thread()
def tune_model(
    shots: Sequence[Shot], recipe: Recipe, checkpoint: Checkpoint, base: Base
) -> tuple[Model, Networks]:
    """The three networks go on from those of `base`.

    Its trees and the energy's weights stay. They could only be fitted afresh, to far fewer real photos.
    """
    seen, held_out = _split(shots)
    known, scripts, weights = len(base.model.scripts), len(recipe.scripts), base.model.weights
    networks = {name: network for name, network in base.networks.items() if name == "gate"}
    networks["classifier"] = widen_classifier(base.networks["classifier"], known, scripts)
    networks |= _train_on_proposals(seen, networks, recipe, checkpoint, base=base)
    taper_gain = fit_taper_gain(held_out, _model_of(networks, recipe), base.model.taper_gain)
    networks["scorer"] = checkpoint.network(
        "scorer", lambda: tune_scorer(shots, _model_of(networks, recipe, taper_gain), recipe, base)
    )
    geometry = weights.geometry + (fmean(weights.geometry),) * (scripts - known)
    model = _model_of(networks, recipe, taper_gain, base.model.script_odds)
    return replace(model, weights=replace(weights, geometry=geometry)), networks


def _train_on_proposals(
    seen: Sequence[Shot],
    trees: Networks,
    recipe: Recipe,
    checkpoint: Checkpoint,
    *,
    base: Base | None = None,
    verifier: bytes | None = None,
) -> Networks:
    """The ranker, and the verifier if the recipe has one."""

    @cache
    def proposals() -> list[Proposals]:
        model = _model_of(trees, recipe)
        return [proposals_of(shot, model, recipe)[1] for shot in tqdm(seen, "proposals", disable=None)]

    def new_verifier() -> bytes:
        rank = Network(ranker)
        ranked = [replace(made, ranks=rank(made.summaries)[:, 0]) for made in proposals()]
        return train_verifier(Examples(seen, ranked), recipe, checkpoint, base)

    ranker = checkpoint.network("ranker", lambda: train_ranker(seen, proposals(), recipe, base))
    if not recipe.steps:
        return {"ranker": ranker}
    return {"ranker": ranker, "verifier": verifier or checkpoint.network("verifier", new_verifier)}


def _split(shots: Sequence[Shot]) -> tuple[list[Shot], list[Shot]]:
    return [shot for shot in shots if not shot.held_out], [shot for shot in shots if shot.held_out]


def _model_of(
    networks: Mapping[str, bytes],
    recipe: Recipe,
    taper_gain: float = 1.0,
    odds: Mapping[str, float] = EVEN_ODDS,
) -> Model:
    loaded = {name: runner_of(name)(network) for name, network in networks.items()}
    scripts, weights = tuple(map(Script, recipe.scripts)), recipe.starting_weights()
    return Model(scripts, recipe.groups, weights, taper_gain=taper_gain, script_odds=odds, **loaded)
