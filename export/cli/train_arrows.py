"""`edge-reader-export train-arrows`: from drawn shapes to the network that finds arrows."""

from __future__ import annotations

import argparse
from pathlib import Path

from edge_reader.errors import SettingsError
from edge_reader.formats.atomic import atomic_writer

SHEETS, STEPS = 1800, 4500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="*", type=Path, metavar="FOLDER", help="labelled photos, to learn what is no arrow")
    add("--out", type=Path, required=True, metavar="FILE", help="the ONNX file to write")
    add("--sheets", type=int, default=SHEETS, metavar="N", help=f"of drawn shapes (default: {SHEETS})")
    add("--steps", type=int, default=STEPS, metavar="N", help=f"default: {STEPS}")
    add("--seed", type=int, default=0, metavar="N")


def run(args: argparse.Namespace) -> int:
    if min(args.sheets, args.steps) < 1:
        raise SettingsError("--sheets and --steps must be 1 or more")

    from ..arrows.training import gather_examples, train

    with atomic_writer(args.out) as file:
        file.write(train(gather_examples(args.folders, args.sheets, args.seed), args.steps, args.seed))
    return 0
