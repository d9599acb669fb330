"""Spends the verifier's time: on the best proposals first, then only where blobs stay unexplained.

Nothing is decided here. Rival lines for the same blobs all go on, and the energy chooses among them.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from ..bands import NO_BANDS
from ..budget import Meter
from ..effort import Effort
from ..propose.proposals import Proposals
from ..scaling import Pyramid
from ..tables import as_matrix, names_of, take
from ..workers import ALONE, Workers
from ._overlap import distinct, is_new, pick
from ._trace_lines import MEASURES
from .strips import count_columns
from .verifier import Findings, Verifier

if TYPE_CHECKING:
    from ..model import Model

# The room at each end of a strip, in line heights. A line with an open end gets more, and more still the
# longer it is, so that a few looks reach the end of any line.
FIRST_MARGIN, LATER_MARGIN, OPEN_MARGIN = 1.25, 2.5, 2.0
OPEN_GROWTH = 0.25  # of the line's length
PROPOSAL_SLACK, LINE_SLACK = 0.3, 0.15  # line heights within which one band repeats another
MOVED = {"rescale": 0.2, "offset": 0.15, "turn": 0.3, "open_start": 0.5, "open_end": 0.5}
"""A line with any of these measures above its limit gets another look."""

MOST_LOOKS = 4
SURE = 0.85  # A line with this mean probability explains the proposals inside it.
FRESH_SHARE = 0.85  # of the columns that are left; the rest waits for second looks

_LIMITS = np.array([MOVED.get(name, np.inf) for name in names_of(MEASURES)], np.float32)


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
    count, scripts = np.count_nonzero(proposals.ranks >= effort.least_rank), len(model.scripts)
    search = Search(
        Verifier(model.verifier, model.taper_gain, pyramid.planes, workers),
        waiting=Findings.unseen(proposals.bands[:count], proposals.ranks[:count], scripts),
        unsettled=Findings.unseen(prior, np.ones(len(prior)), scripts),
        second_look=effort.second_look,
    )
    is_out_of_time = False
    for rounds_left in reversed(range(effort.rounds)):
        if search.is_done:
            break
        spent, cap = search.spent, effort.most_columns - search.spent
        allowance = meter.allow("verify", cap)
        looked = search.advance(allowance, is_last=not rounds_left)
        is_out_of_time = allowance < cap and search.is_starved
        if not looked:
            break
        meter.lap("verify", search.spent - spent)
    if is_out_of_time:
        meter.cut_short = True
        search.stop_early()
    return search


@dataclass(slots=True)
class Search:
    verifier: Verifier
    waiting: Findings
    """Proposals, the best first."""
    unsettled: Findings
    """Lines that deserve another look. At the start, those expected from the last frame."""
    second_look: bool
    settled: Findings = field(init=False)
    shortlist: list[np.ndarray] = field(default_factory=list)
    reported: list[np.ndarray] = field(default_factory=list)
    """Every band that any look gave, replaced or not."""
    spent: int = 0
    """Columns."""
    is_starved: bool = False
    """The last call's allowance kept something waiting. A proposal that was only put off does not count."""

    def __post_init__(self) -> None:
        self.settled = self.waiting[np.empty(0, np.intp)]

    @property
    def lines(self) -> Findings:
        return self.settled + self.unsettled[self.unsettled.measures["looks"] > 0]

    @property
    def is_done(self) -> bool:
        return not (len(self.waiting) or len(self.unsettled))

    def stop_early(self) -> None:
        """With no time to follow a line past its strip, take the part that was seen."""
        self.unsettled.measures["open_start"] = self.unsettled.measures["open_end"] = 0

    def advance(self, allowance: int, is_last: bool) -> bool:
        """One call of the verifier, on at most `allowance` columns. Say whether anything fitted into them."""
        again, again_columns = self._take_unsettled(allowance)
        allowance -= int(again_columns.sum())
        allowance = allowance if is_last else int(FRESH_SHARE * allowance)
        costs = count_columns(self.waiting.bands, FIRST_MARGIN)
        fresh, is_starved = pick(self.waiting.bands, costs, allowance, PROPOSAL_SLACK)
        self.is_starved = is_starved or len(self.unsettled) > 0
        asked, columns = again + self.waiting[fresh], np.concatenate([again_columns, costs[fresh]])
        if not len(asked):
            return False
        self.spent += int(columns.sum())
        self.shortlist.append(asked.bands)
        found = self.verifier.look(asked, columns)
        self.reported.append(found.bands)
        self._file(found)
        if len(self.waiting):
            explaining = take(found.bands, found.measures["text"] > SURE)
            self.waiting = self.waiting[is_new(self.waiting.bands, asked.bands, explaining, PROPOSAL_SLACK)]
        return True

    def _take_unsettled(self, allowance: int) -> tuple[Findings, np.ndarray]:
        lines = self.unsettled
        if not len(lines):
            return lines, np.empty(0, np.int32)
        is_open = np.maximum(lines.measures["open_start"], lines.measures["open_end"])
        reach = OPEN_MARGIN + OPEN_GROWTH * lines.bands["length"] / lines.bands["height"]
        columns = count_columns(lines.bands, LATER_MARGIN + is_open * reach)
        fits = columns.cumsum() <= allowance
        self.unsettled = lines[~fits]
        return lines[fits], columns[fits]

    def _file(self, found: Findings) -> None:
        """Settle the lines that the look confirmed, and queue the others for another, the likeliest first."""
        looks = found.measures["looks"]
        doubtful = (np.abs(as_matrix(found.measures)) > _LIMITS).any(1)
        if self.second_look:
            doubtful |= looks == 1
        doubtful &= looks < MOST_LOOKS
        self.settled += found[~doubtful]
        # Several strips often show one line. It needs to be looked at again only once.
        lines = self.unsettled + found[doubtful]
        order = np.argsort(-(lines.measures["logit"] + lines.measures["rank"]), kind="stable")
        order = order[is_new(take(lines.bands, order), self.settled.bands, NO_BANDS, LINE_SLACK)]
        self.unsettled = lines[order[distinct(take(lines.bands, order), LINE_SLACK)]]
