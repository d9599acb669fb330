"""Figures as a table for the terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from edge_reader.formats.text import printable


def format_rows(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The first column is a name and stands to the left. None is a figure that does not apply."""
    cells = [[_cell(value) for value in row] for row in (head, *rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, figures, widths)]).rstrip() for name, *figures in cells
    )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) <= 1 else f"{value:.1f}"
    return "-" if value is None else printable(str(value))
