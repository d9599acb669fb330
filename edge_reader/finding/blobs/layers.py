"""The seam between a blob source and the rest: a source marks ink, and shared code does everything else."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..scaling import Pyramid

DARK, LIGHT = 1, 2


@dataclass(frozen=True, slots=True)
class Layer:
    """The ink of one plane at one level of the pyramid."""

    ink: np.ndarray
    """uint8, shaped like that level: 0 for background, else DARK or LIGHT."""
    level: int
    plane: int = 0


@dataclass(frozen=True, slots=True)
class Ink:
    """All that a source found."""

    layers: list[Layer]
    boards: tuple[np.ndarray, ...] = ()
    """Signboards as (4, 2) quads in the pixels of level 0, from a source that fits them."""


Source = Callable[[Pyramid], Ink]
