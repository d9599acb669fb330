"""All that has been seen of one line, and the texts that could explain it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ..images import stretch_of
from ..result import Line, Quad
from ..scripts import Script, script_of_character
from ..text import are_same
from ._columns import View
from ._pool import Pool, probability
from ._vote import form_costs
from .language import ANY_LANGUAGE
from .recogniser import Recogniser
from .score import MOST_MISFIT, NOTHING, Text, certainty

FOREIGN, FOREIGN_IF_NAMED = 0.6, 0.4
"""From this probability of a script that we do not read, a line gets no text. The second holds where the
finder of a user's own model has named such a script."""
BACKWARDS = 2.5
"""Nats by which the character model must prefer a row of Han from right to left, for it to be read so."""
FEWEST_BACKWARDS = 3
"""Characters. Too many pairs are words both ways."""


@dataclass(slots=True, eq=False)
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
    pool: Pool = field(init=False)
    best: Text = field(init=False)
    """Our own recogniser's reading, however doubtful, from left to right."""

    def __post_init__(self) -> None:
        self.pool = pool = Pool(self.views, self.languages, self.line.score, self.is_at_edge)
        self.best = (
            Text(pool.text, probability(pool.features, self.recogniser.calibration)) if pool.text else NOTHING
        )

    def __add__(self, later: Evidence) -> Evidence:
        return replace(later, views=self.views + later.views, opinion=later.opinion or self.opinion)

    def log_likelihood(self, text: str) -> float:
        """How well any text explains the pixels: the mean over the views, with no character model."""
        return self.pool.log_likelihood(text)

    @property
    def is_foreign(self) -> bool:
        """Whether it is in a script that we do not read."""
        if (chance := self.pool.other_script) < FOREIGN_IF_NAMED:
            return False
        return chance >= FOREIGN or self.line.script not in {Script.OTHER, *self.recogniser.scripts}

    def features(self, listed: Text | None = None) -> dict[str, dict[str, float]]:
        """Our own text, the glossary's and the second reader's, each with the features of its score."""
        own, opinion = self.best, self.opinion
        found = {own.text: dict(self.pool.features)} if own.text else {}
        if listed:
            agrees = are_same(listed.text, own.text)
            if own.text and not agrees:
                found[own.text]["listed_differs"] = certainty(listed)
            # A glossary has weighed the same pixels, so for its text, its features stand in for ours.
            found[own.text if agrees else listed.text] = self.pool.line_features | {
                "listed": 1,
                "listed_share": math.log(0.01 + listed.score),
                "listed_sure": certainty(listed),
            }
        if opinion and opinion.text:
            for text, features in found.items():
                name = "second_agrees" if are_same(text, opinion.text) else "second_differs"
                features[name] = certainty(opinion)
            if not any(are_same(text, opinion.text) for text in found):
                misfit = self.log_likelihood(self.pool.candidates[0][0]) - self.log_likelihood(opinion.text)
                found[opinion.text] = self.pool.line_features | {
                    "second": 1,
                    "second_certainty": certainty(opinion),
                    "second_ours": own.score,
                    "second_misfit": min(misfit, MOST_MISFIT),
                }
        return found

    def scores(self, listed: Text | None = None) -> list[Text]:
        weights = self.recogniser.calibration
        return [Text(text, probability(each, weights)) for text, each in self.features(listed).items()]

    def in_reading_order(self, text: str) -> str:
        """A row of Han that makes sense only from right to left, as on old signs and vehicles, reversed."""
        if (
            self.line.vertical
            or len(text) < FEWEST_BACKWARDS
            or {*map(script_of_character, text)} != {Script.HAN}
        ):
            return text
        # Simplified characters came in together with writing from left to right.
        (simplified, *others), prior = form_costs(text), self.recogniser.language.prior
        return (
            text[::-1] if simplified >= min(others) and prior(text[::-1]) > prior(text) + BACKWARDS else text
        )

    def parts(self, text: str, spans: Iterable[tuple[int, int]]) -> list[tuple[Quad, float]]:
        """Where each `text[start:stop]` lies in the picture, and the probability of its least sure character.

        `text` is the line's, in reading order. Both come from the view that shows it best.
        """
        seen = text[::-1] if text[::-1] == self.best.text != text else text
        if seen != text:
            spans = [(len(text) - stop, len(text) - start) for start, stop in spans]
        centres, chances = max(self.views, key=lambda view: view.likelihood(seen)).align(seen)
        if not centres:
            centres, chances = [(k + 0.5) / len(text) for k in range(len(text))], [0.0] * len(text)
        bounds = [0, *[min(max((left + right) / 2, 0), 1) for left, right in pairwise(centres)], 1]
        return [
            (stretch_of(self.line, bounds[a], bounds[b]), round(min(chances[a:b], default=0), 3))
            for a, b in spans
        ]
