"""Spreads the parts of one picture over threads. The kernels release the GIL."""

from __future__ import annotations

import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from typing import Generic, TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Task(Generic[R]):
    """Work that is done once, by the first thread that calls it. Every call gives its result or its error."""

    def __init__(self, work: Callable[[], R]) -> None:
        self._work, self.is_called = work, False
        self._outcome: tuple[R] | Exception | None = None
        self._locks: dict[int, threading.Lock] = {}
        """One for each process, because a fork copies a held lock and not its holder."""

    def __call__(self) -> R:
        self.is_called = True
        with self._lock():
            if self._outcome is None:
                try:
                    self._outcome = (self._work(),)
                except Exception as error:
                    self._outcome = error
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome[0]

    def close(self) -> None:
        """Wait for the work if it is under way, and otherwise keep it from beginning."""
        with self._lock():
            if self._outcome is None:
                self._outcome = CancelledError()

    def __reduce__(self) -> tuple[type[Task[R]], tuple[Callable[[], R]]]:
        return Task, (self._work,)

    def _lock(self) -> threading.Lock:
        return self._locks.setdefault(os.getpid(), threading.Lock())


class Workers:
    def __init__(self, count: int = 1, name: str = "edge-reader") -> None:
        self.count, self._name = count, name
        self._pools: dict[int, ThreadPoolExecutor] = {}
        """One for each process, because a fork copies a pool and not its threads."""

    def map(self, work: Callable[[T], R], parts: Iterable[T]) -> list[R]:
        """The results, in the order of `parts`."""
        parts = list(parts)
        if self.count == 1 or len(parts) < 2:
            return list(map(work, parts))
        tasks = [Task(partial(work, part)) for part in parts]
        waiting = iter(tasks)

        def take_on() -> None:
            try:
                for task in waiting:
                    task()
            finally:
                deque(waiting, 0)  # After a failure, no further part is begun.

        for _ in range(min(self.count, len(tasks)) - 1):
            self._offer(take_on)
        take_on()  # The caller is one of the threads.
        return [task() for task in tasks]

    def start(self, work: Callable[[], R]) -> Task[R]:
        """Let a spare thread begin the work, if there is one."""
        task = Task(work)
        if self.count > 1:
            wanted = weakref.ref(task)  # Work that nobody can ask for any more must not pile up.
            self._offer(lambda: (own := wanted()) and not own.is_called and own())
        return task

    def by_rows(self, work: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, least: int) -> np.ndarray:
        """`work(rows)`, for work that takes each row by itself. No thread gets fewer than `least` rows."""
        if (count := min(self.count, len(rows) // least)) < 2:
            return work(rows)
        return np.concatenate(self.map(work, np.array_split(rows, count)))

    def close(self) -> None:
        """End the spare threads, once they have done what they were given."""
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()

    def _offer(self, work: Callable[[], object]) -> None:
        """Whoever needs a task's result does the task, if no spare thread has begun it.

        So it is no harm that a thread cannot start, or that a pool refuses all work once the program's main
        thread has returned.
        """
        process = os.getpid()
        pool = self._pools.get(process) or self._pools.setdefault(
            process, ThreadPoolExecutor(self.count - 1, self._name)
        )
        try:
            pool.submit(work)
        except RuntimeError:
            self._pools.pop(process, None)  # It has queued the work, and may have no thread to take it.


ALONE = Workers()
