"""Spends the verifier's time: on the best proposals first, then only where blobs stay unexplained.

Nothing is decided here. Rival lines for the same blobs all go on, and the energy chooses among them.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .._planes import Planes
from ..bands import HEIGHT, LENGTH, NO_BANDS
from ._overlap import is_new, pick
from .strips import count_columns
from .verifier import LOGIT, LOOKS, OFFSET, OPEN_END, OPEN_START, RANK, RESCALE, TEXT, TURN, Findings, look

# In line heights.
FIRST_MARGIN, LATER_MARGIN, OPEN_MARGIN = 1.25, 2.5, 2.0
PROPOSAL_SLACK, LINE_SLACK = 0.3, 0.15
MOVED = {RESCALE: 0.2, OFFSET: 0.15, TURN: 0.3, OPEN_START: 0.5, OPEN_END: 0.5}

MOST_LOOKS = 4
SURE = 0.85  # A line with this mean probability explains the proposals inside it.
FRESH_SHARE = 0.85  # of the columns that are left; the rest waits for second looks

_MOVED_NOTES, _MOVED_LIMITS = np.array(list(MOVED)), np.array(list(MOVED.values()), np.float32)


@dataclass(slots=True)
class Search:
    verifier: Callable[[np.ndarray], np.ndarray]
    planes: Planes
    waiting: Findings
    """Proposals, the best first."""
    unsettled: Findings
    """Lines that deserve another look. At the start, those expected from the last frame."""
    second_look: bool
    settled: Findings = field(init=False)
    shortlist: list[np.ndarray] = field(default_factory=list)
    sightings: list[np.ndarray] = field(default_factory=list)
    """Every band that any look gave, replaced or not."""
    spent: int = 0
    """Columns."""
    is_starved: bool = False
    """The last call's allowance kept something waiting."""

    def __post_init__(self) -> None:
        self.settled = self.waiting[np.empty(0, np.intp)]

    @property
    def lines(self) -> Findings:
        return self.settled + self.unsettled[self.unsettled.notes[:, LOOKS] > 0]

    @property
    def is_done(self) -> bool:
        return not (len(self.waiting) or len(self.unsettled))

    def stop_early(self) -> None:
        """With no time to follow a line past its strip, take the part that was seen."""
        self.unsettled.notes[:, [OPEN_START, OPEN_END]] = 0

    def advance(self, allowance: int, is_last: bool) -> bool:
        """One call of the verifier, on at most `allowance` columns. Say whether anything fitted into them."""
        again, again_columns = self._take_unsettled(allowance)
        allowance -= int(again_columns.sum())
        fresh, fresh_columns = self._take_waiting(allowance if is_last else int(FRESH_SHARE * allowance))
        self.is_starved = bool(len(self.unsettled)) or len(fresh) < len(self.waiting)
        asked, columns = again + fresh, np.concatenate([again_columns, fresh_columns])
        if not len(asked):
            return False
        self.spent += int(columns.sum())
        self.shortlist.append(asked.bands)
        found = look(self.verifier, self.planes, asked, columns)
        self.sightings.append(found.bands)
        self._file(found)
        if len(self.waiting):
            explaining = found.bands[found.notes[:, TEXT] > SURE]
            self.waiting = self.waiting[is_new(self.waiting.bands, asked.bands, explaining, PROPOSAL_SLACK)]
        return True

    def _take_unsettled(self, allowance: int) -> tuple[Findings, np.ndarray]:
        lines = self.unsettled
        if not len(lines):
            return lines, np.empty(0, np.int32)
        is_open = np.maximum(lines.notes[:, OPEN_START], lines.notes[:, OPEN_END])
        reach = OPEN_MARGIN + 0.25 * lines.bands[:, LENGTH] / lines.bands[:, HEIGHT]
        columns = count_columns(lines.bands, LATER_MARGIN + is_open * reach)
        fits = columns.cumsum() <= allowance
        self.unsettled = lines[~fits]
        return lines[fits], columns[fits]

    def _take_waiting(self, allowance: int) -> tuple[Findings, np.ndarray]:
        bands = self.waiting.bands
        columns = count_columns(bands, FIRST_MARGIN)
        picked = pick(bands, columns, allowance, PROPOSAL_SLACK, True)
        return self.waiting[picked], columns[picked]

    def _file(self, found: Findings) -> None:
        notes = found.notes
        doubtful = (np.abs(notes[:, _MOVED_NOTES]) > _MOVED_LIMITS).any(1)
        if self.second_look:
            doubtful |= notes[:, LOOKS] == 1
        doubtful &= notes[:, LOOKS] < MOST_LOOKS
        self.settled += found[~doubtful]
        # Several strips often show one line. It needs to be looked at again only once.
        lines = self.unsettled + found[doubtful]
        order = np.argsort(-(lines.notes[:, LOGIT] + lines.notes[:, RANK]), kind="stable")
        order = order[is_new(lines.bands[order], self.settled.bands, NO_BANDS, LINE_SLACK)]
        self.unsettled = lines[
            order[pick(lines.bands[order], np.zeros(len(order), np.int32), 0, LINE_SLACK, False)]
        ]
