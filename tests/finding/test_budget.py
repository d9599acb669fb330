"""The controller against a simulated device. No real time passes."""

import numpy as np
import pytest

from edge_reader.deadline import Deadline
from edge_reader.finding.budget import PATIENCE, SIZES, Cost, Governor

AREA = 640 * 480
COSTS = {
    "scale": Cost(2e-4, 1e-9),
    "blobs": Cost(1e-4, 4e-9),
    "gate": Cost(1e-4, 1e-6),
    "classify": Cost(1e-4, 3e-6),
    "propose": Cost(1e-4, 3e-6),
    "verify": Cost(2e-4, 3e-6),
    "fit": Cost(4e-4, 2e-6),
}
EASY = {"gate": 400, "classify": 150, "propose": 50, "verify": 150}
CROWDED = {"gate": 4000, "classify": 3000, "propose": 1500, "verify": 8000}


class Device:
    def __init__(self, budget_ms):
        self.now, self.slowness = 0.0, 1.0
        self.budget_ms, self.governor = budget_ms, Governor(budget_ms, AREA, COSTS)

    def start(self, spent_ms=0):
        return self.governor.start(Deadline.start(self.budget_ms, spent_ms, lambda: self.now))

    def work(self, meter, stage, units):
        self.now += self.slowness * COSTS[stage].of(units)
        meter.lap(stage, units)

    def picture(self, wanted):
        """Return the milliseconds, the pixels and the work done."""
        meter, done = self.start(), {}
        self.work(meter, "scale", 0)
        self.work(meter, "blobs", meter.most_pixels)
        for stage, units in wanted.items():
            done[stage] = meter.allow(stage, units)
            self.work(meter, stage, done[stage])
        self.work(meter, "fit", 20)
        self.governor.learn(meter)
        return meter.timing_ms()["total"], meter.most_pixels, done


def test_easy_pictures_get_all_their_work_and_the_first_crowded_one_is_in_time():
    device = Device(10)
    for _ in range(50):
        assert device.picture(EASY)[1:] == (AREA, EASY)
    assert 7 < device.picture(CROWDED)[0] <= 10


def test_a_further_look_gets_only_the_time_that_is_left():
    device = Device(10)
    meter = device.start()
    assert meter.has_time_for(AREA) and not meter.cut_short
    device.now += 0.006
    assert meter.has_time_for(AREA // 10) and not meter.cut_short
    assert not meter.has_time_for(AREA) and meter.cut_short


def test_it_follows_throttling_and_recovers():
    device = Device(10)
    device.slowness = 3
    hot = [device.picture(CROWDED) for _ in range(30)]
    assert all(ms <= 10 and pixels < AREA for ms, pixels, _ in hot[5:])
    device.slowness = 1
    cool = [device.picture(CROWDED) for _ in range(60)]
    assert all(ms <= 10 for ms, _, _ in cool)
    assert cool[-1][1] == AREA


def test_one_hiccup_changes_no_size():
    device = Device(10)
    sizes = set()
    for index in range(40):
        device.slowness = 30 if index == 10 else 1
        sizes.add(device.picture(EASY)[1])
    assert sizes == {AREA}


@pytest.mark.parametrize("budget_ms", np.arange(4, 9, 0.25))
def test_jitter_near_a_threshold_does_not_flip_the_size(budget_ms):
    device, rng, sizes = Device(budget_ms), np.random.default_rng(0), []
    for index in range(300):
        device.slowness = rng.uniform(0.9, 1.1)
        sizes.append(device.picture(CROWDED if index % 3 else EASY)[1])
    assert np.count_nonzero(np.diff(sizes)) <= 1


def test_an_impossible_budget_gets_the_cheapest_setting_and_one_message_with_a_budget_that_holds(caplog):
    device = Device(0.5)
    for _ in range(3 * PATIENCE):
        _, pixels, done = device.picture(CROWDED)
        assert pixels == SIZES[-1] * AREA
        assert all(done.values())
    (record,) = caplog.records
    least = record.args[1]
    assert Device(least).picture(CROWDED)[0] <= least
    assert len(caplog.records) == 1


def test_the_deadline_stops_fusion_and_says_so():
    device = Device(10)
    meter = device.start()
    assert not meter.expired()
    assert not meter.cut_short
    device.now += 0.01
    assert meter.expired()
    assert meter.cut_short


def test_time_that_the_caller_needs_comes_off_the_budget():
    device = Device(10)
    assert device.start(spent_ms=5).allow("verify", 8000) < 0.55 * device.start().allow("verify", 8000)


def test_blank_pictures_whose_stages_return_at_once_teach_nothing():
    device = Device(10)
    for _ in range(30):
        meter = device.start()
        meter.lap("classify", 0)
        device.governor.learn(meter)
    assert device.picture(CROWDED)[0] <= 10
