"""Which lines a second reader is asked about, and what its answer counts for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..deadline import Deadline, Pace
from ..scripts import script_of_text
from .evidence import NOTHING, READ_SCRIPTS, Evidence, Text, plain
from .framing import FIXED_COST, Shot
from .ppocr import SecondReader
from .strips import HEIGHT

UNSURE = 0.9
"""A text less likely than this goes to the second reader."""


class SecondOpinion:
    def __init__(self, source: str, scripts: tuple[str, ...] | None) -> None:
        """The second reader reads `scripts` alone, or by default those of its scripts that we do not read."""
        self._reader = reader = SecondReader(source)
        self._handed_over = reader.choose(scripts, READ_SCRIPTS)
        sample = np.zeros((reader.height, 4 * reader.height), np.uint8)
        self._pace = Pace.of(lambda: reader.read(sample), 4 * HEIGHT + FIXED_COST)

    def is_wanted(self, evidence: Evidence) -> bool:
        if not evidence.sights:
            return False
        is_unsure = not evidence.is_foreign and evidence.best.score < UNSURE
        return self._reads_alone(evidence) or (is_unsure and self._covers(evidence))

    def ask(self, pixels: np.ndarray, shot: Shot, evidence: Evidence, deadline: Deadline) -> Evidence:
        """The evidence with the opinion, if there is time. If not, a line that is handed over is unread."""
        if not deadline.allows(self._pace.seconds * (shot.width + FIXED_COST)):
            self._pace.learn(0)  # A pace that stops all work would never be corrected.
            return replace(evidence, sights=()) if self._reads_alone(evidence) else evidence
        with self._pace.timing(deadline, shot.width + FIXED_COST):
            opinion = self._reader.read(shot.crop(pixels, self._reader.height))
        return replace(evidence, opinion=opinion)

    def settle(self, evidence: Evidence, own: Text, opinion: Text) -> Text:
        if evidence.is_foreign:  # We do not know which script it is, and the second reader may not have it.
            return opinion if script_of_text(opinion.text) in self._handed_over - READ_SCRIPTS else NOTHING
        return opinion if self._reads_alone(evidence) else weigh(own, opinion)

    def _covers(self, evidence: Evidence) -> bool:
        return self._reader.covers(evidence.best.text, evidence.line.script)

    def _reads_alone(self, evidence: Evidence) -> bool:
        if evidence.is_foreign:
            return bool(self._handed_over - READ_SCRIPTS)
        found = evidence.line.script
        if found not in READ_SCRIPTS:
            return found in self._handed_over
        return (script_of_text(evidence.best.text) or found) in self._handed_over and self._covers(evidence)


def weigh(own: Text, opinion: Text) -> Text:
    """Two readers that agree are seldom both wrong. Where they differ, each casts doubt on the other."""
    if plain(own.text) == plain(opinion.text):
        return Text(own.text, 1 - (1 - own.score) * (1 - opinion.score / 2) ** 2)
    surer, other = (opinion, own) if opinion.score > own.score**2 else (own, opinion)
    return Text(surer.text, surer.score * (1 - other.score / 2))
