"""CSV with a row for each line."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from itertools import chain
from typing import TextIO

from .geometry import sign_numbers
from .records import line_record
from .report import Failure, Report, successes
from .text import spreadsheet_cell

CORNERS = ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")
COLUMNS = ("source", "page", "line", "script", "score", "text", "text_score", "vertical", *CORNERS)
MEANINGS = {f"meaning_{tag}": tag for tag in ("en", "ko", "ja", "zh-Hans", "zh-Hant")}
SIGN_COLUMNS = ("sign", "language", "romanized", *MEANINGS)


def write_csv(reports: Iterable[Report | Failure], out: TextIO) -> None:
    writer = csv.DictWriter(out, COLUMNS + SIGN_COLUMNS, extrasaction="ignore")
    writer.writeheader()
    for report in successes(reports):
        signs = sign_numbers(report.result)
        for number, line in enumerate(report.result.lines, 1):
            row = line_record(line)
            row.update(zip(CORNERS, chain(*row["quad"]), strict=True))
            row.update(source=spreadsheet_cell(report.source), page=report.page, line=number)
            row.update(text=spreadsheet_cell(line.text or ""), vertical=int(line.vertical))
            row.update(sign=signs.get(number - 1), romanized=spreadsheet_cell(line.romanized or ""))
            row.update(
                {name: spreadsheet_cell((line.meaning or {}).get(tag, "")) for name, tag in MEANINGS.items()}
            )
            writer.writerow(row)
