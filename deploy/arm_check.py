"""Runs the aarch64 wheels under qemu. That shows that results are right, and says nothing about speed."""

from __future__ import annotations

import argparse
import json
import math
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .installation import install, write_python
from .targets import PI_4, PI_5, PROCESSORS, RELEASES, WORK, Target, making, run, say
from .wheels import SOURCE

TESTED_ON = {"bookworm": PI_4, "trixie": PI_5}
"""The 8-bit networks take another path on each processor, so each has a release's tests."""
HOST = "x86-64"

# These are the parts that run compiled code, ours or a wheel's.
TESTS = (
    "tests/finding",
    "tests/reading",
    "tests/mending",
    "tests/layout",
    "tests/test_detector.py",
    "tests/images",
    "tests/live/capture/test_recorder.py",
    "tests/live/capture/test_video.py",
    # The memory of an emulated process is mostly the emulator's.
    "--ignore=tests/images/test_memory.py",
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


def prepare(release: str) -> Path:
    """Give a folder with the tests and a Python for each processor, but no source to shadow the wheels."""
    x86, arm = Target(release, "x86_64"), Target(release, "aarch64")
    paths = {
        target: install(target, WORK / str(target) / "tested", "kiosk", ("pytest", "hypothesis"))
        for target in (x86, arm)
    }
    with making(WORK / f"{release}-tests") as folder:
        shutil.copytree(SOURCE / "tests", folder / "tests")
        shutil.copy(SOURCE / "pyproject.toml", folder)
        write_python(folder / HOST, x86, paths[x86])
        for processor in PROCESSORS:
            write_python(folder / processor, arm, paths[arm], processor)
    return WORK / f"{release}-tests"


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


def compare_demo(folder: Path) -> None:
    expected = json.loads(run(folder / HOST, "-c", DEMO, cwd=folder))
    for processor in PROCESSORS:
        found = json.loads(run(folder / processor, "-c", DEMO, cwd=folder))
        distance = disagreement(expected["lines"], found["lines"])
        if distance > TOLERANCE:
            raise SystemExit(f"The demo's lines differ by {distance:.3f} heights:\n{expected}\n{found}")
        if not reads_alike(expected["lines"], found["lines"]):
            raise SystemExit(f"The demo's text is missing, or differs:\n{expected}\n{found}")
        say(
            f"ok: {len(found['lines'])} demo lines read alike, and are within {distance:.3f} heights, "
            f"on a {processor} with {found['system']}"
        )


def check(release: str, folder: Path, tests: Sequence[str]) -> None:
    compare_demo(folder)
    python, pytest = folder / TESTED_ON[release], ("-m", "pytest", "-q", "-p", "no:cacheprovider", *tests)
    run(python, "-c", "import edge_reader.kiosk.server", cwd=folder)
    # This leaves the tests' bytecode, which pytest would be slow to make under emulation.
    run(folder / HOST, *pytest, "--collect-only", cwd=folder)
    say(f"Running the tests of {release} on a {python.name}")
    say(f"{release}:\n{run(python, *pytest, '--durations=5', cwd=folder)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("releases", nargs="*", default=list(RELEASES), metavar="RELEASE")
    parser.add_argument("--tests", nargs="*", help="what to give pytest in place of the usual tests")
    args = parser.parse_args()
    folders = {release: prepare(release) for release in args.releases}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        checks = [pool.submit(check, *each, args.tests or TESTS) for each in folders.items()]
    if failures := [str(error) for each in checks if (error := each.exception())]:
        raise SystemExit("\n\n".join(failures))


if __name__ == "__main__":
    main()
