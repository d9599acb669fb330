"""The `edge-reader-export` command. Each subcommand is a module, as in `edge_reader.cli`."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from edge_reader.cli.dispatch import FAILED, dispatch

COMMANDS = {
    "synth": "draw labelled signs from the system's fonts",
    "label": "label your own photos for training",
    "train": "train a model folder from labelled pictures",
    "train-reader": "train a recogniser from fonts, word lists and labelled pictures",
    "fit-tracker": "fit the score by which live tells that a line has changed",
    "train-arrows": "train the network that finds arrows, from drawn shapes",
    "evaluate": "measure accuracy on a labelled folder",
    "bench": "measure time and memory",
    "ablate": "measure what each part of the method is worth, or repeat the shop-sign study",
}
EXTRA_OF = dict.fromkeys(
    ("matplotlib", "onnx", "rapidocr", "scipy", "skl2onnx", "sklearn", "threadpoolctl"), "export"
) | {"torch": "torch", "faster_paddle": "bench"}


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return dispatch("edge-reader-export", __name__, COMMANDS, argv)
    except ModuleNotFoundError as error:
        if (extra := EXTRA_OF.get((error.name or "").partition(".")[0])) is None:
            raise
        cure = f"in the checkout, run: pip install '.[{extra}]'"
        print(f"edge-reader-export: {error.name} is not installed; {cure}", file=sys.stderr)
        return FAILED
