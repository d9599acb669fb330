import os
import subprocess
import sys
import threading
import time

import cv2
import numpy as np
import pytest

from edge_reader.demo import PICTURE
from edge_reader.errors import CameraError
from edge_reader.live import Live, reporter
from edge_reader.options import Options


@pytest.fixture
def two_signs(sign, film, save_video):
    scenes = [sign("EXIT 4", "GATE")] * 20 + [sign("Seoul", seed=1)] * 4
    return save_video([film(scene, 2 * i) for i, scene in enumerate(scenes)])


def test_a_file_gives_every_frame_with_its_position(two_signs, bright_text):
    live = Live(two_signs, bright_text())
    frames = list(live)
    assert [frame.number for frame in frames] == list(range(24))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(24) / 30)
    assert (live.counters.frames, live.counters.drops) == (24, 0)


def test_decoding_ahead_changes_no_frame_and_leaves_no_thread(two_signs, bright_text):
    def play(threads):
        (detector := bright_text()).options = Options(threads=threads)
        for frame in Live(two_signs, detector):
            is_ahead = any(thread.name.startswith("decoder") for thread in threading.enumerate())
            assert is_ahead == (threads > 1)
            yield frame.number, frame.time, frame.pixels.tobytes(), frame.result.lines

    assert list(play(2)) == list(play(1))


def test_a_file_plays_to_its_end_after_the_main_thread_has_returned(two_signs, bright_text):
    program = """
import sys, threading
from edge_reader import Detector
from edge_reader.live import Live
live = Live(sys.argv[1], Detector(threads=2))
def late():
    threading.main_thread().join()
    print([frame.number for frame in live])
threading.Thread(target=late).start()
"""
    said = subprocess.check_output([sys.executable, "-c", program, two_signs], text=True, timeout=60)
    assert said == f"{[frame.number for frame in Live(two_signs, bright_text())]}\n"


def test_each_track_is_reported_once_with_its_place_in_the_video(two_signs, bright_text):
    sightings, began = [], time.time()
    list(Live(two_signs, bright_text(), on_sighting=sightings.append))
    assert sorted((s.line.track, s.video_time) for s in sightings) == [(1, 0), (2, 0), (3, 0.667)]
    assert all(s.source == str(two_signs) and began <= s.time <= time.time() for s in sightings)


def test_a_still_scene_is_reported_while_it_lasts(sign, film, save_video, bright_text, eventually):
    sightings = []
    video = save_video([film(sign("EXIT 4")) for _ in range(5)])
    with Live(video, bright_text(), loop=True, on_sighting=sightings.append) as live:
        frame = next(
            frame for frame in iter(live) if frame.number == 60 and not eventually(lambda: sightings)
        )
        assert (frame.still, frame.time) == (True, pytest.approx(2))
    assert len(sightings) == 1


@pytest.mark.parametrize("realtime", [False, True])
def test_a_slow_callback_holds_up_a_file_but_not_a_camera(
    sign, film, save_video, bright_text, monkeypatch, caplog, realtime
):
    monkeypatch.setattr(reporter, "MOST_BACKLOG", 1)
    scenes = [sign("EXIT 4", "GATE", "Seoul")] * 10 + [np.zeros_like(sign())] * 40
    video, release = save_video([film(scene) for scene in scenes], fps=10), threading.Event()
    monkeypatch.setattr("edge_reader.live.tracking.track.REMEMBERED_S", 0)
    monkeypatch.setattr(reporter, "CONFIRMING_HITS", 1)
    live = Live(
        video, bright_text(), realtime=realtime, on_sighting=lambda _: release.wait(60 if realtime else 0.05)
    )
    for _ in live:
        if live.counters.lost_sightings:
            release.set()
            live.stop()
    assert live.counters.sightings + live.counters.lost_sightings == 3
    assert bool(live.counters.lost_sightings) == ("came too fast" in caplog.text) == realtime


def test_the_sharpest_crop_is_reported_after_the_focus_has_hunted(sign, film, save_video, bright_text):
    scene = sign("Seoul 10:45")

    def crop_of(blurs):
        sightings, lines = [], bright_text().detect(scene).lines
        video = save_video([film(scene, blur=blur) for blur in blurs])
        list(Live(video, bright_text(lambda *_: lines), on_sighting=sightings.append))
        (sighting,) = sightings
        return cv2.Laplacian(sighting.crop, cv2.CV_32F).std()

    # A look that is very unlike the track's must hold for a moment before it is taken for the same line.
    hunt = [7] * 20 + [5, 3] + [1] * 6 + [3, 5] + [7] * 5
    assert crop_of(hunt) == pytest.approx(crop_of([1] * 5), rel=0.15)


