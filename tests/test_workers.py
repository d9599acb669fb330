import gc
import subprocess
import sys
import threading
import time
import weakref
from concurrent.futures import CancelledError, Future

import numpy as np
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


def test_work_goes_on_after_the_main_thread_has_returned():
    program = """
import threading
from edge_reader.workers import Workers
def late():
    threading.main_thread().join()
    print(Workers(3).map(abs, [-1, -2, -3]))
threading.Thread(target=late).start()
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60) == "[1, 2, 3]\n"


def test_work_is_done_once_and_does_not_pile_up_while_no_thread_can_start(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    def waiting():
        gc.collect()
        return sum(type(each) is Future for each in gc.get_objects())

    workers, runs, before = Workers(2), [], waiting()
    with monkeypatch.context() as patch:
        patch.setattr(threading.Thread, "start", refuse)
        for _ in range(50):
            workers.map(runs.append, [1, 2])
    assert waiting() <= before
    together = threading.Barrier(2, timeout=30)
    workers.map(lambda _: together.wait(), range(2))
    assert runs == [1, 2] * 50


def test_closing_ends_the_threads():
    workers, together = Workers(2), threading.Barrier(2, timeout=30)
    threads = workers.map(lambda _: (together.wait(), threading.current_thread())[1], range(2))
    workers.close()
    assert [thread for thread in threads if thread.is_alive()] == [threading.current_thread()]


def test_no_part_is_begun_after_the_caller_has_failed():
    workers, begun, free, runs = Workers(2), threading.Event(), threading.Event(), []
    busy = workers.start(lambda: (begun.set(), free.wait(30))[1])
    assert begun.wait(30)
    with pytest.raises(ZeroDivisionError):
        workers.map(lambda part: runs.append(1 / part), range(3))
    free.set()
    workers.close()
    assert busy() and runs == []


def test_no_part_is_begun_after_a_spare_thread_has_failed():
    workers, caller, runs = Workers(2), threading.current_thread(), []
    together = threading.Barrier(2, timeout=30)

    def work(part):
        runs.append(part)
        together.wait()
        if threading.current_thread() is not caller:
            raise ZeroDivisionError
        workers.close()

    with pytest.raises(ZeroDivisionError):
        workers.map(work, range(4))
    assert sorted(runs) == [0, 1]


@pytest.mark.parametrize("count", [1, 2])
def test_started_work_is_done_once_however_many_threads_ask_for_it(count):
    runs, together = [], threading.Barrier(3, timeout=30)
    finish = Workers(count).start(lambda: (runs.append(1), time.sleep(0.02), "done")[-1])
    assert Workers(3).map(lambda _: (together.wait(), finish())[1], range(3)) == ["done"] * 3
    assert runs == [1]


def test_started_work_falls_to_the_caller_while_the_spare_thread_is_busy_and_is_dropped_if_unwanted():
    workers, begun, free, runs = Workers(2), threading.Event(), threading.Event(), []
    busy = workers.start(lambda: (begun.set(), free.wait(30))[1])
    assert begun.wait(30)
    workers.start(lambda: runs.append("unwanted"))
    assert workers.start(threading.current_thread)() is threading.current_thread()
    last = workers.start((drained := threading.Event()).set)
    free.set()
    assert busy() and drained.wait(30)
    assert last() is None and runs == []


@pytest.mark.parametrize("count", [1, 2])
def test_started_work_that_fails_is_not_tried_again_and_is_not_kept_alive(count):
    runs = []
    task = Workers(count).start(lambda: (runs.append(1), 1 / 0))
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            task()
    left, until = weakref.ref(task), time.monotonic() + 30
    del task
    while left() and time.monotonic() < until:
        gc.collect()
    assert (runs, left()) == ([1], None)


def test_closing_waits_for_work_that_is_under_way_and_drops_any_other():
    workers, begun, runs = Workers(2), threading.Event(), []
    first = workers.start(lambda: (begun.set(), time.sleep(0.05), runs.append("first")))
    assert begun.wait(30)
    first.close()
    (second := Workers().start(lambda: runs.append("second"))).close()
    with pytest.raises(CancelledError):
        second()
    assert runs == ["first"]


def test_the_spare_thread_does_not_repeat_work_that_ctrl_c_interrupted():
    workers, free, done, runs = Workers(2), threading.Event(), threading.Event(), []

    def interrupted():
        runs.append(1)
        raise KeyboardInterrupt

    tasks = [workers.start(work) for work in (lambda: free.wait(30), interrupted, done.set)]
    with pytest.raises(KeyboardInterrupt):
        tasks[1]()
    free.set()
    assert done.wait(30) and runs == [1]


def test_a_child_that_is_forked_during_started_work_does_it_itself():
    program = """
import os, signal, threading
from edge_reader.workers import Workers
parent, begun, free = os.getpid(), threading.Event(), threading.Event()
task = Workers(2).start(lambda: os.getpid() != parent or (begun.set(), free.wait())[1])
begun.wait()
if not os.fork():
    signal.alarm(20)
    os._exit(7 * task())
free.set()
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True, timeout=60) == "7\n"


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


@pytest.mark.parametrize(("rows", "shares"), [(0, [0]), (19, [19]), (21, [10, 11]), (100, [33, 33, 34])])
def test_rows_are_shared_out_only_in_parts_that_are_worth_a_thread(rows, shares):
    table, seen = np.arange(2 * rows).reshape(rows, 2), []
    sums = Workers(3).by_rows(lambda part: seen.append(len(part)) or part.sum(1), table, 10)
    assert np.array_equal(sums, table.sum(1)) and sorted(seen) == shares
