"""Scores each verified line: a small network turns all that is known of it into its quality."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..bands import NO_BANDS
from ..classify.cascade import Likely
from ..fit.members import Members
from ..fit.terms import Candidates
from ..scaling import Pyramid
from ..tables import join, names_of
from ._line_features import RIVALS, SETTING, describe
from ._trace_lines import MEASURES
from .search import Search
from .verifier import Findings

if TYPE_CHECKING:
    from ..model import Model

LINE_FEATURES = [*names_of(MEASURES), *names_of(SETTING)]
RIVAL_FEATURES = names_of(RIVALS)
"""They come last, since a scorer of model format 1 takes none."""


def score(search: Search, likely: Likely, pyramid: Pyramid, model: Model) -> tuple[Candidates, Members]:
    assert model.scorer
    lines = search.lines
    members = Members.of(lines.bands, likely.blobs.properties)
    features = describe_lines(search, lines, members, likely.text, pyramid.size)
    quality = model.scorer(features[:, : int(model.scorer.takes[1])])[:, 0]
    odds = lines.scripts * model.odds
    return Candidates(lines.bands, quality, odds / odds.sum(1, keepdims=True), lines.vertical), members


def describe_lines(
    search: Search, lines: Findings, members: Members, text: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    """(lines, LINE_FEATURES + scripts + RIVAL_FEATURES). `text` is for each blob, `size` of level 0."""
    asked = join(NO_BANDS, *search.shortlist)
    return describe(
        lines.bands,
        lines.measures,
        lines.scripts,
        lines.vertical,
        members.rows,
        text,
        search.reported,
        asked,
        *size,
    )
