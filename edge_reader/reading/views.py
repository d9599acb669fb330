"""The further views that an unsure line may get, and the one rule for accepting one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..images import Frame
from ..result import Line
from ..scripts import is_square
from ._columns import View
from ._vote import choose_turns, language_costs
from .evidence import Evidence
from .framing import Cut, turned
from .language import ANY_LANGUAGE
from .recogniser import Recogniser
from .strips import Kind


class Framing(NamedTuple):
    """How a further strip differs from the first."""

    side: float = 0.08
    """Ink heights above and below the ink."""
    stretch: float = 1
    is_destriped: bool = False
    """The dark stripes of flicker are brightened first."""


UPRIGHT = Framing()


@dataclass(frozen=True, slots=True, eq=False)
class FurtherView:
    """Which lines get a view in this framing. One that has none yet, as it lay turned, gets any."""

    letters_below: float
    """A line of letters or digits gets it while its text scores less than this."""
    squares_below: float
    """The same for Hangul, Han and kana. It must be no lower. Many of those differ by one short stroke."""
    framing: Framing = UPRIGHT
    least_height: float = 0
    """Pixels of the first frame. A lower line is unsure for its blur, and not for its frame."""
    least_score: float = 0
    """A text that scores less after the earlier views is rubbish, which another frame does not mend."""
    is_turned: bool = False
    """The line is taken in its next likeliest turn."""


FURTHER_VIEWS = (
    FurtherView(0.5, 0.6),
    FurtherView(0, 0.65, Framing(side=0.17, stretch=1.25), least_height=44, least_score=0.05),
    FurtherView(0, 0.6, Framing(side=0.02, stretch=1.15), least_height=44, least_score=0.05),
    FurtherView(0.3, 0.3, is_turned=True),
    FurtherView(0.9, 0.99, Framing(is_destriped=True)),
)
GLANCE = (FurtherView(0, 0),)
"""With these, a line gets just one view of it upright."""
TAKEOVER = 0.25
"""A view replaces the earlier ones if alone it scores this much more than they would with it."""


@dataclass(slots=True, eq=False)
class Job:
    """One line, while it is being read. A turn is the `Kind` of its first strip."""

    line: Line
    frame: Frame
    cut: Cut
    taken: dict[tuple[Framing | None, int], View] = field(default_factory=dict)
    """By their framing and turn. The first view has no framing."""
    evidence: Evidence = field(init=False)
    turn: int = field(init=False)
    other_turn: int | None = field(init=False)
    """The next likeliest, if it is worth a view."""

    @property
    def first(self) -> View:
        return self.taken[None, 0]

    def turn_for(self, further: FurtherView) -> int | None:
        """The turn in which this line wants that view, or None if it does not."""
        if not self.evidence.views:
            return self.turn
        text, score = self.evidence.best
        if (
            not further.least_score <= score < further.squares_below
            or self.cut.frame.height < further.least_height
            or (score >= further.letters_below and not any(map(is_square, text)))
            or (further.framing.is_destriped and (self.turn % 2 or self.evidence.is_foreign))
        ):
            return None
        return self.other_turn if further.is_turned else self.turn

    def accept(self, view: View, turn: int) -> None:
        """Pool a view with the earlier ones of the same turn, unless it reads much better alone."""
        held = self.evidence
        pooled = replace(held, views=(*held.views, view)) if turn == self.turn else held
        if held.views and pooled.best.score < 1 - TAKEOVER:
            alone = replace(held, line=turned(self.line, turn), views=(view,))
            if alone.best.score > pooled.best.score + TAKEOVER:
                self.turn, pooled = turn, alone
        self.evidence = pooled


def vote(
    jobs: Sequence[Job],
    signs: Sequence[Sequence[Job]],
    known: Sequence[Line],
    recogniser: Recogniser,
    are_given: bool,
) -> None:
    """Start each line's evidence, once the first views of its sign have settled its way up and language."""
    place, views = {job: k for k, job in enumerate(jobs)}, [job.first for job in jobs]
    members = [[place[job] for job in sign if job in place] for sign in signs if len(sign) > 1]
    frames, are_vertical = [job.frame for job in jobs], [job.line.vertical for job in jobs]
    upright = [Frame.of(line.quad) for line in known]
    turns = choose_turns(frames, are_vertical, views, members, upright, by_picture=not are_given)
    languages: dict[int, tuple[float, ...]] = {}
    for sign in members:
        texts = ["" if turns[k][0] else views[k].texts[0] for k in sign]
        languages.update(zip(sign, language_costs(texts), strict=True))
    for k, (job, view) in enumerate(zip(jobs, views, strict=True)):
        job.turn, job.other_turn = turns[k]
        # The first view is evidence only if it showed the line upright.
        own = (view,) if not job.turn or view.kind == Kind.OTHER_SCRIPT else ()
        line, is_at_edge = turned(job.line, job.turn), not are_given and job.cut.is_at_edge
        job.evidence = Evidence(line, recogniser, own, None, languages.get(k, ANY_LANGUAGE), is_at_edge)
