"""Scores each verified line: a small network turns all that is known of it into its quality."""

from __future__ import annotations

import numpy as np

from ..bands import NO_BANDS
from ..classify.cascade import Likely
from ..fit.members import Members
from ..fit.terms import Candidates
from ..model import Model
from ..scaling import Pyramid
from ..tables import join
from ._line_features import describe
from .search import Search
from .verifier import Findings


def score(search: Search, likely: Likely, pyramid: Pyramid, model: Model) -> tuple[Candidates, Members]:
    assert model.scorer
    lines = search.lines
    members = Members.of(lines.bands, likely.blobs.properties)
    features = describe_lines(search, lines, members, likely.text, pyramid.size, model)
    quality = model.scorer(features)[:, 0]
    odds = lines.scripts * model.odds
    return Candidates(lines.bands, quality, odds / odds.sum(1, keepdims=True), lines.vertical), members


def describe_lines(
    search: Search, lines: Findings, members: Members, text: np.ndarray, size: tuple[int, int], model: Model
) -> np.ndarray:
    """(lines, LINE_FEATURES + scripts + CONTEXT_FEATURES). `text` is for each blob, `size` of level 0."""
    asked = join(NO_BANDS, *search.shortlist)
    return describe(
        lines.bands,
        lines.measures,
        lines.scripts,
        lines.vertical,
        ~model.stacks[lines.scripts.argmax(1)],
        members.rows,
        text,
        search.reported,
        asked,
        *size,
    )
