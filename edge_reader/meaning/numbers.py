"""How sure the numbers of a text are. A list knows words, and so cannot vouch for the number beside one."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..reading import Evidence
from ..reading._columns import View
from ..text import key_of, numbers_in

LEAST_RIVAL = math.log(0.005)
"""A class that is less probable than this in its column casts no doubt on a number."""
PRIOR_WEIGHT = 0.5
"""Of the character model, which knows what a time or a price looks like. At its full weight it is too sure
that a number has no rare mark."""


def chance_of_numbers(evidence: Evidence, text: str) -> float:
    """The probability that a line has just the numbers of `text`, with their marks, if it has its words.

    The text is weighed against its slips, over all views. The texts that the reader put forward would not do,
    since the rivals of a blurred word crowd out those of a number.
    """
    recogniser, numbers = evidence.recogniser, numbers_in(key_of(text))

    def nats(said: str) -> float:
        return evidence.log_likelihood(said) + PRIOR_WEIGHT * recogniser.language.prior(said)

    slips = dict(slip for view in evidence.views for slip in _slips(text, view, recogniser.alphabet))
    own, odds = nats(text), defaultdict[int, float](float)
    for slip, index in slips.items():
        if numbers_in(key_of(slip)) != numbers:
            odds[index] += math.exp(nats(slip) - own)
    return math.prod(1 / (1 + against) for against in odds.values())


def _slips(text: str, view: View, alphabet: str) -> Iterator[tuple[str, int]]:
    """The texts that a view allows with one digit or mark dropped, added or changed, each with its index."""
    yield from ((text[:k] + text[k + 1 :], k) for k, own in enumerate(text) if not own.isalpha())
    places, (_, classes, chances) = view.align(text)[0], view.table
    for column, rank in np.argwhere((chances > LEAST_RIVAL) & (classes >= 0)).tolist() if places else ():
        rival, place = alphabet[classes[column, rank]], view.place_of(column)
        k = min(range(len(text)), key=lambda k: abs(places[k] - place))
        if not (rival + text[k]).isalpha():
            yield text[:k] + rival + text[k + 1 :], k
        if not rival.isalpha() and place != places[k]:
            gap = k + (place > places[k])
            yield text[:gap] + rival + text[gap:], k
