"""Trains the variants of a model that the ablation needs, each in a small part of the usual time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from edge_reader.finding.model import Model
from edge_reader.finding.pipeline import Finder

from ..finder.recipe import RECIPES
from ..labels import Sample
from ..pictures import spread

if TYPE_CHECKING:
    from ..finder.shots import Shot

PICTURES = 160  # of each folder
REDUCED = replace(RECIPES["default"], rows=50_000, trees=24, steps=0, fitted=())
UNVERIFIED_FITTED = ("share", "line", "share", "line", "classifier")
UNVERIFIED_PICTURES = 200


class Variants:
    """Nothing is loaded, and torch is not imported, until a variant is asked for."""

    def __init__(self, model: Model, folders: Sequence[Sequence[Sample]]) -> None:
        self._model, self._folders = model, folders
        self._recipe = replace(REDUCED, scripts=model.scripts, groups=model.groups)

    @cached_property
    def _shots(self) -> list[Shot]:
        from ..finder.shots import load_shots

        return load_shots(self._folders, self._recipe.scripts, self._recipe.seed, 1, alter=False)

    def retrained(self, **changed: Any) -> Finder:
        """A new classifier and ranker. The rest is kept: training it on so little would only add noise."""
        from ..finder.stages import train_model
        from ..training.checkpoint import Checkpoint

        recipe = replace(self._recipe, **changed)
        with TemporaryDirectory() as scratch:
            fresh, _ = train_model(self._shots, recipe, Checkpoint(Path(scratch), ()))
        kept = self._model
        model = replace(
            fresh,
            verifier=kept.verifier,
            scorer=kept.scorer,
            weights=kept.weights,
            taper_gain=kept.taper_gain,
            script_odds=kept.script_odds,
        )
        return Finder(method=recipe.method, model=model)

    def unverified(self) -> Finder:
        """The ranker's score is then a line's quality, so the energy's weights are fitted to it afresh."""
        from ..finder.weights import fit_weights

        model = replace(self._model, verifier=None, scorer=None)
        recipe = replace(self._recipe, fitted=UNVERIFIED_FITTED)
        weights = fit_weights(spread(self._shots, UNVERIFIED_PICTURES), model, recipe)
        return Finder(model=replace(model, weights=weights))
