"""Measures what each stage costs on this device, so that a budget holds from the first picture."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from ..images import Picture
from .budget import Cost, Meter

REPEATS = 3
FIT_WITHOUT_REFIT = 0.65
STAGES = ("scale", "blobs", "gate", "classify", "propose", "verify", "fit")


def small_print(width: int, height: int) -> Picture:
    """A page with about as many blobs and lines as a picture of its size can have."""
    rng = np.random.default_rng(0)
    page = np.full((height, width, 3), 230, np.uint8)
    for y in range(14, height, 18):
        words = "".join(rng.choice(list("abcdefghkmnoprstuvw    "), width // 7))
        cv2.putText(page, words, (4, y), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (90, 20, 20), 1, cv2.LINE_AA)
    return Picture(page, width, height)


def measure_costs(find: Callable[[Picture, Meter], object], area: int) -> dict[str, Cost]:
    """Time a tiny picture and a crowded one, and draw a line through each stage's two times."""
    height = round((area * 3 / 8) ** 0.5)
    tiny, crowded = (
        _time(find, picture) for picture in (small_print(64, 24), small_print(height * 4 // 3, height))
    )
    costs = {}
    for stage in STAGES:
        (few, short), (many, long) = tiny.get(stage, (0, 0)), crowded.get(stage, (0, 0))
        each = max(long - short, 1e-6) / max(many - few, 1)
        costs[stage] = Cost(max(short - each * few, 0), each)
    # Time is kept back only for what the last stage cannot leave out. Its refit asks whether any is left.
    return costs | {"fit": replace(costs["fit"], fixed=FIT_WITHOUT_REFIT * costs["fit"].fixed)}


def _time(find: Callable[[Picture, Meter], object], picture: Picture) -> dict[str, tuple[float, float]]:
    """The units and the least seconds of each stage's first lap."""
    best: dict[str, tuple[float, float]] = {}
    for _ in range(REPEATS):
        meter = Meter()
        find(picture, meter)
        for stage, lap in {stage: (units, seconds) for stage, units, seconds in reversed(meter.laps)}.items():
            best[stage] = min(best.get(stage, lap), lap)
    return best
