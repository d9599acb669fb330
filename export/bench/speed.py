"""The plain benchmark: each stage's time, the ratio to the peer, the start-up time and the memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from edge_reader import Detector

from ..pictures import load_named
from ..tables import format_rows
from .fresh import cold_start
from .peer import Peer
from .race import Heat, finder_of, race

FEWEST_HEATS = 20  # a few pictures are shown again and again
STARTS = 3


def measure(pictures: Sequence[Path], options: Mapping[str, Any]) -> dict[str, Any]:
    options = {"read": True, **options}
    ours, peer = finder_of(Detector(**options)), Peer(read=options["read"])
    heats = [Heat(picture) for picture in pictures] * -(-FEWEST_HEATS // len(pictures))
    own, theirs = race({"ours": ours, "peer": peer}, heats).values()
    largest = max(pictures, key=lambda path: path.stat().st_size)
    starts = [cold_start(largest, options) for _ in range(STARTS)]
    picture = load_named(largest)
    # A stage that did not run on some picture took no time there.
    stages = {name: ms + [0.0] * (len(heats) - len(ms)) for name, ms in own.stage_ms.items()}
    return {
        "pictures": len(pictures),
        "stage_ms": {name: _summary(stages[name]) for name in sorted(stages, key="total".__eq__)},
        "cpu_ms": fmean(own.cpu_ms),
        "peer": peer.name,
        "peer_cpu_ms": fmean(theirs.cpu_ms),
        "times_faster": fmean(theirs.cpu_ms) / fmean(own.cpu_ms),
        "cold_start": {
            "width": picture.width,
            "height": picture.height,
            "first_result_s": median(start.first_result_s for start in starts),
            "peak_mb": max(start.peak_mb for start in starts),
        },
    }


def _summary(ms: Sequence[float]) -> dict[str, float]:
    return {"mean": fmean(ms), "median": median(ms), "p99": float(np.percentile(ms, 99))}


def to_text(record: dict[str, Any]) -> str:
    rows = [[name, *(f"{ms:.2f}" for ms in row.values())] for name, row in record["stage_ms"].items()]
    start = record["cold_start"]
    return (
        f"{format_rows(['Stage, ms on the clock', 'mean', 'median', '99%'], rows)}\n\n"
        f"CPU time a picture: {record['cpu_ms']:.1f} ms against {record['peer_cpu_ms']:.1f} ms for "
        f"{record['peer']}, or {record['times_faster']:.1f} times as fast\n"
        f"A new process on a {start['width']}x{start['height']} picture: "
        f"first result after {start['first_result_s']:.2f} s, peak memory {start['peak_mb']:.0f} MB"
    )
