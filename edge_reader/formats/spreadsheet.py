"""CSV with a row for each line."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from itertools import chain
from typing import Any, TextIO

from .geometry import row_numbers, sign_numbers
from .records import line_record
from .report import Failure, Report, successes
from .text import spreadsheet_cell

CORNERS = ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")
COLUMNS = ("source", "page", "line", "script", "score", "text", "text_score", "vertical", *CORNERS)
MEANINGS = {f"meaning_{tag}": tag for tag in ("en", "ko", "ja", "zh-Hans", "zh-Hant")}
SIGN_COLUMNS = ("sign", "language", "romanized", *MEANINGS, "row", "direction")


def write_csv(reports: Iterable[Report | Failure], out: TextIO) -> None:
    writer = csv.DictWriter(out, COLUMNS + SIGN_COLUMNS, extrasaction="ignore")
    writer.writeheader()
    for report in successes(reports):
        signs, rows = sign_numbers(report.result), row_numbers(report.result)
        for number, line in enumerate(report.result.lines, 1):
            about = {
                "source": report.source,
                "page": report.page,
                "line": number,
                "sign": signs.get(number - 1),
                "row": rows.get(number - 1),
            }
            writer.writerow(cells_of(about | line_record(line)))


def values_of(record: dict[str, Any]) -> dict[str, Any]:
    """Return a JSON record as a row, so that a column looks the same in every table that has it."""
    row = dict(record)
    if quad := row.pop("quad", None):
        row.update(zip(CORNERS, chain(*quad), strict=True))
    if meaning := row.pop("meaning", None):
        row.update({name: meaning.get(tag) for name, tag in MEANINGS.items()})
    for name, value in row.items():
        if isinstance(value, bool):
            row[name] = int(value)
        elif isinstance(value, list):
            row[name] = joined(value)
    return row


def cells_of(record: dict[str, Any]) -> dict[str, Any]:
    """Return `values_of` for a CSV file, in which a text must not pass for a formula."""
    values = values_of(record).items()
    return {name: spreadsheet_cell(value) if isinstance(value, str) else value for name, value in values}


def joined(items: list[Any]) -> str:
    """Return a list as one cell: `a | b`, or `a | b / c | d` for a list of rows."""
    if items and isinstance(items[0], list):
        return " / ".join(map(joined, items))
    return " | ".join(map(str, items))
