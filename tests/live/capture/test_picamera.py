"""Against a fake that refuses what picamera2 0.3.38 refuses, and fails the test where the real one hangs."""

import os
import sys
import time
from enum import Enum
from types import SimpleNamespace

import numpy as np
import pytest

from edge_reader.errors import CameraError
from edge_reader.live import Live
from edge_reader.live.capture.picamera import PiCamera

AfModeEnum = Enum("AfModeEnum", "Manual Auto Continuous")
RED_IN_MEMORY = {"RGB888": (0, 0, 255), "BGR888": (255, 0, 0), "XBGR8888": (255, 0, 0, 255)}


class Board:
    """A Pi whose camera looks at a red wall."""

    def __init__(self):
        self.cameras = 1
        self.controls = {"FrameDurationLimits", "AfMode"}
        self.absent_error = RuntimeError  # older releases raise IndexError
        self.owner = None
        self.silent = self.out_of_memory = False


def picamera2_of(board):
    class Picamera2:
        @staticmethod
        def global_camera_info():
            return [{"Model": "imx708", "Num": number} for number in range(board.cameras)]

        def __init__(self, camera_num=0):
            if camera_num >= board.cameras:
                raise board.absent_error(f"No camera number {camera_num} found")
            if board.owner:
                raise RuntimeError("Camera __init__ sequence did not complete.")
            board.owner = self
            self.camera_controls = dict.fromkeys(board.controls, (0, 1, 0))
            self.camera_config, self.started, self.jobs = {}, False, 0

        def create_video_configuration(self, main=None, *, buffer_count=6, controls=None, queue=True):
            if set(main or {}) - {"format", "size", "stride", "preserve_ar"}:
                raise ValueError("Bad key")
            main = {"format": "XBGR8888", "size": (1280, 720)} | (main or {})
            return {"main": main, "controls": controls or {}, "buffer_count": buffer_count, "queue": queue}

        def configure(self, camera_config):
            size = camera_config["main"]["size"]
            if self.started:
                raise RuntimeError("Camera must be stopped before configuring")
            if type(size) is not tuple or size[0] % 2 or size[1] % 2:
                raise RuntimeError("width and height should be even")
            if unknown := set(camera_config["controls"]) - board.controls:
                raise RuntimeError(f"Control {unknown} is not advertised by libcamera")
            if board.out_of_memory:
                raise OSError(12, "Cannot allocate memory")
            self.camera_config = camera_config

        def start(self):
            self.started = True

        def capture_metadata(self, wait=None):
            assert board.owner is self and self.started, "no frame would ever come"
            assert wait and wait is not True, "this waits for ever on a loose cable"
            time.sleep(0.005)
            if board.silent:
                self.jobs += 1
                raise TimeoutError
            return {}

        def capture_array(self, name="main", wait=None):
            self.capture_metadata(wait)
            stream = self.camera_config[name]
            return np.tile(np.uint8(RED_IN_MEMORY[stream["format"]]), (*stream["size"][::-1], 1))

        def cancel_all_and_flush(self):
            self.jobs = 0

        def close(self):
            assert not self.jobs, "stop() would wait for ever behind the capture that timed out"
            board.owner, self.started = None, False

    return SimpleNamespace(Picamera2=Picamera2)


@pytest.fixture
def board(monkeypatch):
    board = Board()
    monkeypatch.setitem(sys.modules, "picamera2", picamera2_of(board))
    monkeypatch.setitem(
        sys.modules, "libcamera", SimpleNamespace(controls=SimpleNamespace(AfModeEnum=AfModeEnum))
    )
    return board


def test_frames_are_bgr_scaled_by_the_camera_and_kept_in_focus(board, bright_text):
    with Live("picamera", bright_text()) as live:
        assert board.owner.camera_config["controls"]["AfMode"] is AfModeEnum.Continuous
        frame = next(iter(live))
    assert frame.pixels.shape == (720, 1280, 3)
    assert frame.pixels[0, 0].tolist() == [0, 0, 255]
    assert frame.time == pytest.approx(time.time(), abs=60)


def test_a_camera_without_autofocus_works_and_is_released(board):
    board.controls.remove("AfMode")
    camera = PiCamera()
    camera.skip()
    assert camera.read().any()
    camera.close()
    assert board.owner is None


def test_a_camera_that_falls_silent_is_flushed_and_reopened(board, bright_text, eventually, quick_retries):
    with Live("picamera", bright_text()) as live:
        first, board.silent = board.owner, True
        eventually(lambda: "ribbon cable" in (live.camera_fault or ""))
        board.silent = False
        eventually(lambda: live.camera_fault is None)
        assert board.owner not in (None, first)


@pytest.mark.parametrize("error", [IndexError, RuntimeError])
@pytest.mark.parametrize(("source", "cameras"), [("picamera", 0), ("picamera:1", 1)])
def test_no_camera_names_the_cure(board, bright_text, error, source, cameras):
    board.cameras, board.absent_error = cameras, error
    with pytest.raises(CameraError, match="rpicam-hello --list-cameras"):
        Live(source, bright_text())


def test_a_busy_camera_is_not_called_missing(board):
    board.owner = "another program"
    with pytest.raises(CameraError, match="busy"):
        PiCamera()


def test_no_permission_names_the_group(board, devices, monkeypatch):
    board.cameras = 0
    (devices / "media0").touch()
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(CameraError, match="usermod -aG video"):
        PiCamera()


def test_a_failed_start_releases_the_camera(board):
    board.out_of_memory = True
    with pytest.raises(CameraError, match="allocate memory"):
        PiCamera()
    assert board.owner is None


def test_no_picamera2_names_the_package(board, monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(CameraError, match=r"apt install python3-picamera2.*system-site-packages"):
        PiCamera()


def test_picamera2_under_the_wrong_numpy_names_the_versions(board, monkeypatch, tmp_path):
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.delitem(sys.modules, "picamera2")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CameraError, match="numpy<2"):
        PiCamera()
