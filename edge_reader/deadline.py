"""Time: how a picture's budget is shared out, when each part must end, and how fast this device is."""

from __future__ import annotations

import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from .errors import SettingsError

T = TypeVar("T")
Clock = Callable[[], float]
"""Seconds since any fixed moment."""


class Share:
    """Every share of a budget."""

    PLANNED = 0.96
    """The rest is a margin for what no plan foresees."""

    # Of the whole budget, kept from the steps before. Each step also gets what the earlier ones leave.
    READING = 0.35
    EXPLAINING = 0.06
    GROUPING = 0.03
    """This is kept only without reading, whose share covers it."""
    REREADING = 0.2
    """In video, in the place of READING while every line has been read once."""

    # Of the whole budget, the most that a step may take or have kept for it.
    PIXELS = 0.18
    """The stages of finding that pay for every pixel. This sets the working size."""
    FOLLOWING = 0.2
    UPDATING = 0.06
    CLOSING = 0.15
    """Each of the steps that end a frame of video, and cannot be cut short."""
    SPARE = 0.12
    """Left unplanned after frames that ran late."""

    # Of the time that is left when a step begins.
    STAGES = {"gate": 0.25, "classify": 0.25, "propose": 0.5, "verify": 1.0}  # noqa: RUF012
    WINDOW_PIXELS = 0.5
    """As PIXELS, for the scan of a window."""
    GLOSSARIES = 0.5
    BOARD_ROWS = 0.3
    """This goes into following the rows of a departure board. The rest is for reading them."""


@dataclass(frozen=True, slots=True)
class Deadline:
    """The time by which some of a picture's work must end. A step makes earlier ones for its parts."""

    end: float = math.inf
    budget: float = math.inf
    """The seconds that the whole picture has."""
    clock: Clock = time.perf_counter

    @classmethod
    def start(
        cls, budget_ms: float | None, spent_ms: float = 0, clock: Clock = time.perf_counter
    ) -> Deadline:
        """For a picture that begins now. `spent_ms` of its budget are kept for the caller's own work."""
        if not abs(spent_ms) <= sys.float_info.max:
            raise SettingsError(f"spent_ms must be a finite number, not {spent_ms!r}")
        budget = (budget_ms or math.inf) / 1e3
        return cls(clock() + Share.PLANNED * (budget - spent_ms / 1e3), budget, clock)

    @property
    def is_set(self) -> bool:
        return self.end < math.inf

    @property
    def left(self) -> float:
        """Seconds, which are negative once it has passed."""
        return self.end - self.clock()

    @property
    def spent_ms(self) -> float:
        """What `start` must be given now, to end at the same time."""
        return 1e3 * (self.budget - self.left / Share.PLANNED) if self.is_set else 0

    def allows(self, seconds: float = 0) -> bool:
        return seconds <= self.left

    def in_time(self, items: Iterable[T]) -> Iterator[T]:
        """The items, for work that is of use only if it is whole. It ends in TimeoutError if it is late."""
        for item in items:
            if not self.allows():
                raise TimeoutError
            yield item

    def keeping(self, share: float = 0, seconds: float = 0) -> Deadline:
        """An earlier deadline, which leaves a share of the budget and so many seconds for later work."""
        return replace(self, end=self.end - share * self.budget - seconds) if self.is_set else self

    def within(self, share: float = 0, seconds: float = 0) -> Deadline:
        """A deadline that lies a share of the budget and so many seconds from now, even beyond this one."""
        return replace(self, end=self.clock() + share * self.budget + seconds) if self.is_set else self

    def part(self, share: float) -> Deadline:
        """The deadline at which a share of the time now left will have gone."""
        return self.keeping(seconds=(1 - share) * self.left)


NEVER = Deadline()


class Stopwatch:
    """Times the stages of one picture."""

    def __init__(self, clock: Clock = time.perf_counter) -> None:
        self.laps: list[tuple[str, float, float]] = []
        """Each one's stage, units of work and seconds."""
        self._clock = clock
        self._start = self._last = clock()

    def lap(self, stage: str, units: float = 0) -> None:
        now = self._clock()
        self.laps.append((stage, units, now - self._last))
        self._last = now

    def timing_ms(self) -> dict[str, float]:
        timing = {"total": 1e3 * (self._last - self._start)}
        for stage, _, seconds in self.laps:
            timing[stage] = timing.get(stage, 0) + 1e3 * seconds
        return timing


RELAXED = 0.99
LEAST_SECONDS = 1e-12
"""A pace is never zero, so time may be divided by it."""


class Pace:
    """The seconds to plan for one unit of some work: the second longest that it has lately taken.

    So one hiccup is not believed, and a device that heat or load has slowed is believed at the second try.

    Args:
        seconds: A guess, which fades as the work is timed.
        most: A cap, so that a stalled step cannot take the time of all others.
        memory: How many times are kept. More of them give a more cautious plan.
    """

    def __init__(self, seconds: float, most: float = math.inf, memory: int = 6) -> None:
        self.seconds, self._most = seconds, most
        self._recent = deque([seconds * min(k / (memory - 3), 1) for k in reversed(range(memory))], memory)

    @classmethod
    def of(cls, work: Callable[[], object], units: float, clock: Clock = time.perf_counter) -> Pace:
        """Start from a trial of the work."""
        work()  # The first run is much slower than later ones.
        began = clock()
        work()
        return cls((clock() - began) / units)

    @classmethod
    def of_step(cls, share: float, budget: float) -> Pace:
        """For a whole step of each frame, which is given at most a share of a budget in seconds."""
        most = share * budget if budget < math.inf else 0
        return cls(most / 2, most, memory=30)

    def learn(self, seconds: float) -> None:
        self._recent.append(seconds)
        self.seconds = min(max(sorted(self._recent)[-2], LEAST_SECONDS), self._most)

    def relax(self) -> None:
        """Expect a little less after work was turned down. A pace that stops all work is never corrected."""
        self.seconds *= RELAXED

    @contextmanager
    def timing(self, deadline: Deadline, units: float = 1) -> Iterator[None]:
        """Learn from the block, by the deadline's clock."""
        began = deadline.clock()
        yield
        self.learn((deadline.clock() - began) / units)
