"""The further views that an unsure line may get, and the one rule for accepting one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ..result import Line
from ..scripts import is_square
from .evidence import Evidence
from .framing import TURNS, Cut, rate_turns, turned
from .language import language_costs
from .recogniser import View
from .strips import Kind


@dataclass(frozen=True, slots=True, eq=False)
class FurtherView:
    """Which lines get this view, and how its strip differs from the first."""

    letters_below: float
    """A line of letters or digits gets it while its text scores less than this."""
    squares_below: float
    """The same for Hangul, Han and kana, which gain more, since many differ by one short stroke."""
    least_height: float = 0
    """Pixels of the first frame. A lower line is unsure for its blur, and not for its frame."""
    least_score: float = 0
    """A text that scores less after the earlier views is rubbish, which another frame does not mend."""
    side: float = 0.08
    """Ink heights above and below the ink."""
    stretch: float = 1
    is_turned: bool = False
    """The line is taken in its next likeliest turn."""
    is_destriped: bool = False
    """The dark stripes of flicker are brightened first."""


FURTHER_VIEWS = (
    FurtherView(0.5, 0.6),
    FurtherView(0, 0.65, least_height=44, least_score=0.05, side=0.17, stretch=1.25),
    FurtherView(0, 0.6, least_height=44, least_score=0.05, side=0.02, stretch=1.15),
    FurtherView(0.3, 0.3, is_turned=True),
    FurtherView(0.9, 0.99, is_destriped=True),
)
FIRST = FurtherView(1, 1)
"""Every line gets this one, as it lay when it was found."""
UPRIGHT = FURTHER_VIEWS[0]
"""A line that lay turned in its first strip gets this one in any case."""
TURN_REACH = 4.0
"""Nats by which another turn may be rated lower, and still be tried."""
_TURNS = list(Kind)[:TURNS]
TAKEOVER = 0.25
"""A view replaces the earlier ones if alone it scores this much more than they would with it."""


@dataclass(slots=True, eq=False)
class Job:
    """One line, while it is being read."""

    line: Line
    cut: Cut
    evidence: Evidence
    turn: Kind = Kind.ROW
    other_turn: Kind | None = None
    """The next likeliest, if it is worth a view."""
    taken: dict[tuple[FurtherView, Kind], View] = field(default_factory=dict)

    @property
    def first(self) -> View:
        return self.taken[FIRST, Kind.ROW]

    def face(self, ratings: list[float], languages: tuple[float, ...]) -> None:
        """Take the likeliest turn. The first view is evidence only if it showed the line upright."""
        self.turn, other, *_ = sorted(_TURNS, key=lambda turn: -ratings[turn])
        self.other_turn = other if ratings[other] > ratings[self.turn] - TURN_REACH else None
        is_legible = self.turn == Kind.ROW or self.first.kinds.argmax() == Kind.OTHER_SCRIPT
        line, views = turned(self.line, self.turn), (self.first,) * bool(is_legible)
        self.evidence = replace(self.evidence, line=line, views=views, languages=languages)

    def turn_for(self, further: FurtherView) -> Kind | None:
        """The turn in which this line wants that view, or None if it does not."""
        if not self.evidence.views:
            return self.turn if further is UPRIGHT else None
        text, score = self.evidence.best
        below = further.squares_below if any(map(is_square, text)) else further.letters_below
        if (
            not further.least_score <= score < below
            or self.cut.height < further.least_height
            or (further.is_destriped and (self.turn % 2 or self.evidence.is_foreign))
        ):
            return None
        return self.other_turn if further.is_turned else self.turn

    def accept(self, view: View, turn: Kind) -> None:
        """Pool a view with the earlier ones of the same turn, unless it reads much better alone."""
        held = self.evidence
        alone = replace(held, line=turned(self.line, turn), views=(view,))
        pooled = held + alone if turn == self.turn else held
        if pooled.best.score < 1 - TAKEOVER and alone.best.score > pooled.best.score + TAKEOVER:
            self.turn, pooled = turn, alone
        self.evidence = pooled


def vote(
    jobs: Sequence[Job], signs: Sequence[Sequence[Job]], known: Sequence[Line], by_picture: bool
) -> None:
    """Let the first views of each sign's lines settle their way up and their language."""
    place = {job: k for k, job in enumerate(jobs)}
    members = [[place[job] for job in sign if job in place] for sign in signs if len(sign) > 1]
    ratings = rate_turns([job.line for job in jobs], [job.first for job in jobs], members, known, by_picture)
    are_rows = (ratings.argmax(axis=1) == Kind.ROW).tolist()
    texts = [job.first.texts[0] if is_row else "" for job, is_row in zip(jobs, are_rows, strict=True)]
    for job, own, languages in zip(jobs, ratings.tolist(), language_costs(texts, members), strict=True):
        job.face(own, languages)
