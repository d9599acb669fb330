import threading

import pytest

from edge_reader.workers import Workers


def test_the_caller_is_one_of_the_threads_and_the_order_is_kept():
    together = threading.Barrier(3, timeout=30)

    def work(part):
        together.wait()
        return part, threading.current_thread()

    parts, threads = zip(*Workers(3).map(work, range(6)), strict=True)
    assert parts == tuple(range(6))
    assert len(set(threads)) == 3 and threading.current_thread() in threads


def test_one_part_starts_no_thread():
    before = set(threading.enumerate())
    assert Workers(4).map(str, [1]) == ["1"]
    assert set(threading.enumerate()) <= before


def test_a_part_may_share_out_work_of_its_own():
    workers = Workers(2)
    assert workers.map(lambda n: sum(workers.map(abs, range(n))), range(6)) == [0, 0, 1, 3, 6, 10]


@pytest.mark.parametrize("failing", range(4))
def test_a_failure_in_any_part_is_raised(failing):
    with pytest.raises(ZeroDivisionError):
        Workers(2).map(lambda part: 1 / (part - failing), range(4))
