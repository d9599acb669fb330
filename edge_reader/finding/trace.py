"""What each stage made of one picture, for drawing and for finding where lines are lost."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..result import Result
from .bands import NO_BANDS, quads_of
from .blobs.table import Blobs
from .classify.cascade import Likely
from .fit.terms import Candidates
from .placement import Placement
from .propose.proposals import Proposals
from .tables import join


@dataclass(frozen=True, slots=True)
class Tables:
    """What the stages passed on, in the pixels of the working picture."""

    place: Placement
    blobs: Blobs
    likely: Likely
    proposals: Proposals
    shortlist: list[np.ndarray]
    """The bands of each call of the verifier."""
    candidates: Candidates
    chosen: Candidates
    scripts: np.ndarray
    """The index of each chosen line's script."""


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

    @classmethod
    def of(cls, result: Result, tables: Tables) -> Trace:
        def stage(quads: np.ndarray, scores: np.ndarray | None, scripts: np.ndarray | None = None) -> Stage:
            names = None if scripts is None else tuple(tables.place.scripts[i] for i in scripts)
            return Stage(tables.place.quads(quads), np.ones(len(quads)) if scores is None else scores, names)

        likely, verified, chosen = tables.likely, tables.candidates, tables.chosen
        stages = {
            "blobs": stage(tables.blobs.quads, None),
            "classified": stage(likely.blobs.quads, likely.text, likely.probabilities[:, :-1].argmax(1)),
            "proposed": stage(quads_of(tables.proposals.bands), tables.proposals.ranks),
            "shortlisted": stage(quads_of(join(NO_BANDS, *tables.shortlist)), None),
            "verified": stage(quads_of(verified.bands), verified.quality, verified.scripts.argmax(1)),
            "chosen": stage(quads_of(chosen.bands), chosen.quality, tables.scripts),
        }
        return cls(result, stages)
