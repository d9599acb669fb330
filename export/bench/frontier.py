"""Accuracy against time: every effort beside the peer at several sizes, from one run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from edge_reader import Detector
from edge_reader.errors import LabelError
from edge_reader.finding.effort import EFFORTS

from ..labels import Sample
from ..scoring import Tally, mean_f
from ..tables import format_rows
from .peer import SIDES, USUAL_SIDE, Peer
from .race import Heat, Standing, finder_of, race


def measure(folders: Mapping[str, Sequence[Sample]], options: Mapping[str, Any]) -> dict[str, Any]:
    heats = [Heat(each.picture, name, each.labels) for name, samples in folders.items() for each in samples]
    if all(label.ignored for heat in heats for label in heat.labels or ()):
        raise LabelError("these folders have no labelled text, so there is no F to measure")
    ours = {effort: finder_of(Detector(**options, effort=effort)) for effort in EFFORTS}
    peers = {side: Peer(side) for side in SIDES}
    standings = race(ours | {peer.name: peer for peer in peers.values()}, heats)
    reference_ms = fmean(standings[peers[USUAL_SIDE].name].cpu_ms)
    return {
        "pictures": len(heats),
        "finders": [
            {"name": name, "is_peer": name not in ours, **_figures(standing, reference_ms)}
            for name, standing in standings.items()
        ],
    }


def _figures(standing: Standing, reference_ms: float) -> dict[str, Any]:
    tallies = standing.tallies
    total = sum(tallies.values(), Tally())
    text_free = sum((tally for tally in tallies.values() if not tally.labels), Tally())
    return {
        "f": {folder: tally.f for folder, tally in tallies.items() if tally.labels},
        "mean_f": mean_f(tallies.values()),
        "cpu_ms": fmean(standing.cpu_ms),
        "times_faster": reference_ms / fmean(standing.cpu_ms),
        "script_recall": total.script_recall if total.confusion else None,
        "false_lines_per_text_free_picture": text_free.false_lines_per_picture
        if text_free.pictures
        else None,
    }


def to_text(record: dict[str, Any]) -> str:
    finders = record["finders"]
    rows = [
        [
            *(finder["name"], *finder["f"].values(), finder["mean_f"]),
            *(f"{finder['cpu_ms']:.1f}", f"{finder['times_faster']:.1f}"),
            *(finder["script_recall"], finder["false_lines_per_text_free_picture"]),
        ]
        for finder in finders
    ]
    folders = [Path(folder).name or folder for folder in finders[0]["f"]]
    head = ["F", *folders, "mean", "CPU ms", "times faster", "script recall", "false without text"]
    return format_rows(head, rows)
