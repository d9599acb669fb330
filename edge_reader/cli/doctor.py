"""`edge-reader doctor`: what works on this device, how fast, and the cure for what does not."""

from __future__ import annotations

import argparse
import platform
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import cv2
import numpy as np
import onnxruntime

from ..demo import PICTURE
from ..detector import Detector
from ..errors import CameraError, EdgeReaderError, ModelError, ReaderError, SettingsError
from ..finding.effort import EFFORTS
from ..formats.text import printable
from ..images import load_picture
from ..live.capture.camera import Source
from ..live.capture.feeds import NewestFrame
from ..live.capture.sources import find_source
from ..workers import usable_cores
from .camera_options import add_camera_options, camera_setup
from .dispatch import FAILED
from .options import add_detector_options, device_options

BOARD_NAME = Path("/proc/device-tree/model")
TEMPERATURE = Path("/sys/class/thermal/thermal_zone0/temp")
HOT_C = 80  # a Raspberry Pi begins to slow itself here
USUAL_CAMERAS = ("picamera", "0")
TIMED_RUNS = 7

Options = dict[str, Any]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", metavar="SOURCE", help="the camera to try (default: picamera and 0)"
    )
    add_camera_options(parser)
    add_detector_options(parser)


def run(args: argparse.Namespace) -> int:
    """A camera is optional: its absence fails the check only if it was asked for."""
    options = device_options(args)
    efforts = [options.pop("effort")] if args.effort else EFFORTS
    setup = camera_setup(args)
    usual = USUAL_CAMERAS if setup.exposure_ms is None else ("picamera",)
    sources = [find_source(name, setup=setup) for name in ([args.source] if args.source else usual)]
    passed = [check("platform", describe_platform), check("libraries", describe_libraries)]
    passed += [check("camera", partial(try_camera, source), needed=bool(args.source)) for source in sources]
    passed.append(has_model := check("model", partial(try_model, options | {"read": False})))
    if has_model:
        passed.append(check("reader", partial(try_reader, options | {"read": True})))
        finding = options | {"read": False}
        passed += [check(effort, partial(time_effort, finding | {"effort": effort})) for effort in efforts]
    return 0 if all(passed) else FAILED


def check(subject: str, examine: Callable[[], str], *, needed: bool = True) -> bool:
    try:
        verdict, detail = "ok", examine()
    except SettingsError:
        raise
    except EdgeReaderError as error:
        verdict, detail = "FAILED" if needed else "absent", str(error)
    print(f"{verdict:<7}{subject:<10}{printable(detail)}", flush=True)
    return verdict != "FAILED"


def describe_platform() -> str:
    parts = [f"{platform.system()} {platform.machine()}", f"{usable_cores()} cores"]
    with suppress(OSError):
        parts.insert(0, BOARD_NAME.read_text().rstrip("\0"))
    with suppress(OSError, ValueError):
        celsius = int(TEMPERATURE.read_text()) / 1e3
        parts.append(f"{celsius:.0f} C" + (" (hot enough to slow down: cool it)" if celsius >= HOT_C else ""))
    return ", ".join(parts)


def describe_libraries() -> str:
    return (
        f"edge-reader {version('edge-reader')}, Python {platform.python_version()}, NumPy {np.__version__}, "
        f"OpenCV {cv2.__version__}, PyAV {version('av')}, ONNX Runtime {onnxruntime.__version__}"
    )


def try_camera(source: Source) -> str:
    with closing(NewestFrame(source)) as feed:
        if (frame := feed.take()) is None:
            raise CameraError(f"{source.name} gave one frame and then no more")
    height, width = frame.pixels.shape[:2]
    return f"{source.name}: {width}x{height} at {feed.fps:.3g} frames/s"


def try_model(options: Options) -> str:
    detector = Detector(**options)
    if not (lines := detector.detect(PICTURE).lines):
        raise ModelError("the model loads, but finds no line in the demo picture")
    name = options.get("model", "bundled")
    return f"{name}, for {', '.join(detector.scripts)}: {len(lines)} lines in the demo picture"


def try_reader(options: Options) -> str:
    result = Detector(**options).detect(PICTURE)
    if not (texts := [line.text for line in result.lines if line.text]):
        raise ReaderError("the reader loads, but reads nothing in the demo picture")
    each_ms = result.timing_ms["read"] / len(result.lines)
    name = options.get("reader", "bundled")
    return f"{name}: text for {len(texts)} of {len(result.lines)} lines, {each_ms:.1f} ms a line"


def time_effort(options: Options) -> str:
    detector, picture = Detector(**options), load_picture(PICTURE)
    ms = median(detector.detect(picture).timing_ms["total"] for _ in range(TIMED_RUNS))
    return f"{ms:.1f} ms a picture, or {1e3 / ms:.0f} a second"
