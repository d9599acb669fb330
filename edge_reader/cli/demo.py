"""`edge-reader demo`: the lines in the bundled picture, printed and drawn."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from ..demo import NAMES, PICTURE
from ..detector import Detector
from ..formats.atomic import write_picture
from ..formats.catalogue import FORMATS
from ..formats.overlay import draw_overlay
from ..formats.report import Report
from ..images import load_picture
from .options import add_detector_options, device_options
from .output import standard_output

OVERLAY = "edge-reader-demo.jpg"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--overlay", type=Path, default=Path(), metavar="DIR", help=f"where to put {OVERLAY} (default: here)")
    add("--format", choices=FORMATS, default="table", help="default: table")
    add_detector_options(parser)


def run(args: argparse.Namespace) -> int:
    picture = load_picture(PICTURE)
    options = device_options(args)
    options.setdefault("glossary", NAMES)
    result = Detector(**options).detect(picture)
    FORMATS[args.format].write([Report(PICTURE.name, result)], standard_output(args.format))
    sys.stdout.flush()
    path = args.overlay / OVERLAY
    write_picture(path, draw_overlay(picture.pixels, result))
    print(f"\nDrawn in {path}. Now try your own: edge-reader detect PHOTO --overlay out", file=sys.stderr)
    return 0
