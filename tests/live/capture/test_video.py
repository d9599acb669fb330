import shutil
import subprocess

import cv2
import numpy as np
import pytest

from edge_reader.errors import CameraError
from edge_reader.live import Live
from edge_reader.live.capture import video
from edge_reader.live.capture.video import MOST_BAD_FRAMES, Video


class Webcam:
    """Gives some broken frames first, and states no frame rate."""

    def __init__(self, broken):
        self.broken = broken

    def set(self, *_):
        return False

    def get(self, _):
        return -1.0

    def grab(self):
        return True

    def retrieve(self):
        self.broken -= 1
        if self.broken == 0:
            raise cv2.error("!buf.empty()")
        return (False, None) if self.broken > 0 else (True, np.zeros((4, 4, 3), np.uint8))


def test_a_few_broken_frames_do_not_lose_a_camera():
    assert Video(Webcam(3), "camera 0").read().shape == (4, 4, 3)
    with pytest.raises(CameraError, match="cannot be decoded"):
        Video(Webcam(MOST_BAD_FRAMES), "camera 0").read()


def test_a_frame_that_only_a_time_out_shook_loose_is_not_new(monkeypatch):
    monkeypatch.setattr(video, "SILENCE_S", 0)
    with pytest.raises(CameraError, match="no frames"):
        Video(Webcam(0), "camera 0").read()


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
def test_a_phones_upright_video_is_not_on_its_side(sign, save_video, bright_text, tmp_path):
    save_video([sign("EXIT")] * 2)
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", "video.avi", "-c", "copy", "phone.mov"], cwd=tmp_path, check=True
    )
    movie = bytearray((tmp_path / "phone.mov").read_bytes())
    matrix = movie.rindex(b"tkhd") + 44
    movie[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()  # a quarter turn
    (tmp_path / "phone.mov").write_bytes(movie)
    assert [frame.pixels.shape for frame in Live(tmp_path / "phone.mov", bright_text())] == [
        (480, 360, 3)
    ] * 2
