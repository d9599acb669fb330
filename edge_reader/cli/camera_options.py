"""The flags for how a camera is set up, which every command with a camera shares."""

from __future__ import annotations

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..live.capture.mounting import ROTATIONS, CameraSetup


def add_camera_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("camera").add_argument
    add("--rotation", type=int, choices=ROTATIONS, help="turn the picture clockwise by this many degrees")
    add("--mirror", action="store_true", default=None, help="swap left and right")
    add(
        "--region",
        type=fractions,
        metavar="LEFT,TOP,WIDTH,HEIGHT",
        help="look only at this part of the turned picture, as in 0.25,0,0.5,0.4",
    )
    add(
        "--exposure-ms", type=float, metavar="MS", help="fix picamera's exposure, against bands on LED boards"
    )
    add("--camera-name", dest="name", metavar="NAME", help="what results and the journal call the camera")
    add("--camera-cert", dest="cert", type=Path, metavar="FILE", help="trust this stream's own certificate")


def fractions(text: str) -> list[float]:
    return [float(part) for part in text.replace(",", " ").split()]


def camera_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, under the names of `CameraSetup`."""
    given = {field.name: getattr(args, field.name) for field in fields(CameraSetup)}
    return {name: value for name, value in given.items() if value is not None}


def camera_setup(args: argparse.Namespace) -> CameraSetup:
    return CameraSetup(**camera_options(args))
