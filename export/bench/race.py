"""Gives several finders the same pictures in turn, so that a busy machine slows them all alike."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from edge_reader import Detector

from ..evaluate.texts import TextTally, compare_texts
from ..labels import Label
from ..pictures import load_named
from ..scoring import Tally, compare


class Found(NamedTuple):
    quads: Sequence[np.ndarray]
    scripts: Sequence[str] | None = None
    stage_ms: Mapping[str, float] = {}
    texts: Sequence[str | None] | None = None


Runner = Callable[[np.ndarray], Found]


class Heat(NamedTuple):
    """One picture of the race."""

    picture: Path
    folder: str = ""
    labels: Sequence[Label] | None = None


@dataclass(slots=True)
class Standing:
    """What one finder did."""

    cpu_ms: list[float] = field(default_factory=list)
    stage_ms: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    tallies: dict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    """One a labelled folder."""
    texts: dict[str, TextTally] = field(default_factory=lambda: defaultdict(TextTally))


def finder_of(detector: Detector) -> Runner:
    def find(pixels: np.ndarray) -> Found:
        result = detector.detect(pixels)
        lines = result.lines
        quads, scripts = [np.array(line.quad) for line in lines], [line.script for line in lines]
        return Found(
            quads, scripts, result.timing_ms, [line.text for line in lines] if detector.reader else None
        )

    return find


def race(finders: Mapping[str, Runner], heats: Sequence[Heat]) -> dict[str, Standing]:
    """Decoding is not timed, nor is each finder's first call. The time is CPU time, over all threads."""
    standings = {name: Standing() for name in finders}
    for number, heat in enumerate(tqdm(heats, "racing", leave=False, disable=None)):
        picture = load_named(heat.picture)
        enlargement = picture.width / picture.pixels.shape[1]
        for name, find in finders.items():
            if number == 0:
                find(picture.pixels)
            start = time.process_time()
            found = find(picture.pixels)
            standing = standings[name]
            standing.cpu_ms.append(1e3 * (time.process_time() - start))
            for stage, ms in found.stage_ms.items():
                standing.stage_ms[stage].append(ms)
            if heat.labels is not None:
                quads = [quad * enlargement for quad in found.quads]
                standing.tallies[heat.folder] += compare(heat.labels, quads, found.scripts).tally
                if found.texts is not None:
                    standing.texts[heat.folder] += compare_texts(heat.labels, quads, found.texts)
    return standings
