"""Scores each verified line: a small network turns all that is known of it into its quality."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..bands import NO_BANDS
from ..classify.cascade import Likely
from ..fit.members import Members
from ..fit.terms import Candidates
from ..scaling import Pyramid
from ..tables import as_matrix, join, names_of
from ._overlap import count_alike
from ._trace_lines import MEASURES
from .search import Search
from .verifier import Findings

if TYPE_CHECKING:
    from ..model import Model

LINE_FEATURES = [
    *names_of(MEASURES),
    *("height", "slant", "vertical", "script", "border", "best_logit", "second_logit"),
    *("blobs", "mass", "coverage", "tall_coverage", "tall_gap", "seen_alike", "seen_near", "asked"),
]
ALIKE, NEAR, SHOWN = 0.15, 0.4, 0.5  # heights
FAR_FROM_BORDER = 1.5  # heights


def score(search: Search, likely: Likely, pyramid: Pyramid, model: Model) -> tuple[Candidates, Members]:
    assert model.scorer
    lines = search.lines
    members = Members.of(lines.bands, likely.blobs.properties)
    quality = model.scorer(describe_lines(search, lines, members, likely.text, pyramid.size))[:, 0]
    return Candidates(lines.bands, quality, lines.scripts, lines.vertical), members


def describe_lines(
    search: Search, lines: Findings, members: Members, text: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    """(lines, LINE_FEATURES + scripts) float32. `text` is each blob's probability, `size` that of level 0."""
    bands, height = lines.bands, lines.bands["height"]
    across, down = np.abs(np.cos(bands["angle"])), np.abs(np.sin(bands["angle"]))
    x, y, reach = bands["x"], bands["y"], (bands["length"] - height) / 2
    room = np.minimum(np.minimum(x, size[0] - x) - across * reach, np.minimum(y, size[1] - y) - down * reach)
    # Text seldom comes alone, and a picture with none has no good line.
    second, best = np.sort(np.append(lines.measures["logit"], (0, 0)))[-2:, None].repeat(len(lines), 1)
    place = (
        np.log(height),
        down,
        lines.vertical,
        lines.scripts.max(1),
        np.minimum(room / height, FAR_FROM_BORDER),
    )

    mass = text[members.blob]
    width = mass * members.width
    tall = width * members.is_tall
    sums = [members.sum(values) for values in (None, mass, width, tall)]
    tall_gap = members.sum(tall * np.abs(members.gaps).sum(1)) / (sums[-1] + 0.01)

    seen, asked = (join(NO_BANDS, *rounds) for rounds in (search.reported, search.shortlist))
    votes = count_alike(bands, seen, ALIKE), count_alike(bands, seen, NEAR), count_alike(bands, asked, SHOWN)
    extra = np.array([*place, best, second, *np.log1p(sums), tall_gap, *np.log1p(votes)])
    return np.concatenate([as_matrix(lines.measures), extra.T, lines.scripts], 1, dtype=np.float32)
