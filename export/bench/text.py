"""From photo to text: what is read, and in how much time, beside both peers in one run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from edge_reader import Detector
from edge_reader.errors import LabelError
from edge_reader.text import letters

from ..evaluate.texts import TextTally
from ..labels import Sample
from ..tables import format_rows
from .peer import Peer, TinyPeer
from .race import Heat, finder_of, race


def measure(folders: Mapping[str, Sequence[Sample]], options: Mapping[str, Any]) -> dict[str, Any]:
    heats = [Heat(each.picture, name, each.labels) for name, samples in folders.items() for each in samples]
    if not any(letters(label.text) for heat in heats for label in heat.labels or ()):
        raise LabelError("these folders have no label with a text, so there is no reading to measure")
    reading: dict[str, Any] = {**options, "read": True}
    alone = {name: value for name, value in reading.items() if name not in ("reader", "reader_scripts")}
    ours = {"edge-reader": finder_of(Detector(**alone))}
    if alone != reading:
        ours["with the second opinion"] = finder_of(Detector(**reading))
    small, tiny = Peer(read=True), TinyPeer()
    standings = race({**ours, small.name: small, tiny.name: tiny}, heats)
    readers = [
        {
            "name": name,
            "folders": {folder: tally.figures() for folder, tally in standing.texts.items() if tally.labels},
            "hangul": sum(standing.texts.values(), TextTally()).figures()["exact_by_script"].get("hangul"),
            "cpu_ms": fmean(standing.cpu_ms),
            "times_faster": fmean(standings[small.name].cpu_ms) / fmean(standing.cpu_ms),
        }
        for name, standing in standings.items()
    ]
    return {"pictures": len(heats), "readers": readers}


def to_text(record: dict[str, Any]) -> str:
    rows = [
        [
            *(
                reader["name"],
                *(figures["exact"] for figures in reader["folders"].values()),
                reader["hangul"],
            ),
            *(f"{reader['cpu_ms']:.1f}", f"{reader['times_faster']:.1f}"),
        ]
        for reader in record["readers"]
    ]
    folders = [Path(folder).name or folder for folder in record["readers"][0]["folders"]]
    return format_rows(["Read exactly", *folders, "Hangul", "CPU ms", "times faster"], rows)
