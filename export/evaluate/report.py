"""Evaluations as one JSON object, and that object as tables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..scoring import Tally, mean_f
from ..tables import format_rows
from .evaluation import Evaluation

VERSION = 2
TEXT_FIGURES = ("exact", "character_recall", "character_precision")


def to_record(evaluations: Sequence[Evaluation]) -> dict[str, Any]:
    total = sum((each.tally for each in evaluations), Tally())
    scripts = sorted({script for pair in total.confusion for script in pair})
    return {
        "version": VERSION,
        "folders": [_folder(each) for each in evaluations],
        "mean_f": mean_f(each.tally for each in evaluations),
        "script_recall": total.script_recall if total.confusion else None,
        "script_recalls": total.script_recalls,
        "confusion": {a: {b: total.confusion[a, b] for b in scripts} for a in total.script_recalls},
        "reading": {each.name: each.texts.figures() for each in evaluations if each.texts.labels},
    }


def _folder(evaluation: Evaluation) -> dict[str, Any]:
    tally = evaluation.tally
    shares = ("precision", "recall", "f", "strict_f")
    return {
        "folder": evaluation.name,
        "pictures": tally.pictures,
        "labels": tally.labels,
        **{name: getattr(tally, name) if tally.labels else None for name in shares},
        "false_lines_per_picture": tally.false_lines_per_picture,
        "surviving": {stage: n / tally.labels for stage, n in evaluation.surviving.items() if tally.labels},
    }


def to_text(record: dict[str, Any]) -> str:
    folders = record["folders"]
    rows = [[value for name, value in folder.items() if name != "surviving"] for folder in folders]
    if len(folders) > 1:
        rows.append(["mean", "", "", "", "", record["mean_f"], "", ""])
    head = ["Lines", "pictures", "labels", "precision", "recall", "F", "strict F", "false a picture"]
    tables = [format_rows(head, rows)]
    if stages := [(folder["folder"], folder["surviving"]) for folder in folders if folder["surviving"]]:
        rows = [[name, *shares.values()] for name, shares in stages]
        tables.append(format_rows(["Labels surviving", *stages[0][1]], rows))
    if confusion := record["confusion"]:
        found = list(next(iter(confusion.values())))
        rows = [
            [script, *row.values(), record["script_recalls"][script]] for script, row in confusion.items()
        ]
        rows.append(["mean", *[""] * len(found), record["script_recall"]])
        tables.append(format_rows(["Labelled, found as", *found, "recall"], rows))
    if reading := record["reading"]:
        scripts = sorted({script for figures in reading.values() for script in figures["exact_by_script"]})
        rows = [
            [name, *(figures[key] for key in TEXT_FIGURES), *map(figures["exact_by_script"].get, scripts)]
            for name, figures in reading.items()
        ]
        tables.append(format_rows(["Text", *(key.replace("_", " ") for key in TEXT_FIGURES), *scripts], rows))
    return "\n\n".join(tables)
