"""The `edge-reader` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

from __future__ import annotations

import os
from collections.abc import Sequence

COMMANDS = {
    "demo": "find the lines in the bundled picture and draw them",
    "detect": "find the lines in files, folders or standard input",
    "live": "follow the lines seen by a camera, or in a video or stream",
    "snap": "at the press of a button, print and speak what a sign means",
    "serve": "run the kiosk page and the HTTP API",
    "journal": "list, search and export what was seen",
    "doctor": "check this device: camera, models, readers and speed",
}


def main(argv: Sequence[str] | None = None) -> int:
    # NumPy and OpenCV each bring an OpenBLAS, which reads this as it loads. Its idle threads would spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from .dispatch import dispatch

    return dispatch("edge-reader", __name__, COMMANDS, argv)
