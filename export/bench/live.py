"""The live benchmark: latency and drops, what a still scene costs, and memory over a long run."""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.errors import CameraError
from edge_reader.live import Live
from edge_reader.live.loop import REST_AFTER_S
from edge_reader.live.writers import JsonLines

from ..tables import format_rows
from .probe import peak_mb

FPS = 30
NOISE = 5  # grey levels, in each channel of each pixel
SWAY_FRAMES = 60
SECONDS = 10.0  # of each timed run
SETTLING_S = REST_AFTER_S + 1  # before each timed run
LONG_RUN = 100_000  # frames
SMALL = (320, 240)
SMALL_STILL_FRAMES = 1940  # after each sway of the long run
CHECKPOINTS = 10


def measure(source: str | None, options: Mapping[str, Any], frames: int = LONG_RUN) -> dict[str, Any]:
    """`source`, if given, takes the place of the drawn moving scene in the run at a camera's pace."""
    detector, sign, rng = Detector(**options), cv2.imread(str(PICTURE)), np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        moving = save(Path(folder, "moving.avi"), swaying(sign), rng)
        still = save(Path(folder, "still.avi"), [sign] * SWAY_FRAMES, rng)
        paced = {
            "moving": at_camera_pace(source or moving, detector),
            "still": at_camera_pace(still, detector),
        }
        cpu_ms = {"moving": cpu_ms_a_frame(moving, detector), "still": cpu_ms_a_frame(still, detector)}
        memory = long_run(save(Path(folder, "long.avi"), two_visits(sign), rng), detector, frames)
    return {"paced": paced, "every_frame_cpu_ms": cpu_ms, "memory": memory}


def swaying(sign: np.ndarray) -> Iterator[np.ndarray]:
    """A hand-held view that ends where it began."""
    height, width = sign.shape[:2]
    for phase in np.linspace(0, 2 * np.pi, SWAY_FRAMES, endpoint=False):
        move = cv2.getRotationMatrix2D((width / 2, height / 2), 3 * np.sin(phase), 1)
        move[:, 2] += 0.04 * width * np.sin([phase, 2 * phase])
        yield cv2.warpAffine(sign, move, (width, height), borderMode=cv2.BORDER_REPLICATE)


def two_visits(sign: np.ndarray) -> Iterable[np.ndarray]:
    """Each begins with a cut, so that its lines are lost, found and read again all through the long run."""
    small = cv2.resize(sign, SMALL, interpolation=cv2.INTER_AREA)
    return chain(*(chain(swaying(scene), [scene] * SMALL_STILL_FRAMES) for scene in (small, 255 - small)))


def save(path: Path, frames: Iterable[np.ndarray], rng: np.random.Generator) -> Path:
    """As a USB camera gives it: Motion JPEG, with fresh noise in each frame."""
    writer = cv2.VideoWriter()
    for frame in frames:
        if not writer.isOpened():
            writer.open(str(path), cv2.VideoWriter.fourcc(*"MJPG"), FPS, frame.shape[1::-1])
        writer.write(cv2.add(frame, NOISE * rng.standard_normal(frame.shape, np.float32), dtype=cv2.CV_8U))
    writer.release()
    return path


def at_camera_pace(source: str | Path, detector: Detector) -> dict[str, float]:
    with Live(source, detector, realtime=True, loop=True) as live:
        frames = iter(live)

        def latencies_for(seconds: float) -> list[float]:
            end, latencies = time.monotonic() + seconds, []
            for frame in frames:
                latencies.append(frame.latency_ms)
                if time.monotonic() > end:
                    return latencies
            raise CameraError(f"{live.name} ended before the measurement did")

        latencies_for(SETTLING_S)
        before, began, cpu_began = live.counters, time.monotonic(), time.process_time()
        latencies = latencies_for(SECONDS)
        return {
            "frames": len(latencies),
            "drops": live.counters.drops - before.drops,
            "budget_misses": live.counters.budget_misses - before.budget_misses,
            "median_ms": median(latencies),
            "p99_ms": float(np.percentile(latencies, 99)),
            "cores": (time.process_time() - cpu_began) / (time.monotonic() - began),
        }


def cpu_ms_a_frame(video: Path, detector: Detector) -> float:
    """Of the whole process, decoding included, from the first frame on."""
    count, began = round(SECONDS * FPS), time.process_time()
    with Live(video, detector, loop=True) as live:
        for _ in islice(live, count):
            pass
    return 1e3 * (time.process_time() - began) / count


def long_run(video: Path, detector: Detector, frames: int) -> dict[str, Any]:
    sightings, checkpoints = 0, []

    def count(_: object) -> None:
        nonlocal sightings
        sightings += 1

    with Live(video, detector, loop=True, on_sighting=count) as live:
        describe, marks = JsonLines(live.name), {frames * (i + 1) // CHECKPOINTS for i in range(CHECKPOINTS)}
        for number, frame in enumerate(islice(live, frames), 1):
            describe(frame)
            if number in marks:
                checkpoints.append({"frame": number, "mb": resident_mb()})
    detected = live.counters.frames - live.counters.still_frames
    return {"frames": frames, "detected": detected, "sightings": sightings, "checkpoints": checkpoints}


def resident_mb() -> float:
    if sys.platform != "linux":
        return peak_mb()
    return int(Path("/proc/self/status").read_text().partition("VmRSS:")[2].split()[0]) * 1024 / 1e6


def to_text(record: dict[str, Any]) -> str:
    paced, cpu_ms, memory = record["paced"], record["every_frame_cpu_ms"], record["memory"]
    head = ["At a camera's pace", "frames", "dropped", "over budget", "median ms", "99% ms", "cores"]
    share = paced["still"]["cores"] / paced["moving"]["cores"]
    scenes = format_rows(head, [[name, *row.values()] for name, row in paced.items()])
    sizes = format_rows(["Frame", "resident MB"], [[*row.values()] for row in memory["checkpoints"]])
    return (
        f"{scenes}\n\n"
        f"A still scene takes {share:.2f} of the CPU of a moving one at a camera's pace,\n"
        f"and {cpu_ms['still'] / cpu_ms['moving']:.2f} when every frame is looked at "
        f"({cpu_ms['still']:.1f} ms against {cpu_ms['moving']:.1f} ms a frame, decoding included).\n\n"
        f"{memory['frames']} frames of {SMALL[0]}x{SMALL[1]}, {memory['detected']} of them detected, "
        f"with {memory['sightings']} sightings:\n{sizes}"
    )
