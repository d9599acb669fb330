"""How long reading takes on this device, so that it can stop in time."""

from __future__ import annotations

import time
from collections.abc import Callable

FIXED_COST = 48
"""Pixels of a strip's width that take as long as starting a strip does, or a batch."""
BELIEF, HOPE = 0.3, 0.99
MOST_SURPRISE = 1.5
"""One hiccup is not believed, or nothing more would be read and the pace never learnt again."""


class Pace:
    """Seconds for each pixel of a strip's width, as this device has lately taken."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds

    @classmethod
    def of(cls, work: Callable[[], object], width: int) -> Pace:
        """Time some work on strips of this width."""
        work()  # The first run is much slower than later ones.
        started = time.perf_counter()
        work()
        return cls((time.perf_counter() - started) / width)

    def forget(self) -> None:
        """Hope a little after work was turned down, since a pace that stops all work is never corrected."""
        self.seconds *= HOPE

    def affords(self, width: int, until: float) -> bool:
        return time.perf_counter() + width * self.seconds <= until

    def learn(self, width: int, started: float) -> None:
        seen = min((time.perf_counter() - started) / width, MOST_SURPRISE * self.seconds)
        self.seconds += BELIEF * (seen - self.seconds)
