"""The script that `fresh.py` measures. Its last row of output is a number of megabytes."""

from __future__ import annotations

import json
import resource
import sys
from pathlib import Path


def peak_mb() -> float:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    # On Linux, getrusage starts from the peak of the process that started this one.
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def command(*words: str) -> int:
    from edge_reader.cli import main

    status = main(words)
    print(peak_mb())
    return status


def array(file: str, options: str) -> int:
    import numpy as np

    from edge_reader import Detector

    detector = Detector(**json.loads(options))
    ready = peak_mb()
    detector.detect(np.load(file))
    print(peak_mb() - ready)
    return 0


if __name__ == "__main__":
    sys.exit((command if sys.argv[1] == "command" else array)(*sys.argv[2:]))
