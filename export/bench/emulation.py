"""Runs Python code under qemu, where it can read how many instructions it has taken."""

from __future__ import annotations

import json
import os
import pickle
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from edge_reader.errors import EdgeReaderError

PLUGIN = Path(__file__).with_name("counter.c")
PRELUDE = """
import json, mmap, os, pickle, sys
counter = memoryview(mmap.mmap(os.open(os.environ["INSTRUCTION_COUNT_FILE"], os.O_RDWR), 8)).cast("Q")
count, arguments = lambda: counter[0], pickle.load(sys.stdin.buffer)
"""


def run_counted(python: Sequence[str | Path], code: str, *arguments: object) -> Any:
    """Run `code` with a command that starts Python under qemu, and return what it leaves in `result`.

    The code finds its `arguments` under that name, and `count()` gives it the instructions run so far.
    """
    with tempfile.TemporaryDirectory() as folder:
        plugin, file = Path(folder, "counter.so"), Path(folder, "count")
        _run(["gcc", "-shared", "-fPIC", "-o", plugin, PLUGIN])
        file.write_bytes(bytes(8))
        # The hash seed changes how much work a set or a dict takes.
        settings = {"QEMU_PLUGIN": str(plugin), "INSTRUCTION_COUNT_FILE": str(file), "PYTHONHASHSEED": "0"}
        script = f"{PRELUDE}\n{code}\nprint(json.dumps([count(), result]))"
        said = _run([*python, "-P", "-c", script], input=pickle.dumps(arguments), env=os.environ | settings)
    total, result = json.loads(said)
    if not total:
        raise EdgeReaderError(f"{python[0]} counted no instruction, so it does not run under qemu")
    return result


def _run(command: Sequence[str | Path], **options: Any) -> bytes:
    try:
        done = subprocess.run(command, capture_output=True, **options)
    except OSError as error:
        raise EdgeReaderError(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise EdgeReaderError(f"{command[0]} ended with status {done.returncode}: {last_words}")
    return bytes(done.stdout)
