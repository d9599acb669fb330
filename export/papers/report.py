"""The paper's measures as part of `evaluate`'s JSON object, and as tables."""

from __future__ import annotations

from statistics import fmean, harmonic_mean
from typing import Any

from ..tables import format_rows
from .measures import NON_TEXT, PaperTrial, Shares

PUBLISHED_RATE = 0.8335
TITLES = {
    "real_base": "line area, real base",
    "artificial_base": "line area, artificial base",
    "characters": "characters",
}


def to_record(trial: PaperTrial) -> dict[str, Any]:
    counts = trial.confusion
    classes = [*sorted({name for pair in counts for name in pair} - {NON_TEXT}), NON_TEXT]
    rows = {actual: {taken: counts[actual, taken] for taken in classes} for actual in classes}
    recalls = {name: row[name] / sum(row.values()) for name, row in rows.items() if any(row.values())}
    return {
        "blob_confusion": rows,
        "blob_recalls": recalls,
        "blob_recall": fmean(recalls.values()) if counts else None,
        "blob_rate": sum(counts[name, name] for name in classes) / counts.total() if counts else None,
        "real_base": _means(trial.real),
        "artificial_base": _means(trial.artificial),
        "characters": _means(trial.characters),
    }


def _means(shares: Shares) -> dict[str, float]:
    precision, recall = fmean(shares.precisions or [0]), fmean(shares.recalls or [0])
    return {"precision": precision, "recall": recall, "f": float(harmonic_mean([precision, recall]))}


def to_text(record: dict[str, Any]) -> str:
    confusion = record["blob_confusion"]
    blank = [""] * len(confusion)
    rows = [[name, *row.values(), record["blob_recalls"].get(name)] for name, row in confusion.items()]
    rows += [
        ["mean", *blank, record["blob_recall"]],
        ["all blobs", *blank, record["blob_rate"]],
        ["all blobs, in the paper", *blank, PUBLISHED_RATE],
    ]
    shares = [[title, *record[name].values()] for name, title in TITLES.items()]
    return "\n\n".join(
        [
            format_rows(["Blobs, classified as", *confusion, "right"], rows),
            format_rows(["Against character boxes", "precision", "recall", "F"], shares),
        ]
    )
