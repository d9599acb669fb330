import os
import re
import sys
import traceback
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edge_reader.errors import CameraError, SettingsError
from edge_reader.live import CameraSetup
from edge_reader.live.capture.addresses import without_secrets
from edge_reader.live.capture.sources import find_source

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="cameras are files only on Linux")


def test_a_stream_is_named_by_its_host_and_a_digest_that_tells_cameras_apart():
    paths = ["/live", "/aB3dEfGh1jK?enableSrtp", "/cam?channel=1&subtype=0", "/cam?channel=2&subtype=0"]
    names = [without_secrets(f"rtsps://admin:p@ss@[::1]:7441{path}") for path in paths]
    assert all(re.fullmatch(r"rtsps://\[::1\]:7441#[0-9a-f]{6}", name) for name in names)
    assert len(set(names)) == len(paths)
    assert without_secrets("rtsp://cam.example/user=admin_password=b.sdp") == "rtsp://cam.example"


def test_a_new_password_does_not_rename_a_stream():
    assert without_secrets("http://a:1@h/s?pwd=1&camera=3") == without_secrets(
        "http://a:2@h/s?pwd=2&camera=3"
    )


def test_a_camera_may_be_given_a_name_and_only_a_secure_stream_a_certificate(tmp_path):
    assert find_source("rtsp://127.0.0.1/key", setup=CameraSetup(name="Platform 2")).name == "Platform 2"
    (tmp_path / "camera.pem").write_text("not a certificate")
    for source, cause in {"rtsps://127.0.0.1/key": "holds no certificate", "0": "only with https"}.items():
        with pytest.raises(SettingsError, match=cause):
            find_source(source, setup=CameraSetup(cert=tmp_path / "camera.pem"))


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("XY@:/?#&=;% [", min_size=1, max_size=8))
def test_no_part_of_any_password_is_shown(password):
    for form in (
        "rtsp://a:{}@h/s",
        "a:{}@h/s",
        "rtsp:/a:{}@h",
        "rtsps://h/{}",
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
