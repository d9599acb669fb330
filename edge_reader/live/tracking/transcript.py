"""What a track says: its last few readings, added up."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from ...reading import Evidence
from ...result import Line
from ...scripts import Script
from ...text import letters as letters_of

VIEWS = 8
"""The newest views are kept. A later reading is of a deeper stack, so the older ones have little to add."""
CONTRADICTION = 2.5
"""Nats by which each of two readings must prefer its own text to the other's."""
SURE = 0.9

Conclude = Callable[[Evidence], Line]


class Transcript:
    def __init__(self) -> None:
        self.evidence: Evidence | None = None
        self.line: Line | None = None
        """The conclusion. Only its text, `text_score` and script mean anything."""
        self.letters = ""
        """Of the text, without case, spaces or marks: a blinking colon is no change."""
        self.script: Script | None = None
        """The last that a reading showed. It stays while a doubtful text comes and goes."""
        self.score = 0.0
        self.readings = 0
        self.read_at = self.changed_at = -math.inf

    @property
    def worth(self) -> float:
        """Grows with the letters and their certainty, and is much the same for a line as for its pieces."""
        return len(self.letters) * math.sqrt(self.score)

    def add(self, fresh: Evidence, conclude: Conclude, clock: float) -> None:
        held = self.evidence
        if held and not (fresh.best.score > max(held.best.score, SURE) and contradict(held, fresh)):
            # Each text is weighed by every view, so the older views put forward only their best.
            older = tuple(replace(view, texts=view.texts[:1]) for view in held.views)
            both = replace(held, views=older) + fresh
            fresh = replace(both, views=both.views[-VIEWS:], opinion=both.opinion or held.opinion)
        line = conclude(fresh)
        letters = letters_of(line.text or "")
        if letters != self.letters or not held:
            self.changed_at = clock
        if line.text or line.script == Script.OTHER:
            self.script = line.script
        self.evidence, self.line, self.letters, self.score = fresh, line, letters, line.text_score or 0.0
        self.readings, self.read_at = self.readings + 1, clock

    def is_beaten_by(self, other: Evidence) -> bool:
        return other.best.score > self.score

    def contradicts(self, other: Transcript) -> bool:
        return bool(self.evidence and other.evidence and contradict(self.evidence, other.evidence))


def contradict(one: Evidence, other: Evidence) -> bool:
    """Whether each speaks clearly for its own text. A blurred view differs from a sharp one, but mildly."""
    ours, theirs = one.best.text, other.best.text
    return (
        letters_of(ours) != letters_of(theirs)
        and min(
            one.log_likelihood(ours) - one.log_likelihood(theirs),
            other.log_likelihood(theirs) - other.log_likelihood(ours),
        )
        > CONTRADICTION
    )