def test_a_line_that_slides_into_view_is_reported_whole(sign, film, save_video, bright_text):
    sightings, scene = [], sign("Seoul 10:45")
    video = save_video([film(scene, x) for x in [310] * 15 + list(range(310, 120, -8))])
    list(Live(video, bright_text(), on_sighting=sightings.append))
    (sighting,) = sightings
    assert np.ptp(sighting.line.quad, axis=0) == pytest.approx(
        np.ptp(bright_text().detect(scene).lines[0].quad, axis=0), abs=5
    )


def test_an_error_in_the_callback_reaches_the_caller(two_signs, bright_text):
    with pytest.raises(ZeroDivisionError):
        list(Live(two_signs, bright_text(), on_sighting=lambda _: 1 / 0))


def test_realtime_keeps_the_files_pace_and_drops_what_is_late(two_signs, bright_text, eventually):
    began = time.monotonic()
    live = Live(two_signs, bright_text(), realtime=True)
    eventually(lambda: live.counters.drops == 23)
    assert time.monotonic() - began >= 23 / 30
    assert [frame.number for frame in live] == [23]


def test_budget_misses_are_counted(two_signs, bright_text):
    for budget_ms, misses in ((1e-6, 24), (1e6, 0), (None, 0)):
        live = Live(two_signs, bright_text(budget_ms=budget_ms))
        list(live)
        assert live.counters.budget_misses == misses


@pytest.mark.parametrize("method", [Live.stop, Live.close])
@pytest.mark.parametrize("realtime", [False, True])
def test_another_thread_ends_it_and_no_thread_is_left(two_signs, bright_text, eventually, method, realtime):
    before = set(threading.enumerate())
    live = Live(two_signs, bright_text(), realtime=realtime, loop=True)
    runner = threading.Thread(target=lambda: sum(1 for _ in live))
    runner.start()
    eventually(lambda: live.counters.frames > 2)
    method(live)
    eventually(lambda: set(threading.enumerate()) <= before)


def test_a_program_that_never_closes_it_exits_cleanly_with_its_sightings(save_video):
    program = (
        "import sys; from edge_reader.live import Live;"
        "frames = iter(Live(sys.argv[1], realtime=True, loop=True, on_sighting=print));"
        "[next(frames) for _ in range(3)]"
    )
    words = [sys.executable, "-X", "utf8", "-c", program, save_video([cv2.imread(str(PICTURE))])]
    done = subprocess.run(words, capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"Sighting(" in done.stdout


def test_with_wait_a_missing_source_is_a_fault_until_it_comes(
    two_signs, bright_text, eventually, quick_retries
):
    late = two_signs.with_name("late.avi")
    with Live(late, bright_text(), realtime=True, loop=True, wait=True) as live:
        eventually(lambda: "no such file" in (live.camera_fault or ""))
        two_signs.rename(late)
        frames = iter(live)
        assert next(frames).result.lines
        assert live.camera_fault is None


@pytest.mark.parametrize(
    "name", ["서울역 1.avi", "12:30 a@b.avi", "clip%03d.avi", "rtsp:x.avi", "~draft.avi"]
)
def test_a_files_name_is_only_a_name(sign, save_video, bright_text, name, monkeypatch):
    monkeypatch.chdir(save_video([sign("EXIT")] * 3, name).parent)
    assert len(list(Live(name, bright_text()))) == 3


@pytest.mark.parametrize("realtime", [False, True])
def test_what_is_no_video_is_refused_with_its_cause(tmp_path, bright_text, realtime, capfd):
    for name in ("empty.mp4", os.fsdecode(b"\xff.avi")):
        (tmp_path / name).touch()
    causes = {
        "gone.mp4": "no such file",
        "": "is a folder",
        "empty.mp4": "not a video",
        "\udcff.avi": "not a video",
    }
    for name, cause in causes.items():
        with pytest.raises(CameraError, match=cause):
            Live(tmp_path / name, bright_text(), realtime=realtime)
    assert capfd.readouterr() == ("", "")


def test_a_cut_off_video_is_said_to_be(sign, save_video, bright_text, caplog):
    video = save_video([sign("EXIT")] * 20, fps=10)
    list(Live(video, bright_text()))
    assert not caplog.text
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    assert 0 < len(list(Live(video, bright_text()))) < 20
    assert "may be cut off" in caplog.text
