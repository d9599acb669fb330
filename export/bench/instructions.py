"""Instructions a photo on emulated ARM processors, as an estimate for boards that we cannot time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import cv2

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.errors import EdgeReaderError
from edge_reader.workers import usable_cores

from ..pictures import load_named
from ..tables import format_rows
from .emulation import run_counted
from .peer import SIZES, USUAL_SIDE, NativePeer

PYTHONS = Path("build/deploy/arm-python")
"""Where `make arm-python` leaves one Python for each processor."""
PROCESSORS = {"cortex-a72": "Cortex-A72", "cortex-a76": "Cortex-A76"}

Count = Callable[[], int]


def measure(
    pictures: Sequence[Path], options: Mapping[str, Any], pythons: Path = PYTHONS, with_peers: bool = True
) -> dict[str, Any]:
    if not all((pythons / processor).is_file() for processor in PROCESSORS):
        raise EdgeReaderError(
            f"--instructions found no emulated Pythons in {pythons}. "
            "Run `make arm-python` in a checkout, and name the folder that it makes with --arm-python"
        )
    # A bad picture or option shows here at once, and not minutes into the count.
    options = {"read": True, **options, "threads": 1}
    Detector(**options)
    for picture in pictures:
        load_named(picture)

    def emulate(processor: str, work: Callable[..., Any], setting: object) -> Any:
        code = f"from {__name__} import {work.__name__} as work\nresult = work(count, *arguments)"
        return run_counted([pythons / processor], code, pictures, setting)

    with ThreadPoolExecutor(usable_cores()) as pool:
        # The peers compute in 32-bit floats, for which both processors run the same code.
        sizes = SIZES if with_peers and options["read"] else ()
        peers = pool.map(lambda size: emulate("cortex-a72", count_peer, size), sizes)
        ours = pool.map(lambda processor: emulate(processor, count_ours, options), PROCESSORS)
        stages = dict(zip(PROCESSORS, ours, strict=True))
    return {
        "pictures": len(pictures),
        "instructions": stages,
        "peers": [
            {
                "name": name,
                "instructions": total,
                "times_ours": {processor: total / own["total"] for processor, own in stages.items()},
            }
            for name, total in peers
        ],
    }


def count_ours(count: Count, pictures: Sequence[Path], options: Mapping[str, Any]) -> dict[str, int]:
    """Return the mean instructions of each stage, from the file to the result."""
    cv2.setNumThreads(1)
    detector = Detector(**options)
    detector.detect(PICTURE)  # Its signs are in several scripts, so all that loads late is loaded.
    detector.clock = lambda: count() / 1e3  # Each millisecond of a result's timing is then one instruction.
    stages = Counter[str]()
    for picture in pictures:
        start = count()
        timing = detector.detect(picture).timing_ms
        total = count() - start
        stages.update({"load": round(total - timing["total"])})
        stages.update({stage: round(spent) for stage, spent in timing.items()} | {"total": total})
    return {stage: stages[stage] // len(pictures) for stage in sorted(stages, key="total".__eq__)}


def count_peer(count: Count, pictures: Sequence[Path], size: str) -> tuple[str, int]:
    """Return the peer's name, and its mean instructions from the file to the text."""
    peer = NativePeer(size, USUAL_SIDE)
    start = count()
    for picture in pictures:
        peer(picture)
    return peer.name, (count() - start) // len(pictures)


def to_text(record: dict[str, Any]) -> str:
    columns = record["instructions"].values()
    stages = sorted({stage: None for column in columns for stage in column}, key="total".__eq__)
    rows = [[stage, *(f"{column.get(stage, 0) / 1e6:.1f}" for column in columns)] for stage in stages]
    for peer in record["peers"]:
        cells = (f"{peer['instructions'] / 1e6:.0f} ({times:.1f}x)" for times in peer["times_ours"].values())
        rows.append([peer["name"], *cells])
    table = format_rows(["Million instructions a photo", *PROCESSORS.values()], rows)
    return f"{table}\n\nThese are counts under emulation: an estimate, and no board's time."
