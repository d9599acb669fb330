"""What /metrics reports."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ..result import Result

PREFIX = "edge_reader"
SECONDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.035, 0.05, 0.075, 0.1, 0.15, 0.25, 0.5, 1, 2.5)
THERMAL = Path("/sys/class/thermal")


class Metrics(Collector):
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self._watched: list[tuple[str, str, Callable[[], float]]] = []
        self._stages = Histogram(
            f"{PREFIX}_stage_seconds",
            "Time in each stage",
            ["input", "stage"],
            buckets=SECONDS,
            registry=registry,
        )
        self._misses = Counter(
            f"{PREFIX}_budget_misses",
            "Pictures that took longer than the budget",
            ["input"],
            registry=registry,
        )
        self._cut_short = Counter(
            f"{PREFIX}_cut_short",
            "Pictures on which the budget cut the work short",
            ["input"],
            registry=registry,
        )
        self.uploads = Counter(f"{PREFIX}_uploads", "Uploads by HTTP status", ["status"], registry=registry)
        self.sightings = Counter(f"{PREFIX}_sightings", "Tracks, and lines of kept photos", registry=registry)
        for counter in (self._misses, self._cut_short):
            counter.labels("camera"), counter.labels("upload")
        ProcessCollector(PREFIX, registry=registry)
        registry.register(self)

    def watch(self, name: str, meaning: str, read: Callable[[], float]) -> None:
        """Report a number that another part keeps. A name that ends in `_total` is a counter."""
        self._watched.append((f"{PREFIX}_{name}", meaning, read))

    def observe(self, origin: str, result: Result, budget_ms: float | None) -> None:
        for stage, ms in result.timing_ms.items():
            self._stages.labels(origin, stage).observe(ms / 1e3)
        self._cut_short.labels(origin).inc(result.cut_short)
        self._misses.labels(origin).inc(budget_ms is not None and result.timing_ms["total"] > budget_ms)

    def collect(self) -> Iterator[Metric]:
        for name, meaning, read in self._watched:
            yield (CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily)(
                name, meaning, read()
            )
        heat = GaugeMetricFamily(
            f"{PREFIX}_temperature_celsius", "Each thermal zone", labels=["zone", "type"]
        )
        for zone in sorted(THERMAL.glob("thermal_zone*")):
            with suppress(OSError, ValueError):
                kind = (zone / "type").read_text().strip()
                heat.add_metric([zone.name, kind], int((zone / "temp").read_text()) / 1e3)
        yield heat

    def render(self) -> bytes:
        return generate_latest(self._registry)
