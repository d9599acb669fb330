"""Spends the verifier's time: on the best proposals first, then only where blobs stay unexplained.

Nothing is decided here. Rival lines for the same blobs all go on, and the energy chooses among them.
"""

from __future__ import annotations

import numpy as np

from ...workers import ALONE, Workers
from ..budget import Meter
from ..effort import Effort
from ..model import Model
from ..propose.proposals import Proposals
from ..scaling import Pyramid
from ..tables import join
from ._agenda import Agenda
from .verifier import Findings, Verifier


def verify(
    proposals: Proposals,
    prior: np.ndarray,
    pyramid: Pyramid,
    model: Model,
    effort: Effort,
    meter: Meter,
    workers: Workers = ALONE,
) -> Search:
    """Look at the `prior` bands first, and then at the proposals, in as many rounds as the effort has."""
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
    is_out_of_time = False
    for rounds_left in reversed(range(effort.rounds)):
        if search.agenda.is_done:
            break
        spent, cap = search.spent, effort.most_columns - search.spent
        allowance = meter.allow("verify", cap)
        looked = search.advance(allowance, is_last=not rounds_left)
        is_out_of_time = allowance < cap and search.agenda.is_starved
        if not looked:
            break
        meter.lap("verify", search.spent - spent)
    if is_out_of_time:
        meter.cut_short = True
        search.stop_early()
    return search


class Search:
    """The first `expected` of `unseen` are the last frame's lines, and the rest proposals, best first."""

    def __init__(self, verifier: Verifier, unseen: Findings, expected: int, sure_at_once: float) -> None:
        self._verifier, self._known, self._unseen = verifier, unseen, len(unseen)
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
        return self._known.bands[self._unseen :]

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
