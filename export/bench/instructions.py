"""Instructions a photo, ours beside the peer's, as an estimate for boards that we cannot time.

Valgrind's x86 processor has AVX2 but neither AVX-512 nor VNNI, so every library takes its AVX2 path.
Use a recent valgrind: 3.19 is 17 times as slow as 3.27 at fused multiply-adds, of which the peer is made.
"""

from __future__ import annotations

import os
import pickle
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.errors import EdgeReaderError
from edge_reader.finding.effort import EFFORTS

from ..pictures import load_named
from ..tables import format_rows
from .peer import Peer, TinyPeer
from .race import Runner, finder_of

Job = Callable[[], object]

READING_OPTIONS = ("read", "reader", "reader_scripts", "glossary", "romanize")
TITLES = {"finding": "Finding alone", "reading": "From photo to text"}

# Start-up runs several times as fast with counting off, and vgdb then turns it on. Valgrind hears vgdb only
# while the program runs, hence the busy wait. Nothing else calls getppid, so that call can end each count.
COUNTED_SCRIPT = """
import os, pickle, subprocess, sys
jobs = pickle.load(sys.stdin.buffer)()
switch = subprocess.Popen(["vgdb", f"--pid={os.getpid()}", "--max-invoke-ms=0", "instrumentation", "on"])
while switch.poll() is None:
    pass
if switch.returncode:
    sys.exit("vgdb could not start the count")
os.getppid()
for job in jobs:
    job()
    os.getppid()
"""


def measure(pictures: Sequence[Path], options: Mapping[str, Any]) -> dict[str, Any]:
    if not (shutil.which("valgrind") and shutil.which("vgdb")):
        raise EdgeReaderError("--instructions needs valgrind, with its vgdb; on Debian: apt install valgrind")
    # A bad picture, a bad option or a missing peer shows here at once, and not minutes into the count.
    for picture in pictures:
        load_named(picture)
    rows = list(_runners(options))
    counts = dict(zip(rows, count(partial(_jobs, pictures, options)), strict=True))
    record: dict[str, Any] = {"pictures": len(pictures), "processor": platform.machine()}
    for (task, name), instructions in counts.items():
        reference = next(counts[row] for row in rows if row[0] == task and row[1].startswith("PP-OCR"))
        record.setdefault(task, []).append(
            {
                "name": name,
                "instructions": round(instructions / len(pictures)),
                "times_fewer": reference / instructions,
            }
        )
    return record


def count(prepare: Callable[[], Sequence[Job]]) -> list[int]:
    """The instructions of each job. `prepare` is pickled, and gives the jobs in a new process, uncounted."""
    # OpenBLAS's idle threads spin, and the hash seed changes how much work a set or a dict takes.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "counts")
        valgrind = ["valgrind", "--quiet", "--tool=callgrind", f"--callgrind-out-file={file}"]
        valgrind += ["--instr-atstart=no", "--dump-before=getppid", "--combine-dumps=yes"]
        command = [*valgrind, sys.executable, "-P", "-c", COUNTED_SCRIPT]
        done = subprocess.run(command, input=pickle.dumps(prepare), env=environment, capture_output=True)
        if done.returncode:
            last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise EdgeReaderError(
                f"the count under valgrind ended with status {done.returncode}: {last_words}"
            )
        totals = re.findall(rb"(?m)^totals: (\d+)", file.read_bytes())
    return [int(total) for total in totals[1:-1]]  # The first is the busy wait, and the last is the exit.


def _runners(options: Mapping[str, Any]) -> dict[tuple[str, str], Runner]:
    """Each by its task and name, and warmed up. The first peer of a task is its reference."""
    finding = {name: value for name, value in options.items() if name not in READING_OPTIONS}
    runners: dict[tuple[str, str], Runner] = {
        ("finding", effort): _ours(**finding, effort=effort) for effort in EFFORTS
    }
    detector = Peer()
    runners["finding", detector.name] = detector
    if options.get("read", True):
        runners["reading", "edge-reader"] = _ours(**{**options, "read": True})
        small, tiny = Peer(read=True), TinyPeer()
        runners["reading", small.name], runners["reading", tiny.name] = small, tiny
    return runners


def _ours(**options: Any) -> Runner:
    runner = finder_of(Detector(**options))
    runner(load_named(PICTURE).pixels)  # Its signs are in several scripts, so all that loads late is loaded.
    return runner


def _jobs(pictures: Sequence[Path], options: Mapping[str, Any]) -> list[Job]:
    cv2.setNumThreads(1)
    photos = [load_named(picture).pixels for picture in pictures]
    return [partial(_run, runner, photos) for runner in _runners(options).values()]


def _run(runner: Runner, photos: Sequence[np.ndarray]) -> None:
    for pixels in photos:
        runner(pixels)


def to_text(record: dict[str, Any]) -> str:
    return "\n\n".join(
        format_rows(
            [title, "million instructions a photo", "times fewer"],
            [
                [row["name"], f"{row['instructions'] / 1e6:.0f}", f"{row['times_fewer']:.1f}"]
                for row in record[task]
            ],
        )
        for task, title in TITLES.items()
        if task in record
    )
