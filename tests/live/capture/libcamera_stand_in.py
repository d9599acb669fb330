"""Stands in for libcamera's Python binding, so that the real picamera2 runs with no Raspberry Pi.

It follows libcamera's pipeline for the Pi as far as we depend on it: a sensor mode sees only its own part of
the sensor, the default crop is the largest of the stream's shape, and a camera has one owner at a time.
A frame is red, and its blue and green channels tell from which column and row of the sensor a pixel came.
"""

import os
import sys
import threading
from collections import deque, namedtuple
from dataclasses import dataclass
from enum import Enum, IntEnum
from types import SimpleNamespace

import numpy as np

_libcamera = sys.modules[__name__]

# Each mode's size, and the part of the sensor that it sees, as `rpicam-hello --list-cameras` prints them.
SENSORS = {
    "ov5647": {
        (640, 480): (16, 0, 2560, 1920),
        (1296, 972): (0, 0, 2592, 1944),
        (1920, 1080): (348, 434, 1928, 1080),
        (2592, 1944): (0, 0, 2592, 1944),
    },
    "imx219": {
        (640, 480): (1000, 752, 1280, 960),
        (1640, 1232): (0, 0, 3280, 2464),
        (1920, 1080): (680, 692, 1920, 1080),
        (3280, 2464): (0, 0, 3280, 2464),
    },
    "imx708": {
        (1536, 864): (768, 432, 3072, 1728),
        (2304, 1296): (0, 0, 4608, 2592),
        (4608, 2592): (0, 0, 4608, 2592),
    },
    "imx296": {(1456, 1088): (0, 0, 1456, 1088)},
}

StreamRole = Enum("StreamRole", "Raw StillCapture VideoRecording Viewfinder")
ControlType = Enum("ControlType", "Integer32 Rectangle Size")
Orientation = Enum("Orientation", [f"Rotate{a}{m}" for a in (0, 90, 180, 270) for m in ("", "Mirror")])
ControlId = namedtuple("ControlId", "name type", defaults=[ControlType.Integer32])
ControlInfo = namedtuple("ControlInfo", "min max default", defaults=[0, 1, 0])
PixelFormat = str
SensorConfiguration = SimpleNamespace
FrameMetadata = SimpleNamespace(Status=Enum("Status", "Success Error"))
controls = SimpleNamespace(
    AfModeEnum=IntEnum("AfModeEnum", "Manual Auto Continuous", start=0),
    AfMeteringEnum=IntEnum("AfMeteringEnum", "Auto Windows", start=0),
    draft=SimpleNamespace(NoiseReductionModeEnum=Enum("NoiseReduction", "Fast HighQuality Minimal")),
    **{
        name + mode: ControlId(name + mode)
        for name in ("ExposureTime", "AnalogueGain")
        for mode in ("", "Mode")
    },
)


@dataclass
class Size:
    width: int
    height: int


@dataclass
class Rectangle:
    x: int
    y: int
    width: int
    height: int


class Transform:
    def __init__(self, other=None, *, hflip=0, vflip=0, transpose=0):
        vars(self).update(vars(other) if other else {"hflip": hflip, "vflip": vflip, "transpose": transpose})

    def __str__(self):
        return f"Transform({vars(self)})"


class ColorSpace:
    YcbcrEncoding, Range = SimpleNamespace(Null=0), SimpleNamespace(Full=0)
    primaries = transferFunction = ycbcrEncoding = range = 0

    def __init__(self, _other=None):
        pass

    def __str__(self):
        return "ColorSpace()"


ColorSpace.Sycc = ColorSpace.Smpte170m = ColorSpace.Rec709 = ColorSpace.Raw = ColorSpace


class FrameBuffer:
    Plane = SimpleNamespace

    def __init__(self, planes):
        self.planes, self.metadata = planes, SimpleNamespace(status=FrameMetadata.Status.Success)


class Request:
    Status = Enum("Status", "Complete Cancelled")

    def __init__(self, cookie):
        self.cookie, self.buffers, self.metadata, self.status = cookie, {}, {}, self.Status.Complete

    def add_buffer(self, stream, buffer):
        self.buffers[stream] = buffer

    def reuse(self):
        pass


