"""Runs `edge-reader serve` on loopback with a looping video, two viewers, uploads and a journal.

Exits 1 if anything failed, the server logged anything, or its memory, threads or open files grew.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import cv2
import numpy as np

from edge_reader import demo

COMMAND = Path(sys.executable).with_name("edge-reader")
TIMEOUT_S = 30
VIDEO_S, BLANK_S = 20, 5
SAMPLES = 120
MOST_GROWTH_MB = 5
MOST_MORE_HANDLES = 4


def write_video(path: Path, fps: float) -> None:
    """A sign that sways and then leaves, so that every lap starts and ends its tracks."""
    sign = cv2.resize(cv2.imread(str(demo.PICTURE)), (640, 480), interpolation=cv2.INTER_AREA)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), fps, (640, 480))
    for second in np.arange(0, VIDEO_S, 1 / fps):
        move = cv2.getRotationMatrix2D((320, 240), 2 * np.sin(second / 2), 1)
        move[:, 2] += 10 * np.sin(second / np.array([1.5, 2.5]))
        frame = cv2.warpAffine(sign, move, (640, 480), borderMode=cv2.BORDER_REPLICATE)
        writer.write(frame if second < VIDEO_S - BLANK_S else np.full_like(frame, 90))
    writer.release()


class Load:
    """Each step makes one request, and raises if the answer is wrong."""

    def __init__(self, port: int, seconds: float) -> None:
        self.port, self.end = port, time.monotonic() + seconds
        self.counts: Counter[str] = Counter()
        self.errors: list[str] = []
        self.stopped = threading.Event()
        self._photo = demo.PICTURE.read_bytes()

    def repeat(self, step: Callable[[], None], period_s: float) -> None:
        while (start := time.monotonic()) < self.end and not self.stopped.is_set():
            try:
                step()
            except (OSError, HTTPException, ValueError) as error:
                self.errors.append(f"{step.__name__}: {error!r}")
            self.stopped.wait(start + period_s - time.monotonic())

    def ask(self, path: str, body: bytes | None = None) -> bytes:
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)) as link:
            link.request("POST" if body else "GET", path, body)
            reply = link.getresponse()
            if reply.status != 200:
                raise ValueError(f"{path} answered {reply.status}: {reply.read()!r}")
            return reply.read()

    def upload(self) -> None:
        if not json.loads(self.ask("/v1/detect?crops=1", self._photo))["lines"]:
            raise ValueError("no line was found")
        self.counts["uploads"] += 1

    def check(self) -> None:
        self.ask("/healthz")
        self.ask("/metrics")

    def view(self, name: str, seconds: float) -> None:
        until = min(time.monotonic() + seconds, self.end)
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_S)) as link:
            link.request("GET", "/v1/live?picture=1&crops=1")
            with link.getresponse() as reply:
                while time.monotonic() < until and not self.stopped.is_set():
                    if not (row := reply.readline()):
                        raise ValueError("the stream ended")
                    self.counts[name] += row == b"event: result\n"

    def stay(self) -> None:
        self.view("frames to the viewer who stays", float("inf"))

    def come_and_go(self) -> None:
        self.view("frames to the viewer who reconnects", 30)


def usage(pid: int) -> tuple[float, int, int]:
    """Resident megabytes, threads and open files."""
    status = dict(re.findall(r"(\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    files = len(list(Path(f"/proc/{pid}/fd").iterdir()))
    return int(status["VmRSS"]) / 1024, int(status["Threads"]), files


def growth(samples: list[tuple[float, int, int]]) -> list[str]:
    """Compare the last quarter of the run with the second. The first is for warming up."""
    faults, quarter = [], len(samples) // 4
    limits = {"memory (MB)": MOST_GROWTH_MB, "threads": MOST_MORE_HANDLES, "open files": MOST_MORE_HANDLES}
    for (name, limit), values in zip(limits.items(), zip(*samples, strict=True), strict=True):
        medians = [statistics.median(values[n * quarter : (n + 1) * quarter]) for n in range(4)]
        print(f"{name}, median of each quarter:", *(f"{median:.1f}" for median in medians))
        if medians[3] - medians[1] > limit:
            faults.append(f"{name} grew by {medians[3] - medians[1]:.1f}")
    return faults


def apply_load(load: Load, pid: int, seconds: float, uploads_per_s: float) -> list[str]:
    steps = {load.upload: 1 / uploads_per_s, load.check: 5, load.stay: 1, load.come_and_go: 1}
    samples = []
    with ThreadPoolExecutor(len(steps)) as pool:
        running = [pool.submit(load.repeat, step, period_s) for step, period_s in steps.items()]
        try:
            for _ in range(SAMPLES):
                time.sleep(seconds / SAMPLES)
                samples.append(usage(pid))
        finally:
            load.stopped.set()
    for task in running:
        task.result()
    print(*(f"{name}: {count}" for name, count in load.counts.items()), sep="\n")
    totals = r"^edge_reader_((?:frames|camera|journal|process_cpu)\w*_total .*)"
    print(*re.findall(totals, load.ask("/metrics").decode(), re.MULTILINE), sep="\n")
    idle = [] if len(+load.counts) == 3 else ["the uploader or a viewer got nothing"]
    return load.errors + idle + growth(samples)


def soak(folder: Path, seconds: float, fps: float, uploads_per_s: float) -> list[str]:
    video, log = folder / "sign.avi", folder / "log"
    write_video(video, fps)
    words = [COMMAND, "serve", "--port", "0", "--source", video, "--journal", folder / "journal.db"]
    with log.open("w") as errors, subprocess.Popen(list(map(str, words)), stderr=errors) as server:
        try:
            deadline = time.monotonic() + TIMEOUT_S
            while not (address := re.search(r"127\.0\.0\.1:(\d+)/", log.read_text())):
                if server.poll() is not None or time.monotonic() > deadline:
                    return [f"the server did not start: {log.read_text()}"]
                time.sleep(0.2)
            time.sleep(3)  # It is unhealthy until its first frame.
            faults = apply_load(Load(int(address[1]), seconds), server.pid, seconds, uploads_per_s)
            server.terminate()
            if status := server.wait(TIMEOUT_S):
                faults.append(f"the server exited with {status}")
        finally:
            server.kill()
    return faults + log.read_text().splitlines()[1:]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--fps", type=float, default=3, help="the video's frame rate")
    parser.add_argument("--uploads", type=float, default=1, help="uploads a second")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        faults = soak(Path(folder), 60 * args.minutes, args.fps, args.uploads)
    print(*(faults[:20] or ["flat, and no errors"]), sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
