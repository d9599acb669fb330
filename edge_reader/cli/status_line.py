"""Keeps a status line at the foot of a terminal, under the results and the messages."""

from __future__ import annotations

import logging
import os
import sys
import threading
import time
from typing import Self

from ..formats.text import printable
from ..live import Live, LiveFrame
from ..live.status import Status

PERIOD_S = 0.5
ERASE = "\r\x1b[K"


class StatusLine:
    """Draws nothing unless standard error is a terminal."""

    def __init__(self, live: Live) -> None:
        self._live, self._status = live, Status()
        self._text = ""
        self._lock = threading.Lock()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._refresh, name="status line", daemon=True)

    def add(self, frame: LiveFrame) -> None:
        self._status.add(frame, time.monotonic())

    def print(self, output: str) -> None:
        """Write to standard output, at once."""
        if output:
            with self._lock:
                shares_terminal = self._text and sys.stdout.isatty()
                if shares_terminal:
                    draw("")
                print(output, end="", flush=True)
                if shares_terminal:
                    draw(self._text)

    def __enter__(self) -> Self:
        if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
            for handler in logging.root.handlers:
                handler.addFilter(make_room)
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._thread.is_alive():
            self._done.set()
            self._thread.join()
            for handler in logging.root.handlers:
                handler.removeFilter(make_room)
            counters = self._live.counters
            draw(f"{counters.frames} frames, {counters.drops} dropped\n")

    def _refresh(self) -> None:
        while not self._done.wait(PERIOD_S):
            text = self._status.describe(self._live.counters, self._live.camera_fault, time.monotonic())
            with self._lock:
                self._text = printable(text)[: (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1]
                draw(self._text)


def draw(text: str) -> None:
    print(ERASE + text, end="", file=sys.stderr, flush=True)


def make_room(_: logging.LogRecord) -> bool:
    draw("")
    return True
