"""Against the real picamera2, over a stand-in for libcamera and for the kernel's buffers."""

import gc
import os
import sys
import time
from contextlib import closing
from importlib import import_module, util
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from edge_reader.errors import CameraError
from edge_reader.live import CameraSetup, Live
from edge_reader.live.capture import picamera
from edge_reader.live.capture.picamera import PiCamera
from edge_reader.live.capture.sources import find_source

# picamera2 imports these for its previews, encoders and still pictures, none of which we use.
UNUSED = "Imath OpenEXR kms pykms pidng pidng.camdefs pidng.core piexif prctl simplejpeg v4l2 videodev2"

pytestmark = pytest.mark.filterwarnings("ignore:setDaemon")


class Heap:
    """Gives ordinary memory in place of the kernel's buffers for devices."""

    def alloc(self, name, size):
        descriptor = os.memfd_create(name)
        os.ftruncate(descriptor, size)
        return SimpleNamespace(get=lambda: descriptor, isValid=lambda: True)

    def close(self):
        pass


@pytest.fixture(scope="module")
def libcamera():
    if sys.platform != "linux" or not util.find_spec("picamera2"):
        pytest.skip("needs Linux, and `pip install --no-deps picamera2`")
    spec = util.spec_from_file_location("libcamera", Path(__file__).with_name("libcamera_stand_in.py"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "libcamera", stand_in := util.module_from_spec(spec))
        spec.loader.exec_module(stand_in)
        for name in UNUSED.split():
            patch.setitem(sys.modules, name, mock.MagicMock(__all__=[]))
        with mock.patch("os.path.exists", return_value=False):  # It would open this machine's video devices.
            allocator = import_module("picamera2.allocators.dmaallocator")
        allocator.DmaHeap, allocator.fcntl = Heap, SimpleNamespace(ioctl=lambda *_: 0)
        yield stand_in
    for name in [name for name in sys.modules if name.partition(".")[0] == "picamera2"]:
        del sys.modules[name]


@pytest.fixture
def plug_in(libcamera):
    cameras = libcamera.CameraManager.singleton().cameras
    yield lambda model="imx708": cameras.append(libcamera.Camera(model)) or cameras[-1]
    cameras.clear()


def first_frame(source="picamera", **setup):
    with closing(find_source(source, setup=CameraSetup(**setup)).open()) as camera:
        camera.skip()
        return camera.read()


def corners(pixels):
    """Where on the sensor the first and the last pixel lie, as x, y, x, y in per cent."""
    return pytest.approx([*pixels[0, 0, :2].tolist(), *pixels[-1, -1, :2].tolist()], abs=1)


def open_files():
    gc.collect()
    return len(list(Path("/proc/self/fd").iterdir()))


def test_frames_are_bgr_and_kept_in_focus_and_the_camera_is_released(plug_in, libcamera, bright_text):
    camera = plug_in()
    with Live("picamera", bright_text()) as live:
        frame = next(iter(live))
    assert frame.pixels[0, 0].tolist() == [0, 0, 255]
    assert frame.time == pytest.approx(time.time(), abs=60)
    assert camera.given["AfMode"] is libcamera.controls.AfModeEnum.Continuous
    assert "ExposureTime" not in camera.given
    assert not camera.acquired


@pytest.mark.parametrize("model", ["ov5647", "imx219", "imx708", "imx296"])
def test_every_camera_sees_the_whole_width_of_its_sensor(plug_in, model):
    camera = plug_in(model)
    pixels = first_frame()
    assert pixels.shape == (720, 1280, 3)
    assert (camera.crop.x, camera.crop.width) == (0, max(camera.modes)[0])


@pytest.mark.parametrize(("model", "share"), [("imx708", 0.44), ("imx219", 0.26)])
def test_left_to_itself_picamera2_would_see_only_the_middle(plug_in, model, share):
    camera = plug_in(model)
    with import_module("picamera2").Picamera2() as plain:
        plain.configure(plain.create_video_configuration({"size": (1280, 720), "format": "RGB888"}))
    width, height = max(camera.modes)
    assert camera.crop.width * camera.crop.height / (width * height) == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize(
    ("model", "setup", "shape", "seen"),
    [
        ("imx708", {"region": (0.5, 0, 0.5, 0.25)}, (324, 1152), [50, 0, 100, 25]),
        ("imx708", {"region": (0.1, 0.1, 0.8, 0.8)}, (720, 1280), [10, 10, 90, 90]),
        ("imx708", {"region": (0.5, 0, 0.5, 0.25), "rotation": 90}, (576, 648), [0, 50, 25, 0]),
        ("imx708", {"rotation": 180}, (720, 1280), [100, 100, 0, 0]),
        ("imx219", {"region": (0, 0, 0.25, 0.5), "mirror": True}, (460, 410), [100, 12, 75, 50]),
    ],
)
def test_a_region_is_cut_from_the_sensors_own_pixels(plug_in, model, setup, shape, seen):
    plug_in(model)
    pixels = first_frame(**setup)
    assert (pixels.shape[:2], seen) == (shape, corners(pixels))


@pytest.mark.parametrize(("region", "shape"), [(None, (2592, 4608)), ((0, 0, 0.5, 0.5), (1296, 2304))])
def test_at_full_size_every_pixel_of_the_sensor_is_given(plug_in, region, shape):
    plug_in()
    with closing(find_source("picamera", setup=CameraSetup(region=region), full_size=True).open()) as camera:
        assert camera.read().shape[:2] == shape


def test_the_focus_follows_the_region(plug_in, libcamera):
    camera = plug_in()
    first_frame()
    assert "AfWindows" not in camera.given
    first_frame(region=(0.5, 0, 0.5, 0.25))
    assert camera.given["AfMetering"] is libcamera.controls.AfMeteringEnum.Windows
    assert camera.given["AfWindows"] == [libcamera.Rectangle(2304, 0, 2304, 648)]


def test_a_fixed_exposure_leaves_the_gain_automatic(plug_in):
    camera = plug_in()
    first_frame(exposure_ms=16.667)
    assert camera.given["ExposureTime"] == 16667
    assert "AnalogueGain" not in camera.given


def test_a_camera_that_falls_silent_is_reopened_and_leaks_nothing(
    plug_in, bright_text, eventually, quick_retries, monkeypatch
):
    monkeypatch.setattr(picamera, "SILENCE_S", 0.5)
    camera, before = plug_in(), open_files()
    with Live("picamera", bright_text()) as live:
        camera.silent = True
        eventually(lambda: "ribbon cable" in (live.camera_fault or "") and camera.starts > 2)
        camera.silent = False
        eventually(lambda: live.camera_fault is None)
    eventually(lambda: open_files() <= before and not camera.acquired)


@pytest.mark.parametrize(
    ("models", "source", "cause"),
    [
        ([], "picamera", "no Pi camera 0.*rpicam-hello --list-cameras` lists it$"),
        (["imx708"], "picamera:1", "no Pi camera 1"),
        (["webcam"], "picamera", "no Pi camera 0.*A USB camera goes by its number"),
        (["webcam", "imx708"], "picamera:1", "no Pi camera 1"),
        (["imx708"], "picamera", "busy"),
    ],
)
def test_a_camera_that_cannot_be_had_names_the_cure_and_leaks_nothing(plug_in, models, source, cause, caplog):
    for model in models:
        plug_in(model).acquired = cause == "busy"
    counts = []
    for _ in range(4):
        with pytest.raises(CameraError, match=cause):
            first_frame(source)
        counts.append(open_files())
    assert (counts[-1] <= counts[1], caplog.text) == (True, "")


def test_a_webcam_beside_the_pi_camera_is_passed_over(plug_in):
    webcam, ribbon = plug_in("webcam"), plug_in()
    first_frame()
    assert (webcam.starts, ribbon.starts) == (0, 1)


def test_frames_in_another_format_are_not_taken_for_bgr(plug_in):
    camera = plug_in()
    camera.only_format = "YUYV"
    with pytest.raises(CameraError, match="YUYV in place of RGB888"):
        PiCamera()
    assert not camera.acquired


@pytest.mark.filterwarnings("ignore:Exception ignored in.*DmaAllocator")
@pytest.mark.parametrize("step", ["__init__", "alloc"])
def test_a_lack_of_buffers_releases_the_camera(plug_in, monkeypatch, step):
    camera = plug_in()
    with monkeypatch.context() as patch:
        patch.setattr(Heap, step, mock.Mock(side_effect=OSError(12, "Cannot allocate memory")), raising=False)
        with pytest.raises(CameraError, match="allocate memory"):
            PiCamera()
    gc.collect()
    assert not camera.acquired


def test_no_permission_names_the_group(plug_in, devices, monkeypatch):
    (devices / "media0").touch()
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(CameraError, match="usermod -aG video"):
        PiCamera()


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("import absent_libcamera", r"apt install python3-picamera2.*system-site-packages"),
        ("raise ValueError('numpy.dtype size changed')", "numpy<2"),
        ("class Picamera2: ...", r"older than 0\.3\.20"),
    ],
)
def test_a_picamera2_that_will_not_do_names_the_cure(monkeypatch, tmp_path, text, cure):
    (tmp_path / "picamera2.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    with mock.patch.dict(sys.modules), pytest.raises(CameraError, match=cure):
        sys.modules.pop("picamera2", None)
        PiCamera()
