"""What each stage made of one picture, for drawing and for finding where lines are lost."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..result import Board, Line, Result
from .bands import NO_BANDS, quads_of
from .blobs.ink import Ink
from .blobs.table import Blobs
from .classify.cascade import Likely
from .fit.terms import Candidates
from .placement import Placement
from .propose.proposals import Proposals
from .scaling import Pyramid
from .tables import join


@dataclass(frozen=True, slots=True)
class Scan:
    """What the stages passed on for a picture or a window of it, in the pixels of their working picture."""

    place: Placement
    pyramid: Pyramid
    expected: np.ndarray
    """The bands of the prior."""
    ink: Ink
    blobs: Blobs
    likely: Likely
    proposals: Proposals
    shortlist: list[np.ndarray]
    """The bands of each call of the verifier."""
    candidates: Candidates
    lines: tuple[Line, ...] = ()
    """The chosen ones, in the user's pixels."""

    def boards(self, lines: Sequence[Line]) -> tuple[Board, ...]:
        return self.place.boards(self.ink.boards, lines)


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
    def of(cls, result: Result, scans: Sequence[Scan]) -> Trace:
        each = [_stages_of(scan) for scan in scans]
        stages = {name: _together([stages[name] for stages in each]) for name in each[0]}
        quads = np.array([line.quad for line in result.lines]).reshape(-1, 4, 2)
        scores = np.array([line.score for line in result.lines])
        stages["chosen"] = Stage(quads, scores, tuple(line.script for line in result.lines))
        return cls(result, stages)


def _stages_of(scan: Scan) -> dict[str, Stage]:
    def stage(quads: np.ndarray, scores: np.ndarray | None, scripts: np.ndarray | None = None) -> Stage:
        names = None if scripts is None else tuple(scan.place.scripts[i] for i in scripts)
        return Stage(scan.place.quads(quads), np.ones(len(quads)) if scores is None else scores, names)

    likely, verified = scan.likely, scan.candidates
    return {
        "blobs": stage(scan.blobs.quads, None),
        "classified": stage(likely.blobs.quads, likely.text, likely.probabilities[:, :-1].argmax(1)),
        "proposed": stage(quads_of(scan.proposals.bands), scan.proposals.ranks),
        "shortlisted": stage(quads_of(join(NO_BANDS, *scan.shortlist)), None),
        "verified": stage(quads_of(verified.bands), verified.quality, verified.scripts.argmax(1)),
    }


def _together(parts: Sequence[Stage]) -> Stage:
    quads, scores = np.concatenate([p.quads for p in parts]), np.concatenate([p.scores for p in parts])
    scripts = tuple(script for part in parts for script in part.scripts or ())
    return Stage(quads, scores, None if parts[0].scripts is None else scripts)
