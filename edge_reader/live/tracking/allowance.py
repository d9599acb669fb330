"""Plans for a step that a budget cannot cut short, from what it has lately taken."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager

FADING = 0.95


class Allowance:
    """Near the longest of the recent times, and never above `most`, so that one stall starves nothing."""

    def __init__(self, most: float) -> None:
        self._most = most
        self.seconds = most / 2 if most < float("inf") else 0.0

    @contextmanager
    def timing(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.learn(time.perf_counter() - began)

    def learn(self, seconds: float) -> None:
        self.seconds = min(max(seconds, FADING * self.seconds), self._most)
