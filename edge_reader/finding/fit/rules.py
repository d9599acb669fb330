"""Ends a line at a painted rule, such as the one between two destinations on a board."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..scaling import Pyramid
from ._rules import find_rules
from .terms import Candidates

# In line heights.
PADDING = 0.08  # between the ink and a line's new end
LEAST_INK = 0.05


def split_at_rules(lines: Candidates, scripts: np.ndarray, pyramid: Pyramid) -> tuple[Candidates, np.ndarray]:
    """Each part keeps its line's edges, quality and script."""
    if not (rules := find_rules(pyramid.planes, lines.bands)):
        return lines, scripts
    ends = [[-length / 2, length / 2] for length in lines.bands["length"]]
    for line, *gap in rules:
        ends[line][-1:-1] = lines.bands["height"][line] * np.add(gap, (PADDING, -PADDING))
    sources = np.repeat(np.arange(len(lines)), [len(each) // 2 for each in ends])
    starts, stops = np.concatenate(ends).reshape(-1, 2).T
    # A line that only overshoots onto a rule has nothing beyond it.
    has_ink = stops - starts > (PADDING + LEAST_INK) * lines.bands["height"][sources]
    sources, starts, stops = sources[has_ink], starts[has_ink], stops[has_ink]
    parts, middles = lines[sources], (starts + stops) / 2
    bands = parts.bands.copy()
    bands["x"] += middles * np.cos(bands["angle"])
    bands["y"] += middles * np.sin(bands["angle"])
    bands["height"] += middles * bands["taper"]
    bands["length"] = stops - starts
    return replace(parts, bands=bands), scripts[sources]
