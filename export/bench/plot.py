"""Draws the frontier: mean F against CPU time."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from edge_reader.formats.atomic import atomic_writer

# Name, colour, marker, and where a caption stands from its point.
SERIES = {
    False: ("edge-reader", "#0072b2", "o", (-12, 9)),
    True: ("PP-OCR detector", "#d55e00", "s", (22, -14)),
}


def plot_frontier(record: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(7, 4.2), dpi=130, layout="constrained")
    axes = figure.subplots()
    for is_peer, (name, colour, marker, offset) in SERIES.items():
        finders = [finder for finder in record["finders"] if finder["is_peer"] == is_peer]
        points = [(finder["cpu_ms"], finder["mean_f"]) for finder in finders]
        axes.plot(*zip(*points, strict=True), color=colour, marker=marker, label=name)
        for finder, point in zip(finders, points, strict=True):
            caption = finder["name"].removeprefix("PP-OCR ")
            axes.annotate(caption, point, offset, textcoords="offset points", ha="center", color=colour)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel(f"CPU time a picture, ms (mean of {record['pictures']} pictures)")
    axes.set_ylabel("Mean F")
    axes.margins(0.1, 0.12)
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    with rc_context({"svg.fonttype": "none"}), atomic_writer(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower())
