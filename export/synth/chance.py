"""Random draws that `random.Random` lacks."""

from __future__ import annotations

from collections.abc import Mapping
from random import Random
from typing import TypeVar

T = TypeVar("T")


def pick(rng: Random, weights: Mapping[T, float]) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def log_uniform(rng: Random, low: float, high: float) -> float:
    """Each doubling between `low` and `high` is equally likely, which suits sizes."""
    return low * (high / low) ** rng.random()


def either_sign(rng: Random, low: float, high: float) -> float:
    return rng.choice((-1, 1)) * rng.uniform(low, high)
