"""`edge-reader-export bench`: measure time and memory."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

import cv2

from edge_reader.cli.batch.inputs import find_inputs
from edge_reader.cli.options import add_detector_options, detector_options
from edge_reader.cli.output import check_output
from edge_reader.demo import PICTURE
from edge_reader.errors import PictureError, SettingsError

from ..bench import frontier, growth, instructions, live, speed, text
from ..labels import read_folder
from ..pictures import spread

VERSION = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="pictures or folders (default: the bundled picture)")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--text", action="store_true", help="from file to text, beside PP-OCR, on labelled folders")
    mode("--frontier", action="store_true", help="F against time for each effort, on labelled folders")
    mode("--growth", action="store_true", help="time and memory at ten times the pixels and the blobs")
    mode("--live", action="store_true", help="latency, drops and memory on a drawn video, or on PATH")
    mode("--instructions", action="store_true", help="instructions a photo on emulated ARM, beside PP-OCR")
    add("--frames", type=int, metavar="N", help=f"the length of --live's long run (default: {live.LONG_RUN})")
    add(
        "--arm-python", type=Path, metavar="DIR", help=f"for --instructions (default: {instructions.PYTHONS})"
    )
    add("--no-peers", action="store_true", help="let --instructions count ours alone, which is far quicker")
    add("--plot", type=Path, metavar="FILE", help="draw the frontier into this .png, .svg or .pdf")
    add("--overwrite", action="store_true", help="let --plot replace a file that exists")
    add("--limit", type=int, metavar="N", help="use only N pictures of each folder")
    add("--json", action="store_true", help="print one JSON object, not tables")
    add_detector_options(parser)


def run(args: argparse.Namespace) -> int:
    _check_usage(args)
    cv2.setNumThreads(1)  # the peer's resizing too must stay on one thread
    options = detector_options(args)
    if args.text:
        record = text.measure(args.paths, options, args.limit)
        _print(args, record, text.to_text(record))
    elif args.frontier:
        folders = {path: spread(read_folder(path), args.limit) for path in args.paths}
        record = frontier.measure(folders, options)
        _print(args, record, frontier.to_text(record))
        if args.plot:
            from ..bench.plot import plot_frontier  # Matplotlib takes a second to import

            plot_frontier(record, args.plot)
    elif args.growth:
        record = growth.measure(options)
        _print(args, record, growth.to_text(record))
    elif args.live:
        record = live.measure(args.paths[0] if args.paths else None, options, args.frames or live.LONG_RUN)
        _print(args, record, live.to_text(record))
    else:
        pictures = [each for path in args.paths for each in spread(_pictures(path), args.limit)] or [PICTURE]
        if args.instructions:
            pythons = args.arm_python or instructions.PYTHONS
            record = instructions.measure(pictures, options, pythons, with_peers=not args.no_peers)
            _print(args, record, instructions.to_text(record))
        else:
            record = speed.measure(pictures, options)
            _print(args, record, speed.to_text(record))
    return 0


def _check_usage(args: argparse.Namespace) -> None:
    """Before the run, which may take many minutes."""
    if args.plot and not (args.frontier and args.plot.suffix.lower() in (".png", ".svg", ".pdf")):
        raise SettingsError("--plot goes with --frontier, and must name a .png, .svg or .pdf file")
    if args.plot:
        check_output(args.plot, args.overwrite, "--plot")
    if (args.frontier or args.text) and not args.paths:
        raise SettingsError(
            f"--{'text' if args.text else 'frontier'} needs at least one folder of labelled pictures"
        )
    if args.frontier and args.effort:
        raise SettingsError("--frontier runs every effort, so it takes no --effort")
    if args.instructions and (args.budget_ms or args.threads not in (None, 1)):
        raise SettingsError("--instructions counts one thread's whole work: give no --budget-ms or --threads")
    if (args.arm_python or args.no_peers) and not args.instructions:
        raise SettingsError("--arm-python and --no-peers go with --instructions")
    if args.frames is not None and not (args.live and args.frames >= live.CHECKPOINTS):
        raise SettingsError(f"--frames goes with --live, and must be {live.CHECKPOINTS} or more")
    if args.live and len(args.paths) > 1:
        raise SettingsError("--live takes one video, camera or stream at most")
    if args.growth and args.paths:
        raise SettingsError("--growth draws its own pictures, so it takes no path")


def _pictures(path: str) -> list[Path]:
    inputs = find_inputs([path])
    if failed := next((item for item in inputs if item.error), None):
        raise PictureError(f"{failed.source}: {failed.error}")
    return [Path(item.source) for item in inputs]


def _print(args: argparse.Namespace, record: dict[str, Any], table: str) -> None:
    print(json.dumps({"version": VERSION, **record}) if args.json else table, flush=True)
