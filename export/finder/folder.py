"""Reads a model folder to train from, and writes one, which appears whole or not at all."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from edge_reader.errors import ModelError
from edge_reader.finding.model import FORMAT, MANIFEST, Model, layout_of, load_model, stored_name

from ..training.destination import drafting

NETWORKS = ("gate", "classifier", "ranker", "verifier", "scorer")


@dataclass(frozen=True, slots=True)
class Base:
    """A model that training goes on from, or takes the verifier of."""

    folder: Path
    model: Model
    networks: dict[str, bytes]

    @classmethod
    def load(cls, folder: Path) -> Base:
        model = load_model(folder)
        if model.verifier is None:
            raise ModelError(f"{folder} has no verifier to go on from")
        names = (name for name in NETWORKS if getattr(model, name))
        return cls(
            folder, model, {name: (folder / f"{stored_name(name)}.onnx").read_bytes() for name in names}
        )


def write_model(
    folder: Path, model: Model, networks: Mapping[str, bytes], provenance: Mapping[str, object]
) -> None:
    manifest = {
        "format": FORMAT,
        "scripts": model.scripts,
        "groups": model.groups,
        "networks": [stored_name(name) for name in networks],
        "weights": asdict(model.weights),
        "taper_gain": model.taper_gain,
        "script_odds": model.script_odds,
        "trained_on": provenance,
        "layout": layout_of(model.groups, networks),
    }
    with drafting(folder) as draft:
        for name, network in networks.items():
            (draft / f"{stored_name(name)}.onnx").write_bytes(network)
        (draft / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
