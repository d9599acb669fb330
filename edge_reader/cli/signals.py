"""Lets a command that runs until it is told to stop finish its files first."""

from __future__ import annotations

import errno
import math
import os
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

ECHO_S = 1.0  # `timeout` and `sudo` may deliver one signal twice.
OUTPUTS = (1, 2)


class StopSignals:
    """Turns Ctrl-C, SIGTERM and a closed terminal's SIGHUP into a call.

    Enter it before whatever has to be closed, so that a signal cannot cut the closing short. A user who
    repeats Ctrl-C or SIGTERM insists, and gets a `KeyboardInterrupt`.
    """

    def __init__(self) -> None:
        self._stop: Callable[[], object] = interrupt
        self._first_at = math.inf
        self._earlier: dict[int, Any] = {}
        self._terminals = [output for output in OUTPUTS if os.isatty(output)]

    def call(self, stop: Callable[[], object]) -> None:
        """From now on a signal calls `stop`."""
        self._stop = stop
        handlers = {signal.SIGINT: self._ask, signal.SIGTERM: self._ask}
        # Under nohup the signal is ignored, and stays so. Windows has no such signal.
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
            handlers[signal.SIGHUP] = self._hang_up
        for number, handler in handlers.items():
            self._earlier.setdefault(number, signal.signal(number, handler))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        hung_up = self._leave_dead_terminals()
        for number, handler in self._earlier.items():
            # The shell and the kernel each send SIGHUP, and the second may still be on its way.
            signal.signal(number, signal.SIG_IGN if hung_up and number == signal.SIGHUP else handler)
        # A write can fail on the closed terminal before its signal comes. That is the same request to stop.
        return hung_up and isinstance(error, OSError) and error.errno == errno.EIO

    def _ask(self, *_: object) -> None:
        self._stop()
        self._first_at = min(self._first_at, time.monotonic())
        if time.monotonic() - self._first_at > ECHO_S:
            raise KeyboardInterrupt

    def _hang_up(self, *_: object) -> None:
        self._leave_dead_terminals()
        self._stop()

    def _leave_dead_terminals(self) -> bool:
        """Every write to a closed terminal fails, even Python's last flush. Returns whether there is one."""
        dead = [output for output in self._terminals if not os.isatty(output)]
        with Path(os.devnull).open("wb") as nowhere:
            for output in dead:
                os.dup2(nowhere.fileno(), output)
        return bool(dead)


def interrupt() -> None:
    """The way to stop while there is nothing to finish yet."""
    raise KeyboardInterrupt