class CameraConfiguration(list):
    Status = Enum("Status", "Valid Adjusted Invalid")
    at = list.__getitem__
    sensor_config = None

    def __init__(self, camera, roles):
        sizes = [Size(*size) for size in camera.modes]
        formats = SimpleNamespace(pixel_formats=[camera.raw_format], sizes=lambda _: sizes)
        super().__init__(SimpleNamespace(formats=formats, stream=object()) for _ in roles)
        self.camera = camera

    def validate(self):
        self[0].pixel_format = self.camera.only_format or self[0].pixel_format
        for stream in self:
            stream.stride = -(-3 * stream.size.width // 64) * 64  # Rows are padded.
            stream.frame_size = stream.stride * stream.size.height
        return self.Status.Valid


class Camera:
    """A test pulls the cable with `silent`, and lets another program hold the camera with `acquired`."""

    def __init__(self, model):
        is_usb = model not in SENSORS
        self.id = f"/base/axi/usb@200000-1:1.0-{model}" if is_usb else f"/base/soc/i2c0mux/i2c@1/{model}@1a"
        self.modes = SENSORS.get(model, {(1280, 720): (0, 0, 1280, 720)})
        self.raw_format, self.only_format = ("MJPEG", "MJPEG") if is_usb else ("SRGGB10_CSI2P", None)
        self.properties = {ControlId("Model"): model} | (
            {} if is_usb else {ControlId("ColorFilterArrangement"): 0}
        )
        names = ["ExposureTime", "FrameDurationLimits", "NoiseReductionMode"]
        self.controls = {ControlId(name): ControlInfo() for name in names}
        if model == "imx708":
            focus = (
                ControlId("AfMode"),
                ControlId("AfMetering"),
                ControlId("AfWindows", ControlType.Rectangle),
            )
            self.controls |= dict.fromkeys(focus, ControlInfo())
        self.acquired = self.silent = False
        self.starts = 0
        self._queued, self._stopped = deque(), threading.Event()

    def acquire(self):
        if self.acquired:
            raise RuntimeError("Failed to acquire camera: Device or resource busy")
        self.acquired = True

    def release(self):
        self.acquired = False

    def generate_configuration(self, roles):
        return CameraConfiguration(self, roles)

    def configure(self, configuration):
        self.main = configuration[0]
        mode = configuration.sensor_config.output_size if configuration.sensor_config else self.main.size
        x, y, width, height = self.modes[mode.width, mode.height]
        scale = min(width / self.main.size.width, height / self.main.size.height)
        across, down = int(scale * self.main.size.width), int(scale * self.main.size.height)
        self.crop = Rectangle(x + (width - across) // 2, y + (height - down) // 2, across, down)
        limits = ControlInfo(Rectangle(x, y, 128, 128), Rectangle(x, y, width, height), self.crop)
        self.controls[ControlId("ScalerCrop", ControlType.Rectangle)] = limits

    def create_request(self, cookie):
        return Request(cookie)

    def queue_request(self, request):
        self._queued.append(request)

    def start(self, given):
        self.given = {control.name: value for control, value in given.items()}
        self.crop = self.given.get("ScalerCrop", self.crop)
        self.starts += 1
        self._stopped.clear()
        self._thread = threading.Thread(target=self._stream, args=[self._picture()], daemon=True)
        self._thread.start()

    def stop(self):
        self._stopped.set()
        self._thread.join()
        self._queued.clear()

    def _picture(self):
        (columns, rows), crop, size = max(self.modes), self.crop, self.main.size
        pixels = np.full((size.height, size.width, 3), 255, np.uint8)
        pixels[..., 0] = np.linspace(crop.x, crop.x + crop.width, size.width) * 100 / columns
        pixels[..., 1] = np.linspace(crop.y, crop.y + crop.height, size.height)[:, None] * 100 / rows
        in_memory = {"RGB888": pixels, "BGR888": pixels[..., ::-1]}[self.main.pixel_format]
        return np.pad(in_memory.reshape(size.height, -1), [(0, 0), (0, self.main.stride - 3 * size.width)])

    def _stream(self, picture):
        while not self._stopped.wait(0.03):
            if self._queued and not self.silent:
                request = self._queued.popleft()
                os.pwrite(request.buffers[self.main.stream].planes[0].fd, picture, 0)
                CameraManager.singleton().complete(request)


class CameraManager:
    _only = None

    def __init__(self):
        self.cameras, self._ready = [], deque()
        self.event_fd = os.eventfd(0, os.EFD_NONBLOCK)

    @classmethod
    def singleton(cls):
        cls._only = cls._only or cls()
        return cls._only

    def complete(self, request):
        self._ready.append(request)
        os.eventfd_write(self.event_fd, 1)

    def get_ready_requests(self):
        os.eventfd_write(self.event_fd, 1)
        os.eventfd_read(self.event_fd)
        return [self._ready.popleft() for _ in range(len(self._ready))]
