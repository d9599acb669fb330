"""A model folder: `model.json` and the ONNX files that it names. docs/training.md describes the format."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ModelError
from ..network import Network
from ..scripts import Script
from .classify.features import GROUPS, cheap, feature_names
from .classify.trees import Trees
from .fit.terms import Weights
from .propose._grow import STATISTICS
from .verify import strips
from .verify.scorer import LINE_FEATURES, RIVAL_FEATURES

FORMAT = 2
WITHOUT_RIVALS = 1
"""The format before it, which differs only in that the scorer takes no RIVAL_FEATURES."""
MANIFEST = "model.json"
BUNDLED = Path(__file__).parents[1] / "models"
USUAL_TAPER_GAIN = 2.0  # for a folder that states none
LEAST_NARROWING = 0.05  # line heights
STORED_NAMES = {"scorer": "judge"}
"""What the folder calls a network, where that is not its name in `Model`."""


@dataclass(frozen=True)
class Model:
    scripts: tuple[Script, ...]
    groups: tuple[str, ...]
    """The feature groups that the classifier takes."""
    weights: Weights
    classifier: Network
    """A blob's features to the probability of each script, and last of non-text."""
    gate: Network | None = None
    """The first step of the cascade: a few trees, from the cheap features to text and non-text."""
    ranker: Network | None = None
    """A proposal's summary to its promise."""
    verifier: Network | None = None
    scorer: Network | None = None
    """What is known of a verified line to the probability that it is right."""
    taper_gain: float = 1.0
    """The verifier understates how much a line narrows, since most of its labels are rectangles. This
    factor undoes that."""
    script_odds: Mapping[str, float] = field(default_factory=dict)
    """Factors for the probabilities of scripts that the verifier underrates."""

    @cached_property
    def odds(self) -> np.ndarray:
        """`script_odds`, with a factor for each of `scripts`."""
        return np.array([self.script_odds.get(script, 1) for script in self.scripts], np.float32)

    @property
    def least_narrowing(self) -> float:
        """See `fit_lines`. Where a line's edges are parallel, a verifier places them better than blobs do."""
        return LEAST_NARROWING if self.verifier else 0


def runner_of(network: str) -> type[Network]:
    return Trees if network in ("gate", "classifier") else Network


def stored_name(network: str) -> str:
    return STORED_NAMES.get(network, network)


def layout_of(groups: Sequence[str], networks: Collection[str], version: int = FORMAT) -> dict[str, Any]:
    """The meaning of every number that this version feeds to these networks."""
    layouts = {
        "classifier": feature_names(groups),
        "ranker": STATISTICS,
        "verifier": list(strips.LAYOUT),
        "scorer": LINE_FEATURES + _rival_features(version),
    }
    return {stored_name(name): layout for name, layout in layouts.items() if name in networks}


def _rival_features(version: int) -> list[str]:
    return [] if version == WITHOUT_RIVALS else [f"rivals.{name}" for name in RIVAL_FEATURES]


def load_model(folder: Path) -> Model:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if (version := manifest["format"]) not in (WITHOUT_RIVALS, FORMAT):
            raise ModelError(
                f"{folder} is in model format {version}, and this version reads {WITHOUT_RIVALS} and {FORMAT}"
            )
        groups, scripts = tuple(manifest["groups"]), tuple(map(Script, manifest["scripts"]))
        ours = {stored: name for name, stored in STORED_NAMES.items()}
        names = [ours.get(stored, stored) for stored in manifest["networks"]]
        if not GROUPS.keys() >= set(groups) or manifest["layout"] != layout_of(groups, names, version):
            raise ModelError(
                f"{folder} was trained on another feature layout than this version's; train it again"
            )
        networks = {name: runner_of(name).load(folder / f"{stored_name(name)}.onnx") for name in names}
        if not 0 <= (taper_gain := float(manifest.get("taper_gain", USUAL_TAPER_GAIN))) < math.inf:
            raise ValueError("taper_gain must be zero or more")
        odds = {name: float(factor) for name, factor in dict(manifest.get("script_odds", {})).items()}
        if not all(name in scripts and 0 < factor < math.inf for name, factor in odds.items()):
            raise ValueError("script_odds must give the model's scripts factors above zero")
        weights = Weights.of(manifest["weights"], len(scripts))
        model = Model(scripts, groups, weights, taper_gain=taper_gain, script_odds=odds, **networks)
    except OSError as error:
        raise ModelError(
            f"{folder} is not a model folder: cannot read {MANIFEST} ({error.strerror})"
        ) from error
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{folder / MANIFEST} is damaged: {error!r}") from error
    _check_shapes(model, folder, version)
    return model


def _check_shapes(model: Model, folder: Path, version: int) -> None:
    scripts, features = len(model.scripts), len(feature_names(model.groups))
    if (model.verifier is None) != (model.scorer is None) or (model.verifier and not model.ranker):
        raise ModelError(
            f"{folder / MANIFEST} is damaged: a verifier needs a ranker and a scorer (judge.onnx)"
        )
    widths = {
        "gate": (len(feature_names(cheap(model.groups))), 2),
        "classifier": (features, scripts + 1),
        "ranker": (len(STATISTICS) + features + scripts + 1, 1),
        "verifier": (strips.ROWS, strips.FIRST_SCRIPT + scripts),
        "scorer": (len(LINE_FEATURES) + scripts + len(_rival_features(version)), 1),
    }
    for name, wanted in widths.items():
        network = getattr(model, name)
        if network and (*network.takes[1:2], *network.gives[1:2]) != wanted:
            raise ModelError(
                f"{folder / stored_name(name)}.onnx does not fit {MANIFEST}; they come from different models"
            )
