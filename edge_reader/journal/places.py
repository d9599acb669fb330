"""Where a sign was seen: on the earth, at a moment of a walk with no GPS, or before a camera."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

NEAR_M = 30  # A phone's fix among buildings strays about this far.
NEAR_S = 120  # Photos with no position count as from one place if they were taken within this time.
EARTH_RADIUS_M = 6_371_000


class Place(NamedTuple):
    kind: str | None
    """Only places of one kind can be near each other. None is near to nothing."""
    point: Sequence[float] = ()
    """In units of the distance that counts as near."""

    def cell(self, shift: Sequence[float] = (0, 0, 0)) -> str | None:
        """Name the cell, two units wide, in which the point lies."""
        numbers = (str(math.floor((value + by) / 2)) for value, by in zip(self.point, shift, strict=False))
        return self.kind and f"{self.kind}:{','.join(numbers)}"

    def cells_near(self) -> list[str | None]:
        return [self.cell(shift) for shift in product((-1, 1), repeat=len(self.point))]

    @classmethod
    def in_cell(cls, cell: str | None, point: Sequence[float]) -> Place:
        return cls(cell and cell.rpartition(":")[0], point)


def place_of(
    position: tuple[float, float] | None, *, taken: float | None = None, camera: str | None = None
) -> Place:
    """Return the place by the first of these that is known."""
    if position and all(map(math.isfinite, position)):
        north, east = map(math.radians, position)
        direction = math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)
        return Place("earth", [round(value * EARTH_RADIUS_M / NEAR_M, 3) for value in direction])
    if taken is not None:
        return Place("time", [round(taken / NEAR_S, 3)])
    return Place(None if camera is None else f"camera {camera}")


def place_of_stored_photo(latitude: float | None, longitude: float | None, time: float) -> Place:
    """A camera's time is in whole seconds. Any other is that of the run, and says nothing of the place."""
    position = None if latitude is None or longitude is None else (latitude, longitude)
    return place_of(position, taken=time if time % 1 == 0 else None)
