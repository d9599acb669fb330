"""`edge-reader-export synth`: draw labelled signs from the system's fonts."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from edge_reader.cli.options import comma_list
from edge_reader.errors import SettingsError

from ..synth.dataset import write_dataset
from ..synth.scripts import DEFAULT_SCRIPTS, SCRIPTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="OUT", help="where the pictures and their labels go")
    add("--count", type=int, default=4000, metavar="N", help="how many pictures (default: %(default)s)")
    add("--seed", type=int, default=0, metavar="S", help="the same seed gives the same pictures (default: 0)")
    add("--backgrounds", type=Path, metavar="DIR", help="photos without text to put behind the signs")
    add(
        "--scripts",
        type=comma_list,
        default=DEFAULT_SCRIPTS,
        metavar="LIST",
        help=f"any of {','.join(SCRIPTS)} (default: {','.join(DEFAULT_SCRIPTS)})",
    )
    add("--jobs", type=int, default=1, metavar="N", help="draw on N cores (default: 1)")


def run(args: argparse.Namespace) -> int:
    for name in ("count", "jobs"):
        if getattr(args, name) < 1:
            raise SettingsError(f"--{name} must be 1 or more")
    write_dataset(
        args.folder, args.count, args.seed, scripts=args.scripts, backgrounds=args.backgrounds, jobs=args.jobs
    )
    print(f"Wrote {args.count} labelled pictures to {args.folder}", file=sys.stderr)
    return 0
