"""A choice that is made again in every frame, such as a line's script."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from typing import Generic, TypeVar

MEMORY = 0.97  # of a vote, for each later frame
LOYALTY = 2.0  # how many times the votes a settled choice needs to be overturned
SETTLING_VOTES = 4

Choice = TypeVar("Choice", bound=Hashable)


class Vote(Generic[Choice]):
    """A majority over the recent past that does not flicker between two close choices."""

    def __init__(self, first: Choice) -> None:
        self.winner = first
        self._weights: defaultdict[Choice, float] = defaultdict(float)
        self._count = 0

    def add(self, choice: Choice, weight: float) -> None:
        for each in self._weights:
            self._weights[each] *= MEMORY
        self._weights[choice] += weight
        self._count += 1
        loyalty = LOYALTY if self._count > SETTLING_VOTES else 1
        if self._weights[choice] > loyalty * self._weights[self.winner]:
            self.winner = choice
