import socket
import time
from contextlib import closing
from dataclasses import replace

import pytest

from edge_reader import EdgeReaderError
from edge_reader.journal import read_entries, read_events
from edge_reader.journal.database import DiskError
from edge_reader.kiosk.camera import PATIENCE_S, STALE_S, LiveView, State
from edge_reader.kiosk.settings_file import load_settings
from edge_reader.sightings import Event, EventKind


@pytest.fixture
def kiosk(serve, live, monkeypatch):
    monkeypatch.setattr("edge_reader.kiosk.camera.STALE_S", 600)
    return serve(camera__source=0, detector__budget_ms=4)


def test_health_follows_the_camera(kiosk, live, until):
    assert kiosk.ask("/healthz").status == 503
    live.show()
    until(lambda: kiosk.ask("/healthz").status == 200)
    live.camera_fault = "camera 0 gives no frames"
    reply = kiosk.ask("/healthz")
    assert (reply.status, reply.json["problems"]) == (503, ["camera 0 gives no frames"])
    assert kiosk.metric("healthy") == 0


def test_a_hung_loop_starves_the_watchdog_sooner_than_a_loose_cable(live, until):
    now = 0
    with closing(LiveView(live.open(0, None, None), lambda: now)) as camera:
        camera.start(lambda frame: None)
        live.show()
        until(lambda: camera.state is State.LIVE)
        assert camera.alive
        now = STALE_S + 1
        assert (camera.state, camera.problem, camera.alive) == (State.LOST, "no frame for 6 s", False)
        live.camera_fault = "there is no camera 0"
        assert camera.alive
        now = PATIENCE_S + 1
        assert not camera.alive


