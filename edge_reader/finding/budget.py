"""Tells each stage of finding how much work it can afford before a deadline."""

from __future__ import annotations

import logging
import math
import sys
import threading
from collections.abc import Mapping
from dataclasses import dataclass

from ..deadline import NEVER, Deadline, Pace, Share, Stopwatch

log = logging.getLogger(__name__)

# The working sizes to choose from, as shares of the effort's area.
SIZES = (1.0, 0.72, 0.5, 0.35, 0.25, 0.16, 0.1)
# A larger size must fit this share of its allowance, on this many pictures running.
HEADROOM, PATIENCE = 0.85, 8
SMALLER_AFTER = 2  # pictures running that the size did not fit

# The work that a stage does however little time is left.
LEAST_WORK = {"gate": 80, "classify": 40, "propose": 20, "verify": 120, "fit": 100}
STEADY = ("classify", "verify")  # The other stages' time depends on more than their units of work.


@dataclass(frozen=True, slots=True)
class Cost:
    """Of one stage, in seconds."""

    fixed: float
    each: float

    def of(self, units: float) -> float:
        return self.fixed + self.each * units


def _least_besides_pixels(costs: Mapping[str, Cost]) -> float:
    return sum(costs[stage].of(units) for stage, units in ({"scale": 0} | LEAST_WORK).items())


class Meter(Stopwatch):
    """Times the stages of one picture, and rations their work. This one allows everything."""

    def __init__(self, deadline: Deadline = NEVER, most_pixels: float = math.inf) -> None:
        super().__init__(deadline.clock)
        self.deadline, self.most_pixels = deadline, most_pixels
        self.cut_short = False

    def allow(self, stage: str, wanted: int) -> int:
        return wanted

    def afford(self, stage: str, wanted: int, limit: int = sys.maxsize) -> int:
        """The same as `allow`, for a stage that leaves out the work past its allowance or its limit."""
        allowed = self.allow(stage, min(wanted, limit))
        self.cut_short |= allowed < wanted
        return allowed

    def has_time_for(self, pixels: int) -> bool:
        """Whether a further scan, of so many pixels, can go through all of the stages."""
        return True

    def expired(self) -> bool:
        return False


class BoundedMeter(Meter):
    def __init__(
        self, deadline: Deadline, most_pixels: float, costs: Mapping[str, Cost], slowness: float
    ) -> None:
        super().__init__(deadline, most_pixels)
        self._costs, self._slowness = costs, slowness

    def allow(self, stage: str, wanted: int) -> int:
        """The units of work, at most `wanted`, for which there is time. Work is counted before it is done, so
        that a crowded picture after easy ones is no surprise."""
        left = self.deadline.left / self._slowness
        later = list(LEAST_WORK)[list(LEAST_WORK).index(stage) + 1 :]
        left -= sum(self._costs[each].of(LEAST_WORK[each]) for each in later)
        cost = self._costs[stage]
        least = 0 if any(done == stage for done, _, _ in self.laps) else LEAST_WORK[stage]
        return min(max(int((Share.STAGES[stage] * left - cost.fixed) / cost.each), least), wanted)

    def has_time_for(self, pixels: int) -> bool:
        needed = self._costs["blobs"].of(pixels) / Share.WINDOW_PIXELS + _least_besides_pixels(self._costs)
        has_time = self.deadline.allows(self._slowness * needed)
        self.cut_short |= not has_time
        return has_time

    def expired(self) -> bool:
        late = not self.deadline.allows(self._slowness * self._costs["fit"].fixed)
        self.cut_short |= late
        return late


class Governor:
    """Chooses the working size that fits a budget on this device.

    `costs` are measured once, and keep their proportions. Heat and load scale them all by one slowness.
    """

    def __init__(self, budget_ms: float, area: int, costs: Mapping[str, Cost]) -> None:
        self._seconds, self._area, self._costs = budget_ms / 1e3, area, costs
        self._lock = threading.Lock()
        self._slowness = Pace(1.0)
        """The seconds that the device now takes for one second of `costs`."""
        self._size = self._largest_size(1)
        self._too_small = self._too_large = self._missed = 0
        self._warned = False
        if self.least_ms > budget_ms:
            self._warn(self.least_ms)

    @property
    def least_ms(self) -> float:
        """What the cheapest setting takes on a crowded picture."""
        least = self._costs["blobs"].of(SIZES[-1] * self._area) + _least_besides_pixels(self._costs)
        return 1e3 * self._slowness.seconds * least / Share.PLANNED

    def start(self, deadline: Deadline) -> Meter:
        area = round(SIZES[self._size] * self._area)
        return BoundedMeter(deadline, area, self._costs, self._slowness.seconds)

    def learn(self, meter: Meter) -> None:
        # A stage with next to nothing to do, as on a blank picture, would make the device seem fast.
        steady = [lap for lap in meter.laps if lap[0] in STEADY and 2 * lap[1] >= LEAST_WORK[lap[0]]]
        if not steady or not isinstance(meter, BoundedMeter):
            return
        expected = sum(self._costs[stage].of(units) for stage, units, _ in steady)
        total_ms = meter.timing_ms()["total"]
        with self._lock:
            self._slowness.learn(sum(seconds for _, _, seconds in steady) / expected)
            self._resize()
            is_cheapest = self._size == len(SIZES) - 1
            self._missed = self._missed + 1 if is_cheapest and total_ms > 1e3 * self._seconds else 0
            if self._missed >= PATIENCE:
                self._warn(max(self.least_ms, total_ms))

    def _largest_size(self, headroom: float) -> int:
        seconds = self._seconds / self._slowness.seconds
        allowance = headroom * min(
            Share.PIXELS * seconds, Share.PLANNED * seconds - _least_besides_pixels(self._costs)
        )
        fitting = (
            i for i, size in enumerate(SIZES) if self._costs["blobs"].of(size * self._area) <= allowance
        )
        return next(fitting, len(SIZES) - 1)

    def _resize(self) -> None:
        needed, possible = self._largest_size(1), self._largest_size(HEADROOM)
        self._too_large = self._too_large + 1 if needed > self._size else 0
        self._too_small = self._too_small + 1 if possible < self._size else 0
        if self._too_large >= SMALLER_AFTER or self._too_small >= PATIENCE:
            self._size = needed if self._too_large else possible
            self._too_large = self._too_small = 0

    def _warn(self, least_ms: float) -> None:
        if not self._warned:
            self._warned = True
            message = (
                "this device cannot meet a budget of %g ms, so it runs its cheapest setting; "
                "the least that it can meet is about %.1f ms"
            )
            log.warning(message, 1e3 * self._seconds, least_ms)
