"""Which lines a second reader is asked about, and which it reads alone."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..deadline import Deadline, Pace
from ..images import Frame
from ..images.crops import SQUARE
from ..scripts import Script, script_of_text
from .evidence import Evidence
from .framing import Cut
from .ppocr import SecondReader
from .recogniser import Recogniser
from .score import NOTHING, Text
from .views import UPRIGHT, Job

UNSURE = 0.9
"""A text less likely than this goes to the second reader."""


class SecondOpinion:
    def __init__(self, source: str, scripts: tuple[str, ...] | None, ours: Recogniser) -> None:
        """The second reader reads `scripts` alone, or by default those of its scripts that we do not read."""
        self._reader = reader = SecondReader(source, ours.allowed)
        self._ours = ours.scripts | {Script.OTHER}
        self._theirs = reader.choose(scripts, self._ours)
        blank = np.zeros((reader.height, 4 * reader.height), np.uint8)
        sample = Cut(blank, Frame.of(SQUARE * blank.shape[::-1]))
        self._pace = Pace.of(lambda: reader.read(blank), sample.work)

    def consult(self, deadline: Deadline, job: Job) -> None:
        """Add the opinion to a line that needs one. If it is too late, a line to hand over stays unread."""
        evidence = job.evidence
        is_unsure = not evidence.is_foreign and evidence.best.score < UNSURE
        if not (evidence.views and (self._reads_alone(evidence) or (is_unsure and self._covers(evidence)))):
            return
        cut = job.cut.again(job.first, job.turn, UPRIGHT.side, UPRIGHT.stretch)
        if deadline.allows(self._pace.seconds * cut.work):
            with self._pace.timing(deadline, cut.work):
                job.evidence = replace(evidence, opinion=self._reader.read(cut.crop(self._reader.height)))
            return
        self._pace.relax()
        if self._reads_alone(evidence):
            job.evidence = replace(evidence, views=())

    def handed_over(self, evidence: Evidence) -> Text | None:
        """The text of a line that the second reader reads alone, with that reader's own score."""
        if not (evidence.opinion and self._reads_alone(evidence)):
            return None
        # We do not know which script a foreign line is in, and the second reader may not have it.
        is_beyond_it = (
            evidence.is_foreign and script_of_text(evidence.opinion.text) not in self._theirs - self._ours
        )
        return NOTHING if is_beyond_it else evidence.opinion

    def _covers(self, evidence: Evidence) -> bool:
        return self._reader.covers(evidence.best.text, evidence.line.script)

    def _reads_alone(self, evidence: Evidence) -> bool:
        if evidence.is_foreign:
            return bool(self._theirs - self._ours)
        found = evidence.line.script
        if found not in self._ours:
            return found in self._theirs
        return (script_of_text(evidence.best.text) or found) in self._theirs and self._covers(evidence)
