"""Gives several finders the same pictures in turn, so that a busy machine slows them all alike."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from edge_reader import Detector

from ..evaluate.texts import TextTally, compare_texts
from ..labels import Label
from ..pictures import load_named
from ..scoring import Tally, compare
from .listed import compare_listed


class Found(NamedTuple):
    quads: Sequence[np.ndarray]
    scripts: Sequence[str] | None = None
    stage_ms: Mapping[str, float] = {}
    texts: Sequence[str | None] | None = None


Runner = Callable[[Any], Found]
"""It takes pixels, or in a race from the file a path."""


class Heat(NamedTuple):
    """One picture of the race."""

    picture: Path
    folder: str = ""
    labels: Sequence[Label] | None = None
    texts: Sequence[str] | None = None
    """What the picture says, if that is known and the places are not."""


@dataclass(slots=True)
class Standing:
    """What one finder did."""

    cpu_ms: list[float] = field(default_factory=list)
    stage_ms: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    """One a labelled folder."""
    texts: dict[str, TextTally] = field(default_factory=lambda: defaultdict(TextTally))


def finder_of(detector: Detector) -> Runner:
    def find(source: np.ndarray | Path) -> Found:
        result = detector.detect(source)
        lines = result.lines
        quads, scripts = [np.array(line.quad) for line in lines], [line.script for line in lines]
        return Found(
            quads, scripts, result.timing_ms, [line.text for line in lines] if detector.reader else None
        )

    return find


def race(
    finders: Mapping[str, Runner], heats: Sequence[Heat], from_file: bool = False
) -> dict[str, Standing]:
    """The time is CPU time, over all threads. Decoding counts only `from_file`, and a first call never."""
    standings = {name: Standing() for name in finders}
    for number, heat in enumerate(tqdm(heats, "racing", leave=False, disable=None)):
        picture = load_named(heat.picture)  # This also names a broken file before a peer meets it.
        source = heat.picture if from_file else picture.pixels
        enlargement = 1 if from_file else picture.width / picture.pixels.shape[1]
        for name, find in finders.items():
            if number == 0:
                find(source)
            start = time.process_time()
            found = find(source)
            standing = standings[name]
            standing.cpu_ms.append(1e3 * (time.process_time() - start))
            for stage, ms in found.stage_ms.items():
                standing.stage_ms[stage].append(ms)
            if heat.labels is not None:
                quads = [quad * enlargement for quad in found.quads]
                standing.tallies[heat.folder] += compare(heat.labels, quads, found.scripts).tally
                if found.texts is not None:
                    standing.texts[heat.folder] += compare_texts(heat.labels, quads, found.texts)
            if heat.texts is not None:
                standing.texts[heat.folder] += compare_listed(heat.texts, found.texts or ())
    return standings
