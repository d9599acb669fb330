"""All that has been seen of one line, and the texts that could explain it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

import numpy as np

from ..images import stretch_of
from ..result import Line, Quad
from ..scripts import Script, script_of_character
from ..text import key_of, numbers_in
from ._columns import View
from ._pool import Pool, probability
from ._vote import form_costs
from .language import ANY_LANGUAGE
from .recogniser import Recogniser
from .score import NOTHING, Text, witness_features

FOREIGN, FOREIGN_IF_NAMED = 0.6, 0.4
"""From this probability of a script that we do not read, a line gets no text. The second holds where the
finder of a user's own model has named such a script."""
BACKWARDS = 2.5
"""Nats by which the character model must prefer a row of Han from right to left, for it to be read so."""
FEWEST_BACKWARDS = 3
"""Characters. Too many pairs are words both ways."""
LEAST_RIVAL = 0.01
"""A class that is less probable than this in its column casts no doubt on a number."""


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

    def chance_of_numbers(self, text: str) -> float:
        """The probability that the line has just the numbers of `text`, with their marks.

        Where a word is blurred its rivals fill the few candidates, so the columns are asked too.
        """
        numbers = _numbers(text)
        share = sum(share for other, share in self.pool.candidates if _numbers(other) == numbers)
        return min(share, _certainty_of_numbers(self._clearest_view(text), self.recogniser.alphabet))

    @property
    def is_foreign(self) -> bool:
        """Whether it is in a script that we do not read."""
        if (chance := self.pool.other_script) < FOREIGN_IF_NAMED:
            return False
        return chance >= FOREIGN or self.line.script not in {Script.OTHER, *self.recogniser.scripts}

    def features(self, listed: Text | None = None) -> dict[str, dict[str, float]]:
        """Our own text, the second reader's and the glossary's, each with the features of its score."""
        found = {self.best.text: dict(self.pool.features)} if self.best.text else {}
        for name, said in (("second", self.opinion), ("glossary", listed)):
            if said and said.text:
                misfit = self.log_likelihood(self.pool.candidates[0][0]) - self.log_likelihood(said.text)
                for_ours, for_theirs = witness_features(name, said, self.best, misfit)
                found.get(self.best.text, {}).update(for_ours)
                if for_theirs:
                    found.setdefault(said.text, self.pool.line_features | for_theirs)
        return found

    def scores(self, listed: Text | None = None) -> dict[str, float]:
        """The score of each text in `features`.

        A list knows words and not numbers, so it adds nothing beyond the chance that those are right, and
        nothing to a text whose numbers would lose without it.
        """
        weights = self.recogniser.calibration
        scores = {text: probability(each, weights) for text, each in self.features(listed).items()}
        if listed:
            unlisted = self.scores()
            numbers = _numbers(max(unlisted, key=unlisted.__getitem__, default=""))
            for text, score in scores.items():
                if score > (own := unlisted.get(text, 0)):
                    most = self.chance_of_numbers(text) if _numbers(text) == numbers else 0
                    scores[text] = max(own, min(score, most))
        return scores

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
        centres, chances = self._clearest_view(seen).align(seen)
        if not centres:
            centres, chances = [(k + 0.5) / len(text) for k in range(len(text))], [0.0] * len(text)
        bounds = [0, *[min(max((left + right) / 2, 0), 1) for left, right in pairwise(centres)], 1]
        return [
            (
                stretch_of(self.line, bounds[start], bounds[stop]),
                round(min(chances[start:stop], default=0), 3),
            )
            for start, stop in spans
        ]

    def _clearest_view(self, text: str) -> View:
        return max(self.views, key=lambda view: view.likelihood(text))


def _numbers(text: str) -> list[str]:
    return numbers_in(key_of(text))


def _certainty_of_numbers(view: View, alphabet: str) -> float:
    """The probability that no column changes the numbers that the likeliest classes spell."""
    blanks, kept, chances = view.table
    classes, odds = (
        np.column_stack([np.full(len(kept), -1), kept]),
        np.exp(np.column_stack([blanks, chances])),
    )
    tops = odds.argmax(1)
    path = classes[range(len(tops)), tops].tolist()

    def spelt(path: list[int]) -> list[str]:
        return _numbers("".join([alphabet[k] for k, _ in groupby(path) if k >= 0]))

    numbers, certainties = spelt(path), np.ones(len(path))
    for column, rank in np.argwhere(odds > LEAST_RIVAL).tolist():
        if (
            rank != tops[column]
            and spelt([*path[:column], classes[column, rank], *path[column + 1 :]]) != numbers
        ):
            certainties[column] -= odds[column, rank]
    return float(certainties.prod())
