"""The command, with a video for a camera and the real espeak-ng."""

import io
import os
import shutil
import subprocess
import threading
import time
import wave
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge_reader import demo
from edge_reader.cli import main
from edge_reader.errors import CameraError
from edge_reader.live.capture.camera import Source
from edge_reader.snap.buttons import INPUT_EVENT
from edge_reader.snap.shutter import Shutter
from edge_reader.snap.speech import Voice

needs_espeak = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")


@pytest.fixture
def snap(tmp_path, monkeypatch, capsys):
    """Runs on a video whose first burst has one sharp frame, and whose second is blank."""
    sharp = cv2.imread(str(demo.PICTURE))
    blurred, path = cv2.blur(sharp, (61, 61)), str(tmp_path / "walk.avi")
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 4, sharp.shape[1::-1])
    for frame in [blurred, blurred, sharp, blurred, 0 * sharp]:
        writer.write(frame)
    writer.release()

    def run(*words, keys=b"\n"):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(keys)))
        assert main(["snap", path, *map(str, words)]) == 0
        return capsys.readouterr().out.split("\n\n")[:-1]

    return run


def spoken(text, path):
    voice = Voice(path)
    voice.say(text)
    voice.wait()
    return path.read_bytes()


@needs_espeak
def test_enter_prints_and_speaks_the_sharpest_frames_signs(snap, tmp_path):
    (answer,) = snap("--wav", tmp_path / "said.wav")
    assert "Central" in answer
    with wave.open(str(tmp_path / "said.wav")) as sound:
        assert sound.getnframes() > sound.getframerate()


def test_without_a_voice_it_prints_and_says_once_how_to_get_one(snap, monkeypatch, caplog):
    monkeypatch.setenv("PATH", "")
    assert snap(keys=b"\n\n\n")[1:] == ["No text was found. Move closer, and hold still."]
    assert caplog.text.count("apt install espeak-ng") == 1


def test_a_button_counts_once_however_long_it_is_held(snap, tmp_path):
    os.mkfifo(button := tmp_path / "button")
    events = b"".join(
        INPUT_EVENT.pack(0, 0, kind, 28, value) for kind, value in [(1, 1), (0, 1), (1, 2), (1, 0)]
    )
    threading.Thread(target=button.write_bytes, args=[events], daemon=True).start()
    assert len(snap("--silent", "--button", button, keys=b"\n\n")) == 1


@needs_espeak
@pytest.mark.parametrize(
    ("text", "heard"),
    [("--version", "--version"), ("a[[hEl'oU]]\x0199S", "a  hEl'oU   99S"), ("$(true)", "$(true)")],
)
def test_a_signs_text_is_only_ever_spoken(tmp_path, text, heard):
    subprocess.run(["espeak-ng", "-v", "en", "-w", tmp_path / "plain.wav", "--", heard], check=True)
    assert spoken(text, tmp_path / "said.wav") == (tmp_path / "plain.wav").read_bytes()


def test_a_program_that_fails_gives_way_to_the_next(tmp_path, monkeypatch, caplog):
    for name, script in {
        "spd-say": "echo no daemon >&2; exit 1",
        "espeak-ng": 'echo "$4" >>"$0.log"',
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    voice = Voice()
    for text in ("One", "Two"):
        voice.say(text)
        voice.wait()
    assert (tmp_path / "espeak-ng.log").read_text() == "One\nTwo\n"
    assert caplog.messages == ["spd-say cannot speak: no daemon"]


def test_a_camera_gives_a_frame_from_after_the_press_and_its_loss_is_told():
    scene = {"pixels": np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)}

    def read():
        time.sleep(0.02)
        if scene["pixels"] is None:
            raise CameraError("unplugged")
        return scene["pixels"]

    camera = SimpleNamespace(fps=50, position=None, patience_s=60, read=read, skip=read, close=lambda: None)
    with closing(Shutter(Source("the camera", lambda: camera))) as shutter:
        scene["pixels"] = np.zeros((32, 32, 3), np.uint8)
        time.sleep(0.1)
        assert not shutter.take().any()
        scene["pixels"] = None
        with pytest.raises(CameraError, match="unplugged"):
            shutter.take()
