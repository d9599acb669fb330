"""`edge-reader live`: the lines seen by a camera, or in a video or stream."""

from __future__ import annotations

import argparse
import os
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from ..detector import Detector
from ..errors import OutputError, SettingsError
from ..live import Live
from ..live.capture.encoder import check_recording_path
from ..live.capture.recorder import Recorder
from ..live.writers import WRITERS
from ..sightings import Event
from .camera_options import add_camera_options, camera_setup
from .options import add_detector_options, device_options
from .output import check_output, discard_output, standard_output
from .signals import StopSignals, interrupt
from .status_line import StatusLine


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
    add("--journal", type=Path, metavar="FILE", help="add each line and each event to a journal")
    add_camera_options(parser)
    add_detector_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.record:
        check_record(args)
    name = args.format or ("table" if sys.stdout.isatty() else "jsonl")
    standard_output(name)
    with StopSignals() as signals, ExitStack() as stack:
        signals.call(interrupt)
        detector = Detector(**device_options(args))
        if name == "events" and not detector.reader:
            raise SettingsError("--format events needs the text, so it cannot go with --no-read")
        save = None
        if args.journal:
            from ..journal import Journal

            save = partial(stack.enter_context(Journal(args.journal)).add, wait=True)

        def on_event(event: Event) -> None:
            if save:
                save(event)
            status.print(writer.event(event))

        live = Live(
            args.source,
            detector,
            realtime=args.realtime,
            loop=args.loop,
            setup=camera_setup(args),
            on_sighting=save,
            on_event=on_event,
        )
        stack.enter_context(live)
        signals.call(live.stop)
        recorder = args.record and stack.enter_context(
            Recorder(args.record, live.fps, realtime=live.realtime)
        )
        status, writer = stack.enter_context(StatusLine(live)), WRITERS[name](live.name)
        try:
            for frame in live:
                status.add(frame)
                status.print(writer(frame))
                if recorder:
                    recorder.add(frame)
        except BrokenPipeError:
            if not (args.journal or args.record):
                raise
            discard_output()
            raise OutputError("the pipe was closed, so the journal or recording ends here") from None
    return 0


def check_record(args: argparse.Namespace) -> None:
    check_recording_path(args.record)
    if os.path.realpath(args.record) in map(os.path.realpath, filter(None, (args.source, args.journal))):
        raise SettingsError(f"--record {args.record} is also the source or the journal")
    check_output(args.record, args.overwrite, "--record")
