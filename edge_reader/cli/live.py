"""`edge-reader live`: the lines seen by a camera, or in a video or stream."""

from __future__ import annotations

import argparse
import io
import math
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from ..detector import Detector
from ..errors import SettingsError
from ..live import Live
from ..live.capture.recorder import Recorder, check_recording_path
from ..live.writers import WRITERS
from .options import add_detector_options, detector_options
from .status_line import StatusLine

ECHO_S = 1.0  # `timeout` and `sudo` may deliver one signal twice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="picamera, a camera's number, a video file or a URL")
    add = parser.add_argument_group("video files").add_argument
    add(
        "--realtime",
        action="store_true",
        help="play at the file's own pace, and drop frames as a camera does",
    )
    add("--loop", action="store_true", help="start again at the end")
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=WRITERS, help="default: table on a terminal, jsonl in a pipe")
    add("--record", type=Path, metavar="FILE", help="save a video with the lines drawn in (.mp4, .mkv, .avi)")
    add("--overwrite", action="store_true", help="let --record replace a file that exists")
    add("--journal", type=Path, metavar="FILE", help="add each line, once, with its crop, to a journal")
    add_detector_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.record:
        check_record(args)
    name = args.format or ("table" if sys.stdout.isatty() else "jsonl")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if name == "table" else "utf-8", errors="backslashreplace")
    with ExitStack() as stack:
        stack.enter_context(on_stop_signals(signal.default_int_handler))
        detector = Detector(**detector_options(args))
        on_sighting = None
        if args.journal:
            from ..journal import Journal

            on_sighting = partial(stack.enter_context(Journal(args.journal)).add, wait=True)
        live = Live(args.source, detector, realtime=args.realtime, loop=args.loop, on_sighting=on_sighting)
        stack.enter_context(live)
        stack.enter_context(on_stop_signals(stopper(live)))
        recorder = args.record and stack.enter_context(
            Recorder(args.record, live.fps, realtime=live.realtime)
        )
        status = stack.enter_context(StatusLine(live))
        describe = WRITERS[name](live.name)
        for frame in live:
            status.add(frame)
            status.print(describe(frame))
            if recorder:
                recorder.add(frame)
    return 0


def check_record(args: argparse.Namespace) -> None:
    check_recording_path(args.record)
    if os.path.realpath(args.record) in map(os.path.realpath, filter(None, (args.source, args.journal))):
        raise SettingsError(f"--record {args.record} is also the source or the journal")
    if args.record.exists() and not args.overwrite:
        raise SettingsError(f"{args.record} exists; --overwrite replaces it")


def stopper(live: Live) -> Callable[..., None]:
    """A signal handler that lets the frame, the recording and the journal finish, unless the user insists."""
    first = math.inf

    def handle(*_: object) -> None:
        nonlocal first
        live.stop()
        first = min(first, time.monotonic())
        if time.monotonic() - first > ECHO_S:
            raise KeyboardInterrupt

    return handle


@contextmanager
def on_stop_signals(handler: Callable[..., object]) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
