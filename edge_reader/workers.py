"""Spreads the parts of one picture over threads. The kernels release the GIL."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

T = TypeVar("T")
R = TypeVar("R")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._pools: dict[int, ThreadPoolExecutor] = {}
        """One for each process, because a fork copies a pool and not its threads."""

    def map(self, work: Callable[[T], R], parts: Iterable[T]) -> list[R]:
        """The results, in the order of `parts`."""
        if self.count == 1:
            return list(map(work, parts))
        if (process := os.getpid()) not in self._pools:
            self._pools.setdefault(process, ThreadPoolExecutor(self.count, "edge-reader"))
        return list(self._pools[process].map(work, parts))

    def map_rows(self, work: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
        """`work(rows)`, with an even share of the rows for each thread."""
        if self.count == 1:
            return work(rows)
        return np.concatenate(self.map(work, np.array_split(rows, self.count)))


ALONE = Workers()
