"""One line on how the loop is doing."""

from __future__ import annotations

from collections import deque
from statistics import median

from .loop import Counters, LiveFrame

WINDOW_S = 2.0


class Status:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, float, bool]] = deque(maxlen=1000)
        """The time, latency and stillness of each frame."""

    def add(self, frame: LiveFrame, now: float) -> None:
        self._recent.append((now, frame.latency_ms, frame.still))

    def describe(self, counters: Counters, fault: str | None, now: float) -> str:
        if fault:
            return f"no camera: {fault}"
        recent = [entry for entry in self._recent.copy() if entry[0] > now - WINDOW_S]
        if len(recent) < 2:
            return "waiting for frames"
        times, latencies, stills = zip(*recent, strict=True)
        parts = [
            f"{(len(times) - 1) / max(times[-1] - times[0], 1e-3):.1f} frames/s",
            f"latency {median(latencies):.0f} ms",
            f"{counters.drops} dropped",
            counters.budget_misses and f"{counters.budget_misses} over budget",
            counters.camera_restarts and f"{counters.camera_restarts} restarts",
            stills[-1] and "still",
        ]
        return ", ".join(part for part in parts if isinstance(part, str))