def test_systemd_hears_of_the_start_and_is_fed_only_while_the_loop_lives(serve, live, monkeypatch, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        monkeypatch.chdir(tmp_path)  # A socket's path must be short.
        systemd.bind("notify")
        systemd.settimeout(60)
        monkeypatch.setattr("edge_reader.kiosk.camera.STALE_S", 600)
        monkeypatch.setenv("NOTIFY_SOCKET", "notify")
        monkeypatch.setenv("WATCHDOG_USEC", "200000")
        kiosk = serve(camera__source=0)
        assert [systemd.recv(99) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        monkeypatch.setattr("edge_reader.kiosk.camera.STALE_S", -1)
        systemd.settimeout(0.5)
        with pytest.raises(TimeoutError):
            for _ in range(20):
                systemd.recv(99)
        kiosk.stop()
        systemd.settimeout(60)
        assert b"STOPPING=1" in (systemd.recv(99) for _ in range(20))


def test_the_server_does_not_outlive_its_frame_loop(live, detector):
    from edge_reader.kiosk.server import open_server

    settings = load_settings(None, {"camera.source": 0, "server.port": 0})
    with pytest.raises(EdgeReaderError, match="picamera2"), open_server(settings, detector) as server:
        live.crash(EdgeReaderError("picamera2 is not installed"))
        server.run()


def test_a_missing_video_is_an_error_and_not_a_wait(serve, tmp_path):
    with pytest.raises(EdgeReaderError, match="no such file"):
        serve(camera__source=str(tmp_path / "absent.mp4"))


def test_the_stream_tells_of_results_and_of_a_lost_camera(kiosk, live):
    with kiosk.watch() as take:
        assert take("status")["camera"] == "starting"
        live.show()
        record = take("result")
        assert (record["source"], record["frame"], record["lines"][2]["track"]) == ("platform 2", 0, 2)
        assert "picture" not in record
        live.camera_fault = "unplugged"
        assert {"camera": "lost", "problem": "unplugged"} in (take("status") for _ in range(60))


def test_a_viewer_that_does_not_read_holds_up_nobody_and_skips_ahead(kiosk, live, until, monkeypatch):
    monkeypatch.setattr("edge_reader.kiosk.stream.PICTURE_PERIOD_S", 0)
    with kiosk.watch("?picture=1") as slow, kiosk.watch("?picture=1") as quick:
        for number in range(40):
            live.show()
            assert quick("result")["frame"] == number
        assert len(list(iter(lambda: slow("result")["frame"], 39))) < 30
    until(lambda: kiosk.metric("viewers") == 0)


def test_viewers_are_limited(kiosk, monkeypatch):
    monkeypatch.setattr("edge_reader.kiosk.app.MOST_VIEWERS", 1)
    with kiosk.watch() as take:
        take("status")
        assert kiosk.ask("/v1/live").status == 503


def test_metrics_hold_stages_misses_drops_restarts_and_heat(kiosk, live, photo, until, tmp_path, monkeypatch):
    (zone := tmp_path / "thermal_zone0").mkdir()
    (zone / "type").write_text("cpu-thermal\n")
    (zone / "temp").write_text("61500\n")
    (tmp_path / "thermal_zone1").mkdir()
    monkeypatch.setattr("edge_reader.kiosk.metrics.THERMAL", tmp_path)
    kiosk.ask("/v1/detect", photo)
    live.show()
    until(lambda: kiosk.metric('budget_misses_total{input="camera"}') == 1)
    assert kiosk.metric('stage_seconds_sum{input="upload",stage="blobs"}') == 0.002
    assert (kiosk.metric("frames_dropped_total"), kiosk.metric("camera_restarts_total")) == (3, 2)
    assert kiosk.metric('temperature_celsius{type="cpu-thermal",zone="thermal_zone0"}') == 61.5
    rows = kiosk.ask("/metrics").body.splitlines()
    assert all(row.startswith((b"#", b"edge_reader_")) for row in rows)


def test_a_full_disk_is_unhealthy_while_detection_goes_on(serve, live, photo, sighting, until, tmp_path):
    def full(path):
        raise DiskError("the disk is full")

    kiosk = serve(camera__source=0, journal__path=tmp_path / "seen.db")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("edge_reader.journal.writer.transaction", full)
        live.on_sighting(sighting())
        until(lambda: "the disk is full" in kiosk.ask("/healthz").json["problems"])
        assert kiosk.ask("/v1/detect?keep=0", photo).status == 200
    until(lambda: live.show() or kiosk.ask("/healthz").status == 200)
    assert [entry.source for entry in read_entries(tmp_path / "seen.db")] == ["platform 2"]


def test_stopping_waits_for_as_long_as_sightings_are_being_saved(live, monkeypatch):
    def save_slowly(*_):
        for count in range(1, 16):
            live.counters = replace(live.counters, sightings=count)
            time.sleep(0.1)

    monkeypatch.setattr("edge_reader.kiosk.camera.STOP_S", 1)
    monkeypatch.setattr(type(live), "__exit__", save_slowly)
    with closing(LiveView(live.open(0, None, None))) as camera:
        camera.start(lambda frame: None)
    assert live.counters.sightings == 15


def test_a_viewer_gets_every_event_and_those_that_it_missed_while_away(serve, live, tmp_path):
    def happen(*platforms):
        for platform in platforms:
            live.on_event(Event("platform 2", 1.8e9, EventKind.ADDED, row=("10:30", platform)))
        live.show()

    kiosk = serve(camera__source=0, journal__path=tmp_path / "seen.db")
    happen("0")
    with kiosk.watch() as take:
        take("status")
        happen("1", "2")
        events = [take("event") for _ in range(2)]
    happen("3")
    with kiosk.watch(headers={"Last-Event-ID": events[-1]["id"]}) as take:
        events.append(take("event"))
    assert [(event["kind"], event["row"][1]) for event in events] == [("added", n) for n in "123"]
    assert kiosk.ask("/v1/live", Last_Event_ID="yesterday").status == 400
    kiosk.stop()
    assert len(list(read_events(tmp_path / "seen.db"))) == 4


def test_reading_that_fails_on_every_line_makes_the_kiosk_unhealthy(serve, live, until):
    kiosk = serve(camera__source=0)
    until(lambda: live.show() or kiosk.ask("/healthz").status == 200)
    live.reading_fault = "reading fails on every line"
    assert live.reading_fault in kiosk.ask("/healthz").json["problems"]
