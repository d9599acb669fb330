"""Random draws that `random.Random` lacks."""

from __future__ import annotations

from collections.abc import Mapping
from copy import copy
from itertools import accumulate
from random import Random
from typing import Generic, TypeVar

T = TypeVar("T")


class Urn(Generic[T]):
    """A weighted choice that is made often, or among many. Call it to draw an item."""

    def __init__(self, weights: Mapping[T, float]) -> None:
        self.items, self._cumulative = list(weights), list(accumulate(weights.values()))

    def __len__(self) -> int:
        return len(self.items)

    def __call__(self, rng: Random) -> T:
        return rng.choices(self.items, cum_weights=self._cumulative)[0]

    def renamed(self, items: list[T]) -> Urn[T]:
        """The same weights, in order, for other items."""
        urn = copy(self)
        urn.items = items
        return urn


def pick(rng: Random, weights: Mapping[T, float]) -> T:
    return Urn(weights)(rng)


def log_uniform(rng: Random, low: float, high: float) -> float:
    """Each doubling between `low` and `high` is equally likely, which suits sizes."""
    return low * (high / low) ** rng.random()


def either_sign(rng: Random, low: float, high: float) -> float:
    return rng.choice((-1, 1)) * rng.uniform(low, high)
