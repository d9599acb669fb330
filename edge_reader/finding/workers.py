"""Spreads the parts of one picture over threads. The kernels release the GIL."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Workers:
    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(count, "edge-reader") if count > 1 else None

    def map(self, work: Callable[[T], R], parts: Iterable[T]) -> list[R]:
        """The results, in the order of `parts`."""
        return list(self._pool.map(work, parts) if self._pool else map(work, parts))


ALONE = Workers()
