"""A model folder: `model.json` and the ONNX files that it names. docs/training.md describes the format."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import ModelError
from ..network import Network
from ..scripts import Script, info_of
from .classify.features import GROUPS, cheap, feature_names
from .classify.trees import Trees
from .fit.terms import Weights
from .propose._grow import STATISTICS
from .tables import names_of
from .verify import strips
from .verify._line_features import RIVALS, SETTING, TABLE
from .verify._trace_lines import MEASURES

FORMAT = 3
LINE_FEATURES = [*names_of(MEASURES), *names_of(SETTING)]
RIVAL_FEATURES = [f"rivals.{name}" for name in names_of(RIVALS)]
TABLE_FEATURES = [f"table.{name}" for name in names_of(TABLE)]
CONTEXT_FEATURES = RIVAL_FEATURES + TABLE_FEATURES
"""The scorer takes LINE_FEATURES, the probability of each script, and then these."""
ADDED_SINCE = {1: CONTEXT_FEATURES, 2: TABLE_FEATURES, FORMAT: []}
"""For each format that can be loaded, the scorer's last features, which that format did not yet have."""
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

    @property
    def odds(self) -> np.ndarray:
        """`script_odds`, with a factor for each of `scripts`."""
        return np.array([self.script_odds.get(script, 1) for script in self.scripts], np.float32)

    @property
    def stacks(self) -> np.ndarray:
        """Whether each of `scripts` may be written in columns."""
        return np.array([info_of(script).square for script in self.scripts])

    @property
    def least_narrowing(self) -> float:
        """See `fit_lines`. Where a line's edges are parallel, a verifier places them better than blobs do."""
        return LEAST_NARROWING if self.verifier else 0


def runner_of(network: str) -> type[Network]:
    return Trees if network in ("gate", "classifier") else Network


def stored_name(network: str) -> str:
    return STORED_NAMES.get(network, network)


def layout_of(groups: Sequence[str], networks: Collection[str]) -> dict[str, Any]:
    """The meaning of every number that this version feeds to these networks."""
    layouts = {
        "classifier": feature_names(groups),
        "ranker": STATISTICS,
        "verifier": list(strips.LAYOUT),
        "scorer": LINE_FEATURES + CONTEXT_FEATURES,
    }
    return {stored_name(name): layout for name, layout in layouts.items() if name in networks}


class _OlderScorer(Network):
    """A scorer of an earlier format. It takes today's features, and ignores the `added` last ones."""

    def __init__(self, source: Path, added: int) -> None:
        super().__init__(source)
        self._known = int(self.takes[1])
        self.takes = [self.takes[0], self._known + added]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return super().__call__(values[:, : self._known])


def load_model(folder: Path) -> Model:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if (added := ADDED_SINCE.get(manifest["format"])) is None:
            raise ModelError(
                f"{folder} is in model format {manifest['format']}, and this version reads 1 to {FORMAT}"
            )
        groups, scripts = tuple(manifest["groups"]), tuple(map(Script, manifest["scripts"]))
        ours = {stored: name for name, stored in STORED_NAMES.items()}
        names = [ours.get(stored, stored) for stored in manifest["networks"]]
        if "scorer" in names:
            manifest["layout"][stored_name("scorer")] += added
        if not GROUPS.keys() >= set(groups) or manifest["layout"] != layout_of(groups, names):
            raise ModelError(
                f"{folder} was trained on another feature layout than this version's; train it again"
            )
        networks = {name: runner_of(name).load(folder / f"{stored_name(name)}.onnx") for name in names}
        if added and "scorer" in names:
            networks["scorer"] = _OlderScorer(folder / f"{stored_name('scorer')}.onnx", len(added))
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
    except (KeyError, OverflowError, TypeError, ValueError) as error:
        raise ModelError(f"{folder / MANIFEST} is damaged: {error!r}") from error
    _check_shapes(model, folder)
    return model


def _check_shapes(model: Model, folder: Path) -> None:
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
        "scorer": (len(LINE_FEATURES) + scripts + len(CONTEXT_FEATURES), 1),
    }
    for name, wanted in widths.items():
        network = getattr(model, name)
        if network and (*network.takes[1:2], *network.gives[1:2]) != wanted:
            raise ModelError(
                f"{folder / stored_name(name)}.onnx does not fit {MANIFEST}; they come from different models"
            )
