"""`edge-reader-export fit-tracker`: the weights by which `live` tells that a line has changed."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from edge_reader import Detector
from edge_reader.cli.output import check_output
from edge_reader.errors import SettingsError
from edge_reader.formats.atomic import atomic_writer

from ..tracker.fitting import collect, fit, share_declared

FORMAT = 1
LEAST_CLIPS = 20
HELD_OUT = 0.25  # of the clips


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("out", type=Path, metavar="FILE", help="the bundled one is edge_reader/models/tracker/change.json")
    add("--clips", type=int, default=900, help="how many to simulate (default: %(default)s)")
    add("--overwrite", action="store_true", help="replace a file that exists")


def run(args: argparse.Namespace) -> int:
    if args.clips < LEAST_CLIPS:
        raise SettingsError(f"--clips must be at least {LEAST_CLIPS}")
    check_output(args.out, args.overwrite, "FILE")
    detectors, split = (Detector(read=True), Detector(read=False)), round(HELD_OUT * args.clips)
    held_out, others = (
        list(collect(seeds, *detectors)) for seeds in (range(split), range(split, args.clips))
    )
    trial = fit(others)
    print(f"of {len(held_out)} held-out cases, the score declares", end=" ")
    print(f"{share_declared(held_out, trial, True):.3f} of the changes", end=" ")
    print(f"and {share_declared(held_out, trial, False):.3f} of the others")
    with atomic_writer(args.out, "utf-8") as out:
        record = {"format": FORMAT, "clips": args.clips, "weights": fit(others + held_out)}
        out.write(json.dumps(record, indent=1) + "\n")
    return 0
