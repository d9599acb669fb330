import math

import pytest

from edge_reader.deadline import Deadline, Pace, Share


def test_a_deadline_is_shared_out_by_its_own_clock():
    now = [5.0]
    deadline = Deadline.start(1000, spent_ms=500, clock=lambda: now[0])
    now[0] += 0.08
    left = Share.PLANNED / 2 - 0.08
    parts = deadline, deadline.keeping(0.1, 0.05), deadline.within(0.2), deadline.part(0.25)
    assert [part.left for part in parts] == pytest.approx([left, left - 0.15, 0.2, left / 4])
    assert deadline.allows(left - 0.01) and not deadline.allows(left + 0.01)
    assert Deadline.start(1000, deadline.spent_ms, deadline.clock).end == pytest.approx(deadline.end)


def test_without_a_budget_no_part_has_an_end():
    deadline = Deadline.start(None)
    assert {part.left for part in (deadline.keeping(), deadline.within(), deadline.part(1))} == {math.inf}
    assert deadline.spent_ms == 0


@pytest.mark.parametrize(
    ("times", "planned"),
    [([], 1), ([9], 1), ([3, 3], 3), ([9, 9], 5), ([0.5] * 4, 0.5), ([3, 3, *[1] * 5], 1)],
)
def test_a_pace_believes_two_slow_times_and_not_one(times, planned):
    pace = Pace(1, most=5)
    for seconds in times:
        pace.learn(seconds)
    assert pace.seconds == planned


def test_a_pace_that_turns_work_down_relaxes_only_until_the_work_is_timed_again():
    pace = Pace(1)
    for _ in range(100):
        pace.relax()
    assert 0 < pace.seconds < 0.5
    pace.learn(1)
    assert pace.seconds == 1
