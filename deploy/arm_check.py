"""Runs the aarch64 wheels under qemu. That shows that results are right, and says nothing about speed."""

from __future__ import annotations

import json
import math
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from .targets import RELEASES, WORK, Target, making, run, say
from .wheels import UV, wheelhouse

# These are the parts that run compiled code, ours or a wheel's.
TESTS = (
    "tests/finding",
    "tests/reading",
    "tests/test_detector.py",
    "tests/images/test_decoding.py",
    "tests/live/capture/test_recorder.py",
    "tests/live/capture/test_video.py",
    # Whole frames of noise keep the networks busy for minutes under emulation.
    "--deselect=tests/finding/paper/test_paper_sources.py::test_noise_passes_through_the_detector[shape2",
    # qemu 7.2 fails an assertion of its own when a forked child starts a thread.
    "--deselect=tests/test_detector.py::test_a_used_detector_works_after_a_fork",
)
TOLERANCE = 0.05
"""Line heights. One grey level here and there can decide whether a line is refitted, and so move it."""

DEMO = """
import json, platform, cv2, numpy
from edge_reader import Detector, demo
result = Detector(read=True).detect(demo.PICTURE)
lines = [{"quad": line.quad, "script": line.script, "text": line.text} for line in result.lines]
system = f"{platform.machine()}, Python {platform.python_version()}"
system += f", NumPy {numpy.__version__}, OpenCV {cv2.__version__}"
print(json.dumps({"system": system, "lines": lines}))
"""


def install(target: Target) -> Path:
    """Give a folder that holds the installed wheels and the tests, but no source to shadow the wheels."""
    wheels = wheelhouse(target, "kiosk", ("pytest", "hypothesis"))
    home = WORK / str(target)
    with making(home / "installed") as folder:
        run(
            *(*UV, "pip", "install", "--no-deps", "--no-index", f"--target={folder / 'site'}", *wheels),
            *target.uv_options,
        )
        shutil.copytree(home / "source/tests", folder / "tests")
        shutil.copy(home / "source/pyproject.toml", folder)
    return home / "installed"


def python(target: Target, folder: Path, *arguments: object, shown: bool = False) -> str:
    """Return what the target's Python prints, or with `shown` let it through as it comes."""
    # The host's OpenBLAS and Python settings mean nothing on another processor.
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("OPENBLAS", "PYTHON"))
    }
    environment |= {"PYTHONPATH": str(folder / "site"), "OPENBLAS_NUM_THREADS": "1"}
    return run(target.interpreter(), *arguments, cwd=folder, env=environment, capture_output=not shown)


def disagreement(expected: list[dict[str, Any]], found: list[dict[str, Any]]) -> float:
    """The furthest that a corner has moved, in line heights. Infinite for other lines, or for none."""
    if not expected or [line["script"] for line in expected] != [line["script"] for line in found]:
        return math.inf
    pairs = zip(expected, found, strict=True)
    return max(
        math.dist(a, b) / math.dist(one["quad"][0], one["quad"][3])
        for one, other in pairs
        for a, b in zip(one["quad"], other["quad"], strict=True)
    )


def reads_alike(expected: list[dict[str, Any]], found: list[dict[str, Any]]) -> bool:
    """Whether every line has text, and the same on both."""
    texts = [line["text"] for line in expected]
    return bool(texts) and all(texts) and texts == [line["text"] for line in found]


def check(release: str) -> None:
    arm, x86 = Target(release, "aarch64"), Target(release, "x86_64")
    folders = {target: install(target) for target in (x86, arm)}
    expected, found = (json.loads(python(target, folder, "-c", DEMO)) for target, folder in folders.items())
    distance = disagreement(expected["lines"], found["lines"])
    if distance > TOLERANCE:
        raise SystemExit(f"The demo's lines differ by {distance:.3f} heights:\n{expected}\n{found}")
    say(f"ok: {len(found['lines'])} demo lines are within {distance:.3f} heights on {found['system']}")
    if not reads_alike(expected["lines"], found["lines"]):
        raise SystemExit(f"The demo's text is missing, or differs:\n{expected}\n{found}")
    say(f"ok: both read {' / '.join(line['text'] for line in found['lines'])}")
    python(arm, folders[arm], "-c", "import edge_reader.kiosk.server")
    say(f"Running the tests of finding, reading, pictures and video on {arm}")
    python(arm, folders[arm], "-m", "pytest", "-q", "-p", "no:cacheprovider", *TESTS, shown=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or RELEASES:
        check(name)
