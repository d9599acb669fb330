"""What only a new process can show: the time to its first result, and its peak memory."""

from __future__ import annotations

import json
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from edge_reader.errors import EdgeReaderError

# Run as a script, so that it imports nothing of the workstation's. -P keeps its folder out of sys.path.
PROBE = (sys.executable, "-P", str(Path(__file__).with_name("probe.py")))


class ColdStart(NamedTuple):
    first_result_s: float
    peak_mb: float


def cold_start(picture: Path, options: Mapping[str, Any]) -> ColdStart:
    """Run `edge-reader detect` on one picture. `options` are `Detector`'s keyword arguments."""
    words = ["detect", "--format=jsonl"]
    for name, value in options.items():
        text = ",".join(value) if isinstance(value, list) else value
        flag = "no-" * (value is False) + name.replace("_", "-")
        words.append(f"--{flag}" if isinstance(value, bool) else f"--{flag}={text}")
    seconds, peak_mb = _probe("command", *words, "--", str(picture))
    return ColdStart(seconds, peak_mb)


def working_memory_mb(array_file: Path, options: Mapping[str, Any]) -> float:
    """How far one picture, saved with `np.save`, raises the peak of a process whose detector is ready."""
    return _probe("array", str(array_file), json.dumps(options, default=str))[1]


def _probe(*words: str) -> tuple[float, float]:
    """The seconds until the probe's first row, and the megabytes in its last."""
    start = time.perf_counter()
    with subprocess.Popen([*PROBE, *words], stdout=subprocess.PIPE) as process:
        assert process.stdout
        first = process.stdout.readline()
        seconds = time.perf_counter() - start
        rows = [first, *process.stdout]
    if process.returncode:
        raise EdgeReaderError(f"the process under measurement ended with status {process.returncode}")
    return seconds, float(rows[-1])
