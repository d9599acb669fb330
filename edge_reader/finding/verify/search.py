"""Spends the verifier's time: on the best proposals first, then only where blobs stay unexplained.

Nothing is decided here. Rival lines for the same blobs all go on, and the energy chooses among them.
"""

from __future__ import annotations

import numpy as np

from ...workers import ALONE, Workers
from ..budget import Meter
from ..classify.cascade import Likely
from ..effort import Effort
from ..fit.members import Members
from ..model import Model
from ..propose.proposals import Proposals
from ..scaling import Pyramid
from ..tables import join, take
from ._agenda import Agenda
from ._neighbours import follow
from ._trace_lines import STEEP
from .verifier import Findings, Verifier

LEAST_GUIDES = 6
"""Sure lines, repeats included. A picture with fewer has no table or list, so nothing is followed in it."""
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
    count = np.count_nonzero(proposals.ranks >= effort.least_rank)
    bands, ranks = (
        join(prior, proposals.bands[:count]),
        np.concatenate([[1] * len(prior), proposals.ranks[:count]]),
    )
    search = Search(
        Verifier(model.verifier, model.taper_gain, pyramid.planes, workers),
        Findings.unseen(bands, ranks, len(model.scripts)),
        len(prior),
        effort.sure_at_once,
    )
    blobs = take(likely.blobs.properties, likely.text >= effort.least_followed)
    while _take_rounds(search, effort, meter) and len(blobs):
        blobs = search.follow(blobs)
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
    """The first `expected` of `unseen` are the last frame's lines, and the rest proposals, best first."""

    def __init__(self, verifier: Verifier, unseen: Findings, expected: int, sure_at_once: float) -> None:
        self._verifier, self._known = verifier, unseen
        self.agenda = Agenda(unseen.bands, expected, sure_at_once)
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

    def follow(self, blobs: np.ndarray) -> np.ndarray:
        """Queue bands for the unexplained among `blobs`, a table of PROPERTIES, that lie beside a line.

        Returns those that a later line may yet lead to. Each blob has one chance.
        """
        if len(rows := self.agenda.lines(only_sure=True)) < LEAST_GUIDES:
            return blobs[:0]
        guides = take(self._known.bands, rows)
        members = Members.of(guides, blobs)
        is_steep = abs(np.sin(guides["angle"]))[members.line] > STEEP
        is_open, is_in_column = np.ones(len(blobs), bool), np.zeros(len(blobs), bool)
        is_open[members.blob[~is_steep]], is_in_column[members.blob[is_steep]] = False, True
        blobs = take(blobs, is_open)
        bands, is_taken = follow(guides, blobs, is_in_column[is_open])
        if not len(bands):
            return blobs[:0]
        self._known += Findings.unseen(
            bands, np.full(len(bands), FOLLOWED_RANK), self._known.scripts.shape[1]
        )
        self.agenda.add(bands)
        return take(blobs, ~is_taken)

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
