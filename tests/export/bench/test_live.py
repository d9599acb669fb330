import json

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
    assert 0 < moving["median_ms"] <= moving["p99_ms"]
    assert [point["frame"] for point in memory["checkpoints"]] == list(range(6, 61, 6))
    assert 12 <= memory["detected"] < 60
    assert "60 frames of 320x240" in live.to_text(record)
