"""`edge-reader snap`: at each press of a button, print and speak what the sign in view means."""

from __future__ import annotations

import argparse
import sys
from contextlib import closing, suppress
from pathlib import Path

from ..detector import Detector
from ..errors import CameraError, SettingsError
from ..formats.text import printable
from ..live.capture.sources import find_source
from ..result import Result
from ..snap.buttons import presses
from ..snap.shutter import Shutter
from ..snap.speech import Voice
from ..snap.telling import NOTHING, framing_advice, tell
from .camera_options import add_camera_options, camera_setup
from .options import add_detector_options, device_options
from .output import check_output, say, standard_output
from .signals import StopSignals, interrupt

MOST_SPOKEN = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="picamera, a camera's number, a video file or a URL")
    add("--button", type=Path, metavar="DEVICE", help="wait for a key of this input device in place of Enter")
    speech = parser.add_mutually_exclusive_group().add_argument
    speech("--silent", action="store_true", help="only print")
    speech("--wav", type=Path, metavar="FILE", help="speak into this file, which holds the latest answer")
    add("--overwrite", action="store_true", help="let --wav replace a file that exists")
    add_camera_options(parser)
    add_detector_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.read is False:
        raise SettingsError("snap has nothing to tell with --no-read")
    if args.wav:
        check_output(args.wav, args.overwrite, "--wav")
    standard_output("table")
    source = find_source(args.source, setup=camera_setup(args), full_size=True)
    options = device_options(args)
    options.setdefault("romanize", True)
    detector = Detector(**options)
    voice = None if args.silent else Voice(args.wav)
    with StopSignals() as signals, closing(Shutter(source)) as shutter, suppress(EOFError, KeyboardInterrupt):
        signals.call(interrupt)
        say(
            "press the button to read a sign"
            if args.button
            else "press Enter to read a sign, or Ctrl-D to end"
        )
        for _ in presses(args.button) if args.button else sys.stdin.buffer:
            try:
                spoken = _print(detector.detect(shutter.take()))
            except CameraError as error:
                say(str(error))
                spoken = "The camera does not answer."
            if voice:
                voice.say(spoken)
    if voice:
        voice.wait()
    return 0


def _print(result: Result) -> str:
    """Returns what to speak. Advice comes first, since text that is cut off may mean something else."""
    signs = tell(result)
    advice = list(filter(None, [framing_advice(result) if signs else NOTHING]))
    rows = [*advice, *(f"{sign.sentence}  ({sign.text})" for sign in signs)]
    print(*map(printable, rows), "", sep="\n", flush=True)
    more = ["There are more signs."] if len(signs) > MOST_SPOKEN else []
    return " ".join([*advice, *(sign.sentence for sign in signs[:MOST_SPOKEN]), *more])
