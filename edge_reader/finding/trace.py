"""What each stage made of one picture, for drawing and for finding where lines are lost."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..result import Result


@dataclass(frozen=True, slots=True)
class Stage:
    """The regions that one stage passed on."""

    quads: np.ndarray
    """(n, 4, 2), in the pixels of the original picture."""
    scores: np.ndarray
    """(n,), from 0 to 1."""
    scripts: tuple[str, ...] | None = None
    """Each region's likeliest script, at the stages that have one."""


@dataclass(frozen=True, slots=True)
class Trace:
    """A result with the way to it."""

    result: Result
    stages: dict[str, Stage]
    """In order: blobs, classified (the blobs that may be text), proposed, shortlisted, verified, chosen."""
