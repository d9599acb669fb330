"""A model folder: `model.json` and the ONNX files that it names. docs/training.md describes the format."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import ModelError
from ..scripts import Script
from .classify.features import GROUPS, cheap, feature_names
from .fit.terms import Weights
from .network import Network
from .propose import proposals
from .verify import judge, strips

FORMAT = 1
MANIFEST = "model.json"
BUNDLED = Path(__file__).parents[1] / "models"


@dataclass(frozen=True, slots=True)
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
    judge: Network | None = None
    """What is known of a verified line to the probability that it is right."""


def layout_of(groups: Sequence[str], networks: Collection[str]) -> dict[str, Any]:
    """The meaning of every number that this version feeds to these networks."""
    layouts = {
        "classifier": feature_names(groups),
        "ranker": proposals.STATISTICS,
        "verifier": list(strips.LAYOUT),
        "judge": judge.CLUES,
    }
    return {name: layout for name, layout in layouts.items() if name in networks}


def load_model(folder: Path, threads: int = 1) -> Model:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise ModelError(
                f"{folder} is in model format {manifest['format']}, and this version reads {FORMAT}"
            )
        groups, scripts = tuple(manifest["groups"]), tuple(map(Script, manifest["scripts"]))
        if not GROUPS.keys() >= set(groups) or manifest["layout"] != layout_of(groups, manifest["networks"]):
            raise ModelError(
                f"{folder} was trained on another feature layout than this version's; train it again"
            )
        networks = {name: _load_network(folder / f"{name}.onnx", threads) for name in manifest["networks"]}
        model = Model(scripts, groups, Weights.of(manifest["weights"], len(scripts)), **networks)
    except OSError as error:
        raise ModelError(
            f"{folder} is not a model folder: cannot read {MANIFEST} ({error.strerror})"
        ) from error
    except (KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{folder / MANIFEST} is damaged: {error!r}") from error
    _check_shapes(model, folder)
    return model


def _load_network(path: Path, threads: int) -> Network:
    # The others are too small to gain from threads.
    return Network.load(path, threads if path.stem == "verifier" else 1)


def _check_shapes(model: Model, folder: Path) -> None:
    scripts, features = len(model.scripts), len(feature_names(model.groups))
    if (model.verifier is None) != (model.judge is None) or (model.verifier and not model.ranker):
        raise ModelError(f"{folder / MANIFEST} is damaged: a verifier needs a ranker and a judge")
    widths = {
        "gate": (len(feature_names(cheap(model.groups))), 2),
        "classifier": (features, scripts + 1),
        "ranker": (len(proposals.STATISTICS) + features + scripts + 1, 1),
        "verifier": (strips.ROWS, strips.FIRST_SCRIPT + scripts),
        "judge": (len(judge.CLUES) + scripts, 1),
    }
    for name, wanted in widths.items():
        network = getattr(model, name)
        if network and (*network.takes[1:2], *network.gives[1:2]) != wanted:
            raise ModelError(f"{folder / name}.onnx does not fit {MANIFEST}; they come from different models")
