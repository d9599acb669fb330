import itertools
import queue
import threading
import time
from contextlib import closing

import numpy as np
import pytest

from edge_reader.errors import CameraError
from edge_reader.live import Live, loop
from edge_reader.live.capture import feeds
from edge_reader.live.capture.camera import Source
from edge_reader.live.capture.feeds import NewestFrame

PIXELS = np.zeros((8, 8, 3), np.uint8)


class Scripted:
    """Gives or raises what the test puts in, and hangs when there is nothing."""

    fps, position, patience_s = 30.0, None, 60

    def __init__(self, *steps):
        self.steps = queue.Queue()
        self.opened_at, self.closes, self.skips = [], 0, 0
        self.source = Source("the camera", self.open)
        self.put(*steps)

    def put(self, *steps):
        for step in steps:
            self.steps.put(step)

    def open(self):
        self.opened_at.append(time.monotonic())
        return self

    def read(self):
        if isinstance(step := self.steps.get(), Exception):
            raise step
        return step

    def skip(self):
        self.read()
        self.skips += 1

    def close(self):
        self.closes += 1


@pytest.fixture(autouse=True)
def short_grace(monkeypatch, quick_retries):
    monkeypatch.setattr(feeds, "GRACE_S", 0.05)


def next_frame(feed):
    return next(filter(None, (feed.take() for _ in range(600))))


def test_only_the_newest_frame_is_kept(eventually):
    with closing(NewestFrame(Scripted(*(PIXELS + i for i in range(5))).source)) as feed:
        eventually(lambda: feed.drops == 4)
        assert (feed.take().pixels == 4).all()
        assert feed.take() is None


def test_a_lost_camera_is_reopened_ever_more_slowly_and_said_once(eventually, caplog):
    camera = Scripted(PIXELS, *[CameraError("unplugged")] * 5)
    with closing(NewestFrame(camera.source)) as feed:
        eventually(lambda: len(camera.opened_at) == 6)
        assert (feed.fault, feed.restarts, feed.take()) == ("unplugged", 5, None)
        assert (np.diff(camera.opened_at) >= [0.02, 0.04, 0.08, 0.16, 0.16]).all()
        eventually(lambda: camera.closes == 5)
        camera.put(PIXELS)
        assert (next_frame(feed).number, feed.fault) == (1, None)
    assert caplog.messages == ["unplugged (will keep trying)", "the camera is back"]


def test_a_driver_that_hangs_is_left_behind_a_bounded_number_of_times(eventually):
    camera = Scripted()
    camera.patience_s = 0
    with closing(NewestFrame(camera.source, wait=True)) as feed:
        eventually(lambda: feed.restarts > feeds.MOST_STUCK_THREADS)
        assert "hangs" in feed.fault
        assert len(camera.opened_at) == feeds.MOST_STUCK_THREADS
        camera.patience_s = 60
        camera.put(*[PIXELS] * feeds.MOST_STUCK_THREADS, PIXELS + 1)
        eventually(lambda: camera.closes == feeds.MOST_STUCK_THREADS)
        camera.put(PIXELS + 1)
        assert (next_frame(feed).pixels == 1).all()  # none of the frames that were stuck


def test_a_camera_that_never_worked_is_an_error_not_a_wait():
    with pytest.raises(CameraError, match="broken"):
        NewestFrame(Scripted(CameraError("broken")).source)


def test_a_bug_in_the_capture_thread_is_not_taken_for_a_lost_camera():
    with closing(NewestFrame(Scripted(PIXELS, KeyError("bug")).source)) as feed, pytest.raises(KeyError):
        while True:
            feed.take()


def test_at_rest_frames_pass_undecoded_and_are_not_drops(monkeypatch, eventually):
    monkeypatch.setattr(feeds, "RESTING_GAP_S", 600)
    camera = Scripted()
    with closing(NewestFrame(camera.source, wait=True)) as feed:
        feed.resting = True
        camera.put(*[PIXELS] * 10)
        eventually(lambda: camera.skips == 9)
        assert (feed.take().number, feed.drops) == (0, 0)
        feed.resting = False
        camera.put(PIXELS, PIXELS)
        assert next_frame(feed).number >= 10


def test_a_still_camera_rests_and_a_change_wakes_it(sign, save_video, bright_text, monkeypatch):
    monkeypatch.setattr(loop, "REST_AFTER_S", 0.1)
    video = save_video([sign("EXIT")] * 30 + [sign("GATE", "4", seed=1)] * 15)
    live = Live(video, bright_text(), realtime=True, loop=True)
    for frame in itertools.islice(live, 2000):
        unseen = frame.number + 1 - live.counters.frames - live.counters.drops
        if unseen > 0 and len(frame.result.lines) == 2:
            return
    pytest.fail("it never rested, or never woke")


def test_lines_in_view_are_reported_when_the_camera_is_lost(sign, bright_text, monkeypatch, eventually):
    camera, sightings = Scripted(sign("EXIT")), []
    monkeypatch.setattr(loop, "find_source", lambda *_, **__: camera.source)
    monkeypatch.setattr("edge_reader.live.reporter.UNREAD_SETTLING_S", 1e9)
    live = Live("picamera", bright_text(), on_sighting=sightings.append)

    def run():
        for frame in live:
            camera.put(frame.pixels if frame.number < 3 else CameraError("unplugged"))

    runner = threading.Thread(target=run)
    runner.start()
    eventually(lambda: sightings)
    assert live.camera_fault == "unplugged"
    live.stop()
    runner.join(60)
    assert (len(sightings), runner.is_alive()) == (1, False)
