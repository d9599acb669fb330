"""Shares inputs among processes, and gives their outcomes back in order."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

from ...errors import EdgeReaderError
from .inputs import Input
from .worker import Outcome, Plan, Worker

AHEAD = 4  # inputs a process: enough to ride out a slow picture, and few enough to keep memory flat

_worker: Worker


def in_processes(plan: Plan, inputs: Iterable[Input], jobs: int) -> Generator[Outcome, None, None]:
    # A fork would copy the locks of ONNX Runtime's and the journal's threads, but not the threads.
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), start, (plan,))
    pending: deque[Future[Outcome]] = deque()
    try:
        for item in inputs:
            pending.append(submit(pool, item))
            if len(pending) >= AHEAD * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise EdgeReaderError("a worker process died, perhaps for want of memory; try fewer --jobs") from None
    finally:
        pool.shutdown(cancel_futures=True)


def submit(pool: ProcessPoolExecutor, item: Input) -> Future[Outcome]:
    """A process that starts here inherits deafness to Ctrl-C, and so finishes the file that it is on."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        return pool.submit(process, item)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def start(plan: Plan) -> None:
    global _worker
    threading.Thread(target=end_with_parent, daemon=True).start()
    _worker = Worker(plan)


def end_with_parent() -> None:
    """A worker whose parent was killed would wait for the next input for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def process(item: Input) -> Outcome:
    return _worker(item)
