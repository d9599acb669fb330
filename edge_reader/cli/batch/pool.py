"""Shares inputs among processes, and gives their outcomes back in order."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from ...errors import EdgeReaderError
from .inputs import Input
from .worker import Outcome, Worker

AHEAD = 4  # inputs a process: enough to ride out a slow picture, and few enough to keep memory flat

T = TypeVar("T")

_worker: Worker


class Pool:
    """Each process has a copy of `worker`."""

    def __init__(self, worker: Worker, jobs: int) -> None:
        self._jobs = jobs
        # A fork starts at once and shares the models' memory. It copies other threads' locks, and not them.
        context = multiprocessing.get_context("fork" if _is_only_thread() else "spawn")
        self._pool = ProcessPoolExecutor(jobs, context, start, (worker,))
        self._submit(int)  # The first task makes the forks.

    def map(self, inputs: Iterable[Input]) -> Iterator[Outcome]:
        pending: deque[Future[Outcome]] = deque()
        try:
            for item in inputs:
                pending.append(self._submit(partial(process, item)))
                if len(pending) >= AHEAD * self._jobs:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenProcessPool:
            raise EdgeReaderError(
                "a worker process died, perhaps for want of memory; try fewer --jobs"
            ) from None

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def _submit(self, task: Callable[[], T]) -> Future[T]:
        """A process that starts here inherits deafness to Ctrl-C, and so finishes the file that it is on."""
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return self._pool.submit(task)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _is_only_thread() -> bool:
    """Only Linux tells of the libraries' own threads."""
    return len(list(Path("/proc/self/task").glob("*"))) == 1


def start(worker: Worker) -> None:
    global _worker
    _worker = worker
    for number in (signal.SIGTERM, signal.SIGHUP):  # A fork has its parent's handlers.
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


def end_with_parent() -> None:
    """A worker whose parent was killed would wait for the next input for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def process(item: Input) -> Outcome:
    return _worker(item)
