"""Which reading of a line, if any, is sure enough to learn from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from edge_reader.scripts import Script, scripts_in
from edge_reader.text import fold

TEACHER_SURE = 0.93
"""The mean probability of its characters from which the teacher is trusted alone."""
MOST_DOUBT = 0.35
"""Characters that the teacher expects to have wrong. A long line's mean would hide one bad character."""
OWN_SURE = 0.9
"""The score that our surest view must have for Hangul, which no second model can confirm."""


class Reading(NamedTuple):
    text: str
    score: float

    @property
    def has_hangul(self) -> bool:
        return Script.HANGUL in scripts_in(self.text)


def sure_text(teacher: Reading, views: Sequence[Reading], *, is_korean: bool) -> str | None:
    """The text of a line, from the teacher's reading and our own of several views. None if it is unsure.

    The teacher has no Hangul. It reads that as Han or digits, or drops it from a mixed line, and is sure
    of the result. So it has no say where any view shows Hangul, and where the photo `is_korean`
    we must read the same as it does.
    """
    best = max(views, key=lambda view: view.score)
    views_agree = all(fold(view.text) == fold(best.text) for view in views)
    if any(view.has_hangul for view in views):
        return best.text if views_agree and best.score >= OWN_SURE else None
    doubt = (1 - teacher.score) * len(teacher.text)
    is_sure = teacher.score >= TEACHER_SURE and doubt <= MOST_DOUBT
    is_confirmed = views_agree and fold(best.text) == fold(teacher.text)
    # Many a logo passes for a lone character, and the edge of a box beside a price for a 1.
    needs_both = is_korean or len(fold(teacher.text)) == 1 or fold(teacher.text).isdecimal()
    is_right = (is_sure and is_confirmed) if needs_both else (is_sure or is_confirmed)
    return teacher.text.strip() if is_right and scripts_in(teacher.text) else None
