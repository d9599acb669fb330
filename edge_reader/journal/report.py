"""Entries as one HTML file that needs nothing beside it: the crops are inside, and it has no script."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter
from collections.abc import Iterable
from html import escape
from importlib.resources import files
from typing import TextIO

from ..formats.overlay import colour_of
from ..formats.text import printable
from .entry import Entry


def write_html(entries: Iterable[Entry], out: TextIO) -> None:
    head, middle, tail = (files(__package__) / "report.html").read_text("utf-8").split("<!-- cut -->")
    counts: Counter[str] = Counter()
    out.write(head)
    for entry in entries:
        counts[entry.line.script] += 1
        out.write(_row(entry))
    # The totals are known only now. The style sheet lifts them above the table.
    totals = (f"{_badge(script)} {count:,}" for script, count in counts.most_common())
    summary = f"{counts.total():,} sighting{'' if counts.total() == 1 else 's'}"
    out.write(middle + "".join(f"<span>{part}</span>" for part in (summary, *totals)) + tail)


def _row(entry: Entry) -> str:
    line = entry.line
    crop = f'<img alt="" src="data:image/jpeg;base64,{b64encode(entry.crop).decode()}">' if entry.crop else ""
    position = "{:.5f}, {:.5f}".format(*entry.position) if entry.position else ""
    cells = (
        entry.id,
        crop,
        _text(line.text or ""),
        _badge(line.script),
        f"{line.score:.2f}",
        f"{entry.local_time:%F %T %z}",
        _text(entry.source),
        position,
    )
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>\n"


def _badge(script: str) -> str:
    blue, green, red = colour_of(script)
    return f'<b style="background:#{red:02x}{green:02x}{blue:02x}">{_text(script)}</b>'


def _text(text: str) -> str:
    return escape(printable(text))
