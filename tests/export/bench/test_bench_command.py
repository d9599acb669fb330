import json
from importlib.util import find_spec
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge_reader.demo import PICTURE
from edge_reader.errors import EdgeReaderError
from edge_reader.finding.effort import EFFORTS
from edge_reader_export.bench import clutter, fresh, growth, race, speed
from edge_reader_export.cli import main

needs_peer = pytest.mark.skipif(not find_spec("rapidocr"), reason="needs rapidocr, from the export extra")


def bench(capsys, *words):
    assert main(["bench", "--json", *map(str, words)]) == 0
    return json.loads(capsys.readouterr().out)


@needs_peer
def test_the_plain_run_times_every_stage_and_a_new_process(capsys, monkeypatch):
    monkeypatch.setattr(speed, "FEWEST_HEATS", 1)
    monkeypatch.setattr(speed, "STARTS", 1)
    record = bench(capsys, "--effort", "fast", "--scripts", "latin,han")
    *stages, total = record["stage_ms"]
    assert total == "total"
    assert "blobs" in stages
    assert "960x720" in speed.to_text(record)


def test_the_ratio_is_of_cpu_times_measured_side_by_side(monkeypatch):
    """On a made-up clock, we take 2 ms for a picture and the peer 10."""
    now = [0.0]

    def taking(seconds):
        def find(_):
            now[0] += seconds
            return race.Found([], [], {"total": 1.0})

        find.name = "a stand-in"
        return find

    monkeypatch.setattr(race, "time", SimpleNamespace(process_time=lambda: now[0]))
    monkeypatch.setattr(speed, "finder_of", lambda _: taking(0.002))
    monkeypatch.setattr(speed, "Peer", lambda read: taking(0.010))
    monkeypatch.setattr(speed, "FEWEST_HEATS", 2)
    monkeypatch.setattr(speed, "STARTS", 1)
    record = speed.measure([PICTURE], {})
    assert [record[key] for key in ("cpu_ms", "peer_cpu_ms", "times_faster")] == pytest.approx([2, 10, 5])


@needs_peer
def test_the_frontier_has_every_effort_and_size_and_draws_them(capsys, tmp_path):
    record = bench(capsys, "--frontier", PICTURE.parent, "--plot", tmp_path / "plot.svg")
    finders = {finder["name"]: finder for finder in record["finders"]}
    assert list(finders) == [*EFFORTS, *(f"PP-OCR {side} px" for side in (192, 256, 320, 640))]
    assert finders["PP-OCR 640 px"]["times_faster"] == 1
    assert min(finders["PP-OCR 320 px"]["mean_f"], finders["balanced"]["mean_f"]) > 0.5
    assert all(caption in (tmp_path / "plot.svg").read_text() for caption in (*EFFORTS, "192 px"))


def test_growth_compares_each_case_with_the_usual_one(capsys, monkeypatch):
    for name, value in {"WIDTH": 320, "HEIGHT": 240, "ROUNDS": 1, "KINDS": ["foliage"]}.items():
        monkeypatch.setattr(growth, name, value)
    record = bench(capsys, "--growth")
    usual, pixels, blobs, _ = record["growth"]
    assert pixels["pixels"] == pytest.approx(10 * usual["pixels"], rel=0.01)
    assert blobs["blobs"] > 3 * usual["blobs"]
    assert pixels["memory_mb"] > usual["memory_mb"]
    assert "foliage, 10x both" in growth.to_text(record)


@pytest.mark.parametrize("kind", clutter.KINDS)
def test_ten_times_the_clutter_has_ten_times_the_edges(kind):
    few, many = (cv2.Canny(clutter.cluttered(kind, 640, 480, share), 80, 160).mean() for share in (0.1, 1))
    assert many / few == pytest.approx(10, rel=0.2)


def test_peak_memory_is_the_new_processs_own_and_not_its_parents():
    ballast = np.ones(300_000_000, np.uint8)
    assert 20 < fresh.cold_start(PICTURE, {}).peak_mb < ballast.nbytes / 1e6


def test_a_process_that_fails_gives_no_figure(tmp_path):
    with pytest.raises(EdgeReaderError, match="status 1"):
        fresh.cold_start(tmp_path / "gone.jpg", {})


@pytest.mark.parametrize(
    "words",
    ["--frontier", "--plot a.png", "--frontier . --plot a.doc", "--frontier . --effort fast", "--growth ."],
)
def test_wrong_usage_is_refused_before_anything_runs(words):
    assert main(["bench", *words.split()]) == 2
