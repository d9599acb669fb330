import json
from contextlib import nullcontext
from itertools import count
from types import SimpleNamespace

import pytest

from edge_reader_export.bench import live
from edge_reader_export.cli import main


def test_the_live_run_has_latency_cost_and_memory(capsys, monkeypatch):
    for name, value in {
        "SECONDS": 0.3,
        "SETTLING_S": 0.1,
        "SWAY_FRAMES": 6,
        "SMALL_STILL_FRAMES": 24,
    }.items():
        monkeypatch.setattr(live, name, value)
    assert main(["bench", "--live", "--frames", "60", "--effort", "fast", "--json"]) == 0
    record = json.loads(capsys.readouterr().out)
    moving, memory = record["paced"]["moving"], record["memory"]
    assert moving["frames"] > 0
    assert [point["frame"] for point in memory["checkpoints"]] == list(range(6, 61, 6))
    assert 12 <= memory["detected"] < 60
    assert "60 frames of 320x240" in live.to_text(record)


def test_latencies_are_summed_up_without_the_frames_of_settling(monkeypatch):
    """On a made-up clock a frame comes each second, and frame n is n ms late."""
    clock = SimpleNamespace(now=0, process_time=lambda: clock.now / 4, monotonic=lambda: clock.now)

    class Frames:
        counters = SimpleNamespace(drops=0, budget_misses=0)

        def __iter__(self):
            for clock.now in count(1):
                yield SimpleNamespace(latency_ms=clock.now)

    fakes = {"time": clock, "Live": lambda *_, **__: nullcontext(Frames()), "SETTLING_S": 9, "SECONDS": 100}
    for name, value in fakes.items():
        monkeypatch.setattr(live, name, value)
    record = live.at_camera_pace("any", None)
    assert [record[key] for key in ("frames", "median_ms", "p99_ms", "cores")] == pytest.approx(
        [101, 61, 110, 0.25]
    )
