"""Spends the verifier's time: on the best proposals first, then only where blobs stay unexplained.

Nothing is decided here. Rival lines for the same blobs all go on, and the energy chooses among them.
"""

from __future__ import annotations

import numpy as np

from ...workers import ALONE, Workers
from ..budget import Meter
from ..classify.cascade import Likely
from ..effort import Effort
from ..model import Model
from ..propose.proposals import Proposals
from ..scaling import Pyramid
from ..tables import join, take
from ._agenda import Agenda
from .further import bands_beside, slices_of
from .verifier import Findings, Verifier

LEAST_GUIDES = 6
"""Sure lines, repeats included. A picture with fewer has no table or list, so nothing is followed in it."""
CROWDED_SHARE = 0.4
"""Of `Effort.least_followed`, in a crowded picture. Elsewhere such faint blobs give false lines."""
FOLLOWED_RANK = 0.3
"""What the scorer is told of a band that follows a line, and that the ranker has not seen."""


def verify(
    proposals: Proposals,
    prior: np.ndarray,
    likely: Likely,
    pyramid: Pyramid,
    model: Model,
    effort: Effort,
    meter: Meter,
    workers: Workers = ALONE,
) -> Search:
    """Look at the `prior` bands, then at the proposals, and then beside the lines while that finds more."""
    assert model.verifier
    size = np.maximum(proposals.bands["height"] / (effort.large * min(pyramid.size)), 1)
    worth = proposals.ranks * size
    is_worthy = worth >= effort.least_rank
    bands = join(prior, take(proposals.bands, is_worthy))
    ranks = np.concatenate([[1] * len(prior), proposals.ranks[is_worthy]])
    marginal = len(prior) + np.flatnonzero(worth[is_worthy] < effort.ample_rank)
    search = Search(
        Verifier(model.verifier, model.taper_gain, pyramid.planes, workers),
        Findings.unseen(bands, ranks, len(model.scripts)),
        Agenda(bands, len(prior), effort.sure_at_once, effort.crowded, marginal),
    )
    if not _take_rounds(search, effort, meter):
        return search
    least = effort.least_followed * (CROWDED_SHARE if search.agenda.is_crowded else 1)
    blobs = take(likely.blobs.properties, likely.text >= least)
    if len(blobs) and len(search.guides) >= LEAST_GUIDES:
        bands, blobs = bands_beside(search.guides, blobs)
        bands = join(bands, slices_of(search.lines, search.guides))
        while len(bands):  # Each blob gets one band at most, so this ends.
            search.add(bands)
            if not _take_rounds(search, effort, meter):
                break
            bands, blobs = bands_beside(search.guides, blobs)
    return search


def _take_rounds(search: Search, effort: Effort, meter: Meter) -> bool:
    """Work through the agenda. Say whether the budget and the limit of columns allowed that."""
    is_starved = False
    for rounds_left in reversed(range(effort.rounds)):
        if search.agenda.is_done:
            break
        spent = search.spent
        looked = search.advance(meter.allow("verify", effort.most_columns - spent), is_last=not rounds_left)
        is_starved = search.agenda.is_starved
        if not looked:
            break
        meter.lap("verify", search.spent - spent)
    if is_starved:
        meter.cut_short = True
        search.stop_early()
    return not is_starved


class Search:
    """`unseen` are the bands with which the agenda starts."""

    def __init__(self, verifier: Verifier, unseen: Findings, agenda: Agenda) -> None:
        self._verifier, self._known, self.agenda = verifier, unseen, agenda
        self.shortlist: list[np.ndarray] = []
        """The bands of each call of the verifier."""
        self.spent = 0
        """Columns."""

    @property
    def lines(self) -> Findings:
        return self._known[self.agenda.lines()]

    @property
    def reported(self) -> np.ndarray:
        """Every band that any look gave, replaced or not."""
        return take(self._known.bands, self._known.measures["looks"] > 0)

    @property
    def guides(self) -> np.ndarray:
        """The bands of the sure lines."""
        return take(self._known.bands, self.agenda.lines(only_sure=True))

    def add(self, bands: np.ndarray) -> None:
        """Queue bands that the ranker has not seen."""
        ranks = np.full(len(bands), FOLLOWED_RANK)
        self._known += Findings.unseen(bands, ranks, self._known.scripts.shape[1])
        self.agenda.add(bands)

    def stop_early(self) -> None:
        """With no time to follow a line past its strip, take the part that was seen."""
        for end in ("open_start", "open_end"):
            self._known.measures[end] = 0

    def advance(self, allowance: int, is_last: bool) -> bool:
        """One call of the verifier, on at most `allowance` columns. Say whether anything fitted into them."""
        rows, columns = self.agenda.plan(allowance, is_last)
        if not len(rows):
            return False
        asked = self._known[rows]
        self.spent += int(columns.sum())
        self.shortlist.append(asked.bands)
        found = self._verifier.look(asked, columns)
        self.agenda.file(found.bands, found.measures)
        self._known += found
        return True
