"""All that has been seen of one line, and the texts that could explain it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from operator import add
from typing import NamedTuple

import numpy as np

from ..result import Line, Quad
from ..scripts import Script, script_of_character
from ..text import key_of
from .language import ANY_LANGUAGE, form_costs, is_simplified
from .recogniser import Recogniser, View
from .score import NOTHING, Text, probability, witness_features
from .stretches import stretch_of
from .strips import Kind

FOREIGN, FOREIGN_IF_NAMED = 0.6, 0.4
"""From this probability of a script that we do not read, a line gets no text. The second holds where the
finder of a user's own model has named such a script."""
BACKWARDS = 2.5
"""Nats by which the character model must prefer a row of Han from right to left, for it to be read so."""
FEWEST_BACKWARDS = 3
"""Characters. Too many pairs are words both ways."""
LEAST_CHANCE = 1e-4


class Part(NamedTuple):
    """Some of a line's characters."""

    quad: Quad
    score: float
    """The probability of its least sure character, in the view that shows the text best."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """Two of these add up, so the frames of a video can read a line together."""

    line: Line
    """As it was given, but turned the way that its text runs."""
    recogniser: Recogniser
    views: tuple[View, ...] = ()
    """Empty where there was no time to read the line."""
    opinion: Text | None = None
    """What a second recogniser read."""
    languages: tuple[float, ...] = ANY_LANGUAGE
    """The nats against each language, going by the other lines of its sign."""
    is_at_edge: bool = False
    """One of its ends reaches the picture's edge, so it may go on beyond."""

    def __add__(self, later: Evidence) -> Evidence:
        return replace(later, views=self.views + later.views, opinion=later.opinion or self.opinion)

    def log_likelihood(self, text: str) -> float:
        """How well any text explains the pixels: the mean over the views, with no character model."""
        return sum([self.recogniser.likelihood(view, text) for view in self.views]) / len(self.views)

    def form_cost(self, text: str) -> float:
        """The nats against a text's character forms, in the language that suits it and its sign best."""
        return min(map(add, form_costs(text), self.languages))

    @cached_property
    def candidates(self) -> list[tuple[str, float]]:
        """The texts that any view put forward, the best first, each with its share of their probability."""
        texts = {text: None for view in self.views for text in view.texts}
        totals = [self.log_likelihood(t) + self.recogniser.prior(t) - self.form_cost(t) for t in texts]
        highest = max(totals, default=0)
        shares = [math.exp(total - highest) for total in totals]
        whole = sum(shares)
        return sorted(zip(texts, [share / whole for share in shares], strict=True), key=lambda pair: -pair[1])

    @cached_property
    def kinds(self) -> np.ndarray:
        """The probability of each `Kind`."""
        chances = np.exp(sum([view.kinds for view in self.views]) / len(self.views))
        return chances / chances.sum()

    @property
    def unknown(self) -> float:
        """The probability that it holds a character outside the alphabet."""
        return sum([view.unknown for view in self.views]) / len(self.views)

    @property
    def is_foreign(self) -> bool:
        """Whether it is in a script that we do not read."""
        is_named = self.line.script is not Script.OTHER and self.line.script not in self.recogniser.scripts
        return bool(
            self.views and self.kinds[Kind.OTHER_SCRIPT] >= (FOREIGN_IF_NAMED if is_named else FOREIGN)
        )

    @cached_property
    def best(self) -> Text:
        """Our own recogniser's reading, however doubtful, from left to right."""
        if not (self.views and key_of(text := self.candidates[0][0])):
            return NOTHING
        return Text(text, probability(self._own_features, self.recogniser.calibration))

    def features(self, listed: Text | None = None) -> dict[str, dict[str, float]]:
        """Our own text, the second reader's and the glossary's, each with the features of its score."""
        found = {self.best.text: dict(self._own_features)} if self.best.text else {}
        for name, said in (("second", self.opinion), ("glossary", listed)):
            if said and said.text:
                misfit = self.log_likelihood(self.candidates[0][0]) - self.log_likelihood(said.text)
                for_ours, for_theirs = witness_features(name, said, self.best, misfit)
                found.get(self.best.text, {}).update(for_ours)
                if for_theirs:
                    found.setdefault(said.text, self._line_features | for_theirs)
        return found

    def in_reading_order(self, text: str) -> str:
        """A row of Han that makes sense only from right to left, as on old signs and vehicles, reversed."""
        if self.line.vertical or len(text) < FEWEST_BACKWARDS:
            return text
        # Simplified characters came in together with writing from left to right.
        is_old = {*map(script_of_character, text)} == {Script.HAN} and not is_simplified(text)
        prior = self.recogniser.prior
        return text[::-1] if is_old and prior(text[::-1]) > prior(text) + BACKWARDS else text

    def parts(self, text: str, spans: Iterable[tuple[int, int]]) -> list[Part]:
        """Where each `text[start:stop]` lies in the picture. `text` is the line's, in reading order."""
        seen = text[::-1] if text[::-1] == self.best.text != text else text
        view = self.views[-1]
        if len(self.views) > 1:
            view = max(self.views, key=lambda view: self.recogniser.likelihood(view, seen))
        columns, chances = self.recogniser.align(view, seen)
        centres = [
            ((column + 0.5) / len(view.blank) - view.margin) / (1 - 2 * view.margin) for column in columns
        ]
        if not columns:
            centres, chances = [(k + 0.5) / len(text) for k in range(len(text))], [0.0] * len(text)
        bounds = [0, *(min(max((left + right) / 2, 0), 1) for left, right in pairwise(centres)), 1]
        parts = []
        for start, stop in ((len(text) - b, len(text) - a) if seen != text else (a, b) for a, b in spans):
            quad = stretch_of(self.line, bounds[start], bounds[stop])
            parts.append(Part(quad, round(min(chances[start:stop], default=0), 3)))
        return parts

    @property
    def _line_features(self) -> dict[str, float]:
        """Those that hold whichever text is given."""
        other, nothing = self.kinds[Kind.OTHER_SCRIPT :].tolist()
        ends = [1 - math.exp(min(view.blank[0], view.blank[-1])) for view in self.views]
        return {
            "not_text": math.log(other + nothing + LEAST_CHANCE),
            "other_script": other**2,
            "faint": 1 - self.line.score,
            "runs_on": sum(ends) / len(ends),
            "at_edge": self.is_at_edge,
        }

    @cached_property
    def _own_features(self) -> dict[str, float]:
        text, own_share = self.candidates[0]
        key = key_of(text)
        share = sum([share for other, share in self.candidates if key_of(other) == key])
        # The chance that the network gave to the text, had its case, spaces and mere marks been beyond doubt.
        fit = min(self.log_likelihood(text) - math.log(own_share / share), 0)
        return self._line_features | {
            "constant": 1,
            "share": math.log(share),
            "rivals": math.log(1 - min(share, 1) + LEAST_CHANCE),
            "misfit": math.log(0.01 - fit),
            "agreement": sum([key_of(view.texts[0]) == key for view in self.views]) / len(self.views),
            "one_view": len(self.views) == 1,
            "unknown": self.unknown,
            "prior": max(self.recogniser.prior(text) / len(text), -3),
            "length": math.log(len(key)),
            "one_letter": len(key) == 1,
            "is_ascii": text.isascii(),
        }
