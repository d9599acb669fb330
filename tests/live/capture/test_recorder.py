from pathlib import Path

import cv2
import numpy as np
import pytest

from edge_reader import Line, Result, Script
from edge_reader.errors import OutputError
from edge_reader.live import LiveFrame
from edge_reader.live.capture.recorder import CODECS, Recorder

LINE = Line(((20, 40), (140, 40), (140, 70), (20, 70)), Script.LATIN, 0.9, track=1)


def frame(time, size=(160, 120)):
    return LiveFrame(np.zeros((*size[::-1], 3), np.uint8), Result((LINE,), *size), 0, time, 0.0, False)


def frames_of(path):
    video = cv2.VideoCapture(str(path))
    return [video.retrieve()[1] for _ in iter(video.grab, False)]


@pytest.mark.parametrize("suffix", CODECS)
def test_every_frame_of_a_file_is_recorded_with_its_lines(tmp_path, suffix):
    with Recorder(tmp_path / f"서울{suffix}", 29.98734, realtime=False) as recorder:
        for i in range(12):
            recorder.add(frame(i / 30, (161, 121) if i < 6 else (320, 240)))
    frames = frames_of(tmp_path / f"서울{suffix}")
    assert len(frames) == 12
    assert frames[0][68:73, 60:100].max() > 100


@pytest.mark.parametrize(
    ("times", "length"), [((0, 0.1, 0.5, 1.0), 11), ((0, 3600, 3600.1), 23), ((3600, 0, 0.1), 3)]
)
def test_a_camera_is_recorded_at_true_speed_through_drops_outages_and_clock_steps(tmp_path, times, length):
    with Recorder(tmp_path / "out.avi", 10, realtime=True) as recorder:
        for time in times:
            recorder.add(frame(1.8e9 + time))
    assert len(frames_of(tmp_path / "out.avi")) == length


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_an_error(tmp_path):
    (tmp_path / "out.avi").symlink_to("/dev/full")
    with pytest.raises(OutputError), Recorder(tmp_path / "out.avi", 30, realtime=False) as recorder:
        for i in range(5):
            recorder.add(frame(i / 30))
