import sys

import cv2
import numpy as np
import pytest

from edge_reader.cli import doctor, main
from edge_reader.finding.effort import EFFORTS
from edge_reader.live.capture import usb


@pytest.fixture(autouse=True)
def bare_device(monkeypatch, tmp_path):
    monkeypatch.setattr(doctor, "TIMED_RUNS", 1)
    monkeypatch.setattr(usb, "DEVICES", tmp_path)
    monkeypatch.setitem(sys.modules, "picamera2", None)


def examine(capsys, *words):
    status = main(["doctor", *map(str, words)])
    rows = [row.split(maxsplit=2) for row in capsys.readouterr().out.splitlines()]
    return status, {subject: (verdict, detail) for verdict, subject, detail in rows}


def test_no_camera_is_healthy(capsys):
    status, found = examine(capsys)
    assert status == 0
    assert [found[subject][0] for subject in ("camera", "reader", "model")] == ["absent", "ok", "ok"]
    assert "text for 4 of 4 lines" in found["reader"][1]
    assert all("ms a picture" in found[effort][1] for effort in EFFORTS)


@pytest.mark.parametrize(
    ("words", "subject"),
    [(["picamera"], "camera"), (["--reader", "gone"], "reader"), (["--model", "gone"], "model")],
)
def test_what_was_asked_for_and_is_missing_fails(capsys, words, subject):
    status, found = examine(capsys, "--effort", "fast", *words)
    assert (status, found[subject][0]) == (1, "FAILED")


def test_a_hot_board_with_a_working_source(capsys, monkeypatch, tmp_path):
    for name, text in {"BOARD_NAME": "Raspberry Pi 5 Model B\0", "TEMPERATURE": "84200\n"}.items():
        (tmp_path / name).write_text(text)
        monkeypatch.setattr(doctor, name, tmp_path / name)
    writer = cv2.VideoWriter(str(tmp_path / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 25, (64, 48))
    writer.write(np.zeros((48, 64, 3), np.uint8))
    writer.release()
    _, found = examine(capsys, tmp_path / "clip.avi", "--effort", "fast")
    assert found["camera"][1].endswith("64x48 at 25 frames/s")
    assert found["platform"][1].startswith("Raspberry Pi 5 Model B, ")
    assert "84 C (hot" in found["platform"][1]
