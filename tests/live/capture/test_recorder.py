import signal
import subprocess
import sys
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from edge_reader import Line, Result, Script
from edge_reader.errors import OutputError
from edge_reader.live import LiveFrame
from edge_reader.live.capture.encoder import FILE_FORMATS
from edge_reader.live.capture.recorder import Recorder

LINE = Line(((20, 40), (140, 40), (140, 70), (20, 70)), Script.LATIN, 0.9, track=1)
KILLED_AFTER_43_FRAMES = """
import os, pathlib, sys, numpy
from edge_reader.live.capture.encoder import Encoder
encoder = Encoder(pathlib.Path(sys.argv[1]), 10, (160, 120))
for tick in range(43):
    encoder.write(numpy.full((120, 160, 3), tick, "uint8"), tick)
os.kill(os.getpid(), 9)
"""


def frame(time, size=(160, 120), grey=0):
    return LiveFrame(np.full((*size[::-1], 3), grey, np.uint8), Result((LINE,), *size), 0, time, 0.0, False)


def frames_of(path):
    video = cv2.VideoCapture(str(path))
    return [video.retrieve()[1] for _ in iter(video.grab, False)]


@pytest.mark.parametrize("suffix", FILE_FORMATS)
def test_every_frame_of_a_file_is_recorded_with_its_lines(tmp_path, suffix):
    with Recorder(tmp_path / f"서울{suffix}", 29.98734, realtime=False) as recorder:
        for i in range(12):
            recorder.add(frame(i / 30, (161, 121) if i < 6 else (320, 240)))
    frames = frames_of(tmp_path / f"서울{suffix}")
    assert len(frames) == 12
    assert frames[0][68:73, 60:100].max() > 100


def test_a_frame_of_another_shape_is_not_squashed(tmp_path):
    with Recorder(tmp_path / "out.mp4", 10, realtime=False) as recorder:
        recorder.add(frame(0))
        recorder.add(turned := frame(0.1, (120, 240), 200))
    columns = frames_of(tmp_path / "out.mp4")[1][-5, :, 1] > 100
    assert columns.sum() / 120 == pytest.approx(turned.pixels.shape[1] / turned.pixels.shape[0], abs=0.02)


@pytest.mark.parametrize("suffix", FILE_FORMATS)
def test_a_recording_plays_after_a_kill_to_within_half_a_second(tmp_path, suffix):
    done = subprocess.run([sys.executable, "-c", KILLED_AFTER_43_FRAMES, tmp_path / f"out{suffix}"])
    assert done.returncode == -signal.SIGKILL
    assert 38 <= len(frames_of(tmp_path / f"out{suffix}")) <= 43


@pytest.mark.parametrize("suffix", FILE_FORMATS)
@pytest.mark.parametrize(
    ("times", "shown"),
    [
        ((0, 0.1, 0.5, 1.0), [0, 0.1, 0.5, 1.0]),
        ((0, 3600, 3600.1), [0, 2, 2.1]),
        ((3600, 0, 0.1), [0, 0.1, 0.2]),
        ((0, 0.01, 0.02, 0.2), [0, 0.1, 0.2]),
    ],
)
def test_a_camera_is_recorded_at_true_speed_through_drops_outages_and_clock_steps(
    tmp_path, suffix, times, shown
):
    with Recorder(tmp_path / f"out{suffix}", 10, realtime=True) as recorder:
        for time in times:
            recorder.add(frame(1.8e9 + time))
    with av.open(tmp_path / f"out{suffix}") as video:
        assert [frame.time for frame in video.decode(video=0)] == pytest.approx(shown)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("suffix", FILE_FORMATS)
def test_a_full_disk_is_an_error(tmp_path, suffix):
    (path := tmp_path / f"out{suffix}").symlink_to("/dev/full")
    with pytest.raises(OutputError, match="No space"), Recorder(path, 30, realtime=False) as recorder:
        for i in range(5):
            recorder.add(frame(i / 30))
