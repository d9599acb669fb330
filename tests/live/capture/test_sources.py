import os
import sys
import traceback
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_reader.errors import CameraError, SettingsError
from edge_reader.live.capture.addresses import without_secrets
from edge_reader.live.capture.sources import find_source

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="cameras are files only on Linux")


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://cam.example:554/live", "rtsp://cam.example:554/live"),
        ("rtsp://admin:p@ss@cam.example/live", "rtsp://cam.example/live"),
        (
            "rtsp://a:b@[::1]/cam/realmonitor?channel=2&subtype=0",
            "rtsp://[::1]/cam/realmonitor?channel=2&subtype=0",
        ),
        ("http://cam.example/video.cgi?user=a&pwd=b&camera=3", "http://cam.example/video.cgi?camera=3"),
        ("rtsp://cam.example/user=admin_password=b_channel=1.sdp", "rtsp://cam.example/"),
    ],
)
def test_an_address_keeps_what_tells_cameras_apart(address, shown):
    assert without_secrets(address) == shown


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("XY@:/?#&=;% [", min_size=1, max_size=8))
def test_no_part_of_any_password_is_shown(password):
    for form in (
        "rtsp://a:{}@h/s",
        "a:{}@h/s",
        "rtsp:/a:{}@h",
        "http://h/s?pwd={}",
        "rtsp://h/u=a&pass={}&c=1",
    ):
        assert not {"X", "Y"} & set(without_secrets(form.format(password)))


@pytest.mark.parametrize(
    "address",
    [
        "rtsp://admin:secret/x@127.0.0.1/live",
        "rtsp://admin:secret#x@127.0.0.1/live",
        "rtsp://admin:[secret]@127.0.0.1/live",
        "rtsp://admin:secret\udcff@127.0.0.1/live",
        "rstp://admin:secret@127.0.0.1/live",
        "admin:secret@127.0.0.1/live",
        Path("rtsp://admin:secret@127.0.0.1/live"),
    ],
    ids=ascii,
)
def test_a_mistyped_address_is_refused_unopened_and_without_its_password(address):
    with pytest.raises(SettingsError) as refusal:
        find_source(address)
    assert "secret" not in "".join(traceback.format_exception(refusal.value))


def test_the_pi_cameras_name_may_have_capitals():
    assert find_source(" PiCamera:1").name == "picamera:1"


@linux_only
@pytest.mark.parametrize("source", [0, "0", " 0\n"])
def test_no_usb_camera_names_the_cure(source):
    with pytest.raises(CameraError, match=r"no camera 0.*v4l2-ctl --list-devices"):
        find_source(source).open()


@linux_only
def test_a_usb_camera_that_will_not_open_and_one_that_may_not_be_opened(devices, monkeypatch, capfd):
    (devices / "video0").touch()
    with pytest.raises(CameraError, match="other program"):
        find_source(0).open()
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(CameraError, match="usermod -aG video"):
        find_source(0).open()
    assert capfd.readouterr() == ("", "")
