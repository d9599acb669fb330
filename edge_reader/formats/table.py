"""A result for a person to read in a terminal."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TextIO
from unicodedata import east_asian_width

from ..result import Line, Result
from .geometry import angle, row_numbers, sign_numbers
from .report import Failure, Report, successes
from .text import english, marked_text, printable


def format_table(result: Result, title: str | None = None) -> str:
    """A summary and then a row for each line, with no newline at the end."""
    summary = summarise(result) if title is None else f"{printable(title)}: {summarise(result)}"
    if not result.lines:
        return summary
    signs = sign_numbers(result) if len(result.signs) > 1 else {}
    has_table = any(len(row) > 1 for sign in result.signs for row in sign.rows)
    in_sign = row_numbers(result) if has_table else {}
    rows = [cells(k + 1, signs.get(k), in_sign.get(k), line) for k, line in enumerate(result.lines)]
    names = [name for name in rows[0] if any(row[name] for row in rows)]
    rows.insert(0, {name: name for name in names})
    widths = {name: max(columns_of(row[name]) for row in rows) for name in names}

    def aligned(name: str, cell: str) -> str:
        padding = " " * (widths[name] - columns_of(cell))
        return (
            cell + padding if name in ("script", "arrow", "text", "romanized", "meaning") else padding + cell
        )

    body = ("  " + "  ".join(aligned(name, row[name]) for name in names).rstrip() for row in rows)
    return "\n".join([summary, *body])


def columns_of(text: str) -> int:
    """East Asian characters take two columns of a terminal."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def summarise(result: Result) -> str:
    count = len(result.lines)
    parts = ["1 line" if count == 1 else f"{count or 'no'} lines", f"{result.width}x{result.height}"]
    if "total" in result.timing_ms:
        parts.append(f"{result.timing_ms['total']:.0f} ms")
    if result.cut_short:
        parts.append("cut short by the budget")
    return ", ".join(parts)


def cells(number: int, sign: int | None, row: int | None, line: Line) -> dict[str, str]:
    a, b, c, d = line.quad
    x, y = (round(sum(values) / 4) for values in zip(*line.quad, strict=True))
    width, height = (math.dist(a, b) + math.dist(d, c)) / 2, (math.dist(a, d) + math.dist(b, c)) / 2
    return {
        "#": str(number),
        "sign": "" if sign is None else str(sign),
        "row": "" if row is None else str(row),
        "track": "" if line.track is None else str(line.track),
        "script": str(line.script),
        "score": f"{line.score:.2f}",
        "centre": f"{x},{y}",
        "size": f"{width:.0f}x{height:.0f}",
        "angle": "vertical" if line.vertical else str(angle(line.quad)),
        "arrow": line.direction.symbol if line.direction else "",
        "text": marked_text(line),
        "romanized": printable(line.romanized or ""),
        "meaning": english(line),
    }


def write_table(reports: Iterable[Report | Failure], out: TextIO) -> None:
    for index, report in enumerate(successes(reports)):
        out.write(("\n" if index else "") + format_table(report.result, report.title) + "\n")
