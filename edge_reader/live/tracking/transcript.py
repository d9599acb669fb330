"""What a track says: its last few readings, added up."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from ...reading import Evidence
from ...result import DOUBTFUL, Line
from ...scripts import Script
from ...text import key_of

VIEWS = 8
"""The newest views are kept. A later reading is of a deeper stack, so the older ones have little to add."""
CONTRADICTION = 2.5
"""Nats by which each of two readings must prefer its own text to the other's."""
SURE_TEXT = 0.9
"""A text that scores this much needs no further reading."""

Conclude = Callable[[Evidence], Line]


def steady_key(text: str | None) -> str:
    """Return the text's key without its colons, since a clock's colon blinks."""
    return key_of(text).replace(":", "")


def words_of(text: str) -> list[str]:
    """Return the key of each word."""
    return list(filter(None, map(steady_key, text.split())))


class Transcript:
    def __init__(self) -> None:
        self.evidence: Evidence | None = None
        self.line: Line | None = None
        """The conclusion. Only its text, `text_score` and script mean anything."""
        self.key = ""
        self.script: Script | None = None
        """The last that a reading showed. It stays while a doubtful text comes and goes."""
        self.score = 0.0
        self.readings = 0
        self.read_at = self.changed_at = -math.inf

    @property
    def worth(self) -> float:
        """It grows with the text's length and score, and is much the same for a line as for its pieces."""
        return len(self.key) * math.sqrt(self.score)

    def add(self, fresh: Evidence, conclude: Conclude, clock: float) -> None:
        """Add a reading to the earlier ones, or start again from a sure one that contradicts them."""
        held = self.evidence
        if held and not (fresh.best.score > SURE_TEXT and _contradict(held, fresh)):
            # Each text is weighed by every view, so the older views put forward only their best.
            older = tuple(view.with_best_text() for view in held.views)
            both = replace(held, views=older) + fresh
            fresh = replace(both, views=both.views[-VIEWS:], opinion=both.opinion or held.opinion)
        line = conclude(fresh)
        key = steady_key(line.text)
        if key != self.key or not held:
            self.changed_at = clock
        if line.text or line.script == Script.OTHER:
            self.script = line.script
        self.evidence, self.line, self.key, self.score = fresh, line, key, line.text_score or 0.0
        self.readings, self.read_at = self.readings + 1, clock

    def overtakes(self, key: str, score: float) -> bool:
        """Say whether it says more than an earlier text did: surely, at last legibly, or at length."""
        if self.score < DOUBTFUL or self.key in key:
            return False
        has_grown = key in self.key and len(self.key) > len(key) + 1  # One more may be a stray mark.
        return self.score >= SURE_TEXT or score < DOUBTFUL or has_grown

    def note_attempt(self, clock: float) -> None:
        """Note a reading that may give nothing, so that the next one waits its turn."""
        self.read_at = clock

    def succeed(self, earlier: Transcript) -> None:
        """Take the place of another transcript of the line. A text that stays has not changed anew."""
        if self.key and self.key == earlier.key:
            self.changed_at = earlier.changed_at


def _contradict(one: Evidence, other: Evidence) -> bool:
    """Say whether each speaks clearly for its own text. A blurred view differs only mildly."""
    ours, theirs = one.best.text, other.best.text
    return (
        steady_key(ours) != steady_key(theirs)
        and one.log_likelihood(ours) - one.log_likelihood(theirs) > CONTRADICTION
        and other.log_likelihood(theirs) - other.log_likelihood(ours) > CONTRADICTION
    )
