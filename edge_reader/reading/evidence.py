"""All that has been seen of one line, and what follows from it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..result import Line
from ..scripts import Script
from .recogniser import Recogniser, View
from .strips import Kind

READ_SCRIPTS = {Script.LATIN, Script.DIGIT, Script.HANGUL, Script.HAN, Script.KANA, Script.OTHER}
FOREIGN, SUSPECT = 0.6, 0.4
"""Probabilities that a line is in a script that we do not read. From FOREIGN it gets no text. From SUSPECT
its text is seldom right, and it gets none if the detector of a user's own model has named such a script."""
FROM_EACH_VIEW = 4
"""Texts that a view puts forward."""
VETO = 14.0
"""The most nats that one view can hold against a text. A badly framed view is wrong with conviction."""
LEAST_CHANCE = 1e-4


class Text(NamedTuple):
    text: str
    score: float
    """The probability that its letters and digits are all right."""


NOTHING = Text("", 0.0)


def plain(text: str) -> str:
    """The letters and digits, without case."""
    return "".join(filter(str.isalnum, text.casefold()))


@dataclass(frozen=True)
class Sight:
    """One view, with the texts that the search found in it, the best first."""

    view: View
    texts: tuple[str, ...]
    best: float
    """The log-likelihood of the first."""

    @classmethod
    def of(cls, view: View, recogniser: Recogniser) -> Sight:
        texts = recogniser.search(view, FROM_EACH_VIEW)
        return cls(view, texts, view.likelihood(recogniser.classes_of(texts[0])))


@dataclass(frozen=True, eq=False)
class Evidence:
    """Two of these add up, so the frames of a video can read a line together."""

    line: Line
    """As it was given, but turned the way that its text runs."""
    recogniser: Recogniser
    sights: tuple[Sight, ...] = ()
    """Empty where there was no time to read the line."""
    opinion: Text | None = None
    """What a second recogniser read."""

    def __add__(self, later: Evidence) -> Evidence:
        return replace(later, sights=self.sights + later.sights, opinion=later.opinion or self.opinion)

    def log_likelihood(self, text: str) -> float:
        """How well any text explains the pixels: the mean over the views, with no character model."""
        classes = self.recogniser.classes_of(text)
        return sum(max(s.view.likelihood(classes), s.best - VETO) for s in self.sights) / len(self.sights)

    @cached_property
    def candidates(self) -> list[tuple[str, float]]:
        """The texts that any view put forward, the best first, each with its share of their probability."""
        language, classes_of = self.recogniser.language, self.recogniser.classes_of
        texts = dict.fromkeys(text for sight in self.sights for text in sight.texts)
        totals = {text: self.log_likelihood(text) + language.prior(classes_of(text)) for text in texts}
        highest = max(totals.values(), default=0)
        shares = {text: math.exp(total - highest) for text, total in totals.items()}
        whole = sum(shares.values())
        return sorted(((text, share / whole) for text, share in shares.items()), key=lambda pair: -pair[1])

    @cached_property
    def kinds(self) -> np.ndarray:
        """The probability of each `Kind`."""
        chances = np.exp(sum(sight.view.kinds for sight in self.sights) / len(self.sights))
        return chances / chances.sum()

    @property
    def is_suspect(self) -> bool:
        return bool(self.sights and self.kinds[Kind.OTHER_SCRIPT] >= SUSPECT)

    @property
    def is_foreign(self) -> bool:
        return self.is_suspect and bool(
            self.line.script not in READ_SCRIPTS or self.kinds[Kind.OTHER_SCRIPT] >= FOREIGN
        )

    @cached_property
    def predictors(self) -> dict[str, float]:
        """What the probability of being right is worked out from. Training fits a weight to each."""
        text = self.candidates[0][0]
        letters = plain(text)
        share = sum(share for other, share in self.candidates if plain(other) == letters)
        # The chance that the network gave to the text, had its case, spaces and marks been beyond doubt.
        fit = min(self.log_likelihood(text) - math.log(self.candidates[0][1] / share), 0)
        prior = self.recogniser.language.prior(self.recogniser.classes_of(text))
        doubt = float(self.kinds[Kind.OTHER_SCRIPT :].sum())
        return {
            "constant": 1,
            "share": math.log(share),
            "rivals": math.log(1 - min(share, 1) + LEAST_CHANCE),
            "misfit": math.log(0.01 - fit),
            "agreement": sum(plain(sight.texts[0]) == letters for sight in self.sights) / len(self.sights),
            "one_view": len(self.sights) == 1,
            "not_text": math.log(doubt + LEAST_CHANCE),
            "prior": max(prior / max(len(text), 1), -3),
            "length": math.log(len(letters) or 1),
            "one_letter": len(letters) == 1,
            "is_ascii": text.isascii(),
        }

    @cached_property
    def best(self) -> Text:
        """Our own recogniser's reading, however doubtful."""
        if not (self.sights and plain(text := self.candidates[0][0])):
            return NOTHING
        return Text(text, self.score_by(self.recogniser.calibration))

    def score_by(self, weights: Mapping[str, float]) -> float:
        odds = sum(weights.get(name, 0) * value for name, value in self.predictors.items())
        return 0.5 + 0.5 * math.tanh(odds / 2)
