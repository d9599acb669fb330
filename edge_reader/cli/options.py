"""The detector's options, shared by every command that detects."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

from ..finding.blobs import SOURCES
from ..finding.effort import EFFORTS, METHODS

NAMES = ("effort", "budget_ms", "blobs", "method", "model", "scripts", "threads", "characters")
READING_NAMES = ("read", "reader", "reader_scripts")


def comma_list(text: str) -> list[str]:
    return [word.strip().lower() for word in text.split(",") if word.strip()]


def add_detector_options(parser: argparse.ArgumentParser) -> None:
    """Every default is None, so that `Detector` and a settings file keep theirs."""
    add = parser.add_argument_group("detection").add_argument
    add("--effort", choices=EFFORTS, help="accuracy against time (default: balanced)")
    add("--budget-ms", type=float, metavar="MS", help="the most time that one picture may take")
    add("--blobs", choices=SOURCES, help="how blobs are found (default: pyramid)")
    add("--method", choices=METHODS, help="`paper` runs the pipeline as published")
    add("--model", type=Path, metavar="DIR", help="a model folder from `edge-reader-export train`")
    add("--scripts", type=comma_list, metavar="LIST", help="consider only these, as in hangul,latin")
    add("--threads", type=int, metavar="N", help="spread each picture over N cores (default: 1)")
    add("--characters", action="store_true", default=None, help="also give a box for each character")
    add = parser.add_argument_group("reading").add_argument
    add("--read", action="store_true", default=None, help="read each line's text")
    add("--reader", type=Path, metavar="DIR", help="read with this PP-OCR recogniser, not Tesseract")
    add("--reader-scripts", type=comma_list, metavar="LIST", help="the scripts that --reader is for")


def detector_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that the user gave, as keyword arguments for `Detector`."""
    return {name: value for name in NAMES + READING_NAMES if (value := getattr(args, name)) is not None}
