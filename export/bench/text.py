"""From a file to its text: what is read, and in how much time, beside the peers in one run."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any

from edge_reader import Detector
from edge_reader.errors import LabelError
from edge_reader.text import letters

from ..evaluate.texts import TextTally
from ..labels import read_folder
from ..pictures import spread
from ..tables import format_rows
from .listed import HANGUL, read_listed, script_counted
from .peer import SIZES, USUAL_SIDE, NativePeer
from .race import Heat, finder_of, race

OURS = "edge-reader"


def measure(folders: Sequence[str], options: Mapping[str, Any], limit: int | None = None) -> dict[str, Any]:
    heats = [heat for folder in folders for heat in spread(_heats(folder), limit)]
    if not any(letters(text) for heat in heats for text in heat.texts or (x.text for x in heat.labels or ())):
        raise LabelError("these folders have no label with a text, so there is no reading to measure")
    reading: dict[str, Any] = {"threads": 1, **options, "read": True}
    alone = {name: value for name, value in reading.items() if name not in ("reader", "reader_scripts")}
    ours = {OURS: finder_of(Detector(**alone))}
    if alone != reading:
        ours["with the second opinion"] = finder_of(Detector(**reading))
    peers = [NativePeer(size, side) for side in (None, USUAL_SIDE) for size in SIZES]
    standings = race(ours | {peer.name: peer for peer in peers}, heats, from_file=True)
    readers = []
    for name, standing in standings.items():
        tallies = {folder: tally for folder, tally in standing.texts.items() if tally.labels}
        pooled = sum(tallies.values(), TextTally())
        readers.append(
            {
                "name": name,
                "folders": {
                    folder: {"exact": _exact(tally, tally.labels.keys() - {HANGUL}), "labels": tally.labels}
                    for folder, tally in tallies.items()
                },
                "hangul": _exact(pooled, {HANGUL}),
                "cpu_ms": fmean(standing.cpu_ms),
                "times_ours": fmean(standing.cpu_ms) / fmean(standings[OURS].cpu_ms),
            }
        )
    return {"pictures": len(heats), "readers": readers}


def _heats(folder: str) -> list[Heat]:
    if listed := read_listed(folder):
        return [Heat(picture, folder, texts=texts) for picture, texts in listed.items()]
    return [
        Heat(
            each.picture, folder, [replace(label, script=script_counted(label.text)) for label in each.labels]
        )
        for each in read_folder(folder)
    ]


def _exact(tally: TextTally, scripts: Collection[str]) -> float | None:
    count = sum(tally.labels[script] for script in scripts)
    return sum(tally.right[script] for script in scripts) / count if count else None


def to_text(record: dict[str, Any]) -> str:
    rows = [
        [
            reader["name"],
            *(figures["exact"] for figures in reader["folders"].values()),
            reader["hangul"],
            *(f"{reader['cpu_ms']:.1f}", f"{reader['times_ours']:.1f}"),
        ]
        for reader in record["readers"]
    ]
    folders = [Path(folder).name or folder for folder in record["readers"][0]["folders"]]
    table = format_rows(["Read exactly", *folders, "Hangul", "CPU ms", "times ours"], rows)
    return f"{table}\n\nTexts with Hangul count in that column alone. A peer with no size is at its default."
