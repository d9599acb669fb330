"""The stages of training in order. Each learns from what the stages before it really put out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import torch
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from edge_reader.errors import LabelError, ModelError
from edge_reader.finding.classify.features import cheap
from edge_reader.finding.model import Model, load_model
from edge_reader.finding.network import Network
from edge_reader.scripts import Script

from ..labels import read_folder
from ..pictures import spread
from .classifier import train_classifier, train_gate
from .examples import Examples
from .folder import check_destination, write_model
from .ranker import proposals_of, train_ranker
from .recipe import Recipe
from .scorer import train_scorer
from .verifier import train_verifier
from .views import HELD_OUT_EVERY, View, load_views
from .weights import fit_taper_gain, fit_weights


def train(folders: Sequence[Path], out: Path, recipe: Recipe, verifier_from: Path | None = None) -> None:
    """`verifier_from` is a model folder whose verifier is kept, which saves most of the time."""
    check_destination(out)
    verifier = None if verifier_from is None else _verifier_of(verifier_from, recipe)
    samples = [spread(read_folder(folder), recipe.limit) for folder in folders]
    if max(map(len, samples)) < HELD_OUT_EVERY:
        raise LabelError(f"training needs a folder of {HELD_OUT_EVERY} or more labelled pictures")
    cv2.setNumThreads(1)
    views = load_views(samples, recipe.scripts, recipe.seed, recipe.jobs, alter=recipe.limit is None)
    model, networks = train_model(views, recipe, verifier)
    pictures = [[folder.resolve().name, len(found)] for folder, found in zip(folders, samples, strict=True)]
    write_model(out, model, networks, {"pictures": pictures, "seed": recipe.seed})


def train_model(
    views: Sequence[View], recipe: Recipe, verifier: bytes | None
) -> tuple[Model, dict[str, bytes]]:
    seen, held_out = [view for view in views if not view.held_out], [view for view in views if view.held_out]
    networks: dict[str, bytes] = {}
    scripts, taper_gain, stand_ins = tuple(map(Script, recipe.scripts)), 1.0, None

    def so_far() -> Model:
        loaded = {name: Network(network) for name, network in networks.items()}
        return Model(scripts, recipe.groups, recipe.starting_weights(), taper_gain=taper_gain, **loaded)

    # Small products are slower on several threads.
    with threadpool_limits(1):
        torch.set_num_threads(1)
        gate = None
        if recipe.gate_trees and cheap(recipe.groups):
            networks["gate"] = train_gate(seen, held_out, recipe)
            gate = Network(networks["gate"])
        networks["classifier"] = train_classifier(seen, held_out, recipe, gate)
        if recipe.ranker:
            model = so_far()
            proposals = [
                proposals_of(view, model, recipe)[1] for view in tqdm(seen, "proposals", disable=None)
            ]
            networks["ranker"] = train_ranker(seen, proposals, recipe)
        if recipe.ranker and recipe.steps:
            if verifier is None:
                ranker = Network(networks["ranker"])
                proposals = [replace(made, ranks=ranker(made.summaries)[:, 0]) for made in proposals]
                verifier = train_verifier(Examples(seen, proposals, recipe.seed), recipe)
            networks["verifier"] = verifier
            taper_gain = fit_taper_gain(held_out, so_far())
            networks["scorer"], stand_ins = train_scorer(held_out, so_far(), recipe)
        model = so_far()
        return replace(model, weights=fit_weights(held_out, model, recipe, stand_ins)), networks


def _verifier_of(folder: Path, recipe: Recipe) -> bytes:
    model = load_model(folder)
    if model.verifier is None or model.scripts != recipe.scripts:
        raise ModelError(f"{folder} has no verifier for the scripts {', '.join(recipe.scripts)}")
    return (folder / "verifier.onnx").read_bytes()
