"""How sure the numbers of a text are. A list knows words, and so cannot vouch for the number beside one."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from ..deadline import NEVER, Deadline
from ..reading import Evidence
from ..reading._columns import View
from ..text import key_of, numbers_in

LEAST_RIVAL = 0.005
"""A class that is less probable than this in its column casts no doubt on a number."""
PRIOR_WEIGHT = 0.5
"""The character model counts this much. It knows what a time or a price looks like, but at its full weight
it is too sure that a number has no rare mark."""
HOPELESS = 0.01
"""A listed text that is less probable is given up, which also bounds the work on a long, blurred line."""


def chance_of_numbers(evidence: Evidence, text: str, deadline: Deadline = NEVER) -> float:
    """The probability that a line with the words of `text` has just its numbers, and no more at either end.

    The text is weighed against its slips, over all views. The texts that the reader put forward would not do,
    since the rivals of a blurred word crowd out those of a number.
    """
    recogniser, key = evidence.recogniser, key_of(text)
    numbers = numbers_in(key)

    def nats(said: str) -> float:
        return evidence.log_likelihood(said) + PRIOR_WEIGHT * recogniser.language.prior(said)

    def matters(slip: str) -> bool:
        return key_of(slip) != key if text in slip else numbers_in(key_of(slip)) != numbers

    own, weighed, totals = nats(text), {text}, [1.0] * len(text)
    slips = (slip for view in evidence.views for slip in _slips(text, view, recogniser.alphabet))
    for slip, index in deadline.in_time(slips):
        if slip not in weighed and matters(slip):
            totals[index] += math.exp(nats(slip) - own)
            if math.prod(totals) > 1 / HOPELESS:
                break
        weighed.add(slip)
    return 1 / math.prod(totals)


def _slips(text: str, view: View, alphabet: str) -> Iterator[tuple[str, int]]:
    """The texts that a view allows with one character dropped, added or changed, each with its index.

    Among the letters of the words, no other letter is tried.
    """
    (places, own_chances), (_, classes, chances) = view.align(text), view.table
    if not places:
        return
    for k, (own, chance) in enumerate(zip(text, own_chances, strict=True)):
        if not own.isalpha() and (chance < 1 - LEAST_RIVAL or text[k + 1 : k + 2] == own):
            yield text[:k] + text[k + 1 :], k
    is_rival = (chances > math.log(LEAST_RIVAL)) & (classes >= 0)
    for column, rank in np.argwhere(is_rival).tolist():
        rival, place = alphabet[classes[column, rank]], view.place_of(column)
        gap = bisect_left(places, place)
        k = min({max(gap - 1, 0), min(gap, len(text) - 1)}, key=lambda k: abs(places[k] - place))
        if not (rival + text[k]).isalpha():
            yield text[:k] + rival + text[k + 1 :], k
        if not places[0] <= place <= places[-1]:
            yield from ((space.join((text, rival) if gap else (rival, text)), k) for space in ("", " "))
        elif not rival.isalpha() and place != places[k]:
            yield text[:gap] + rival + text[gap:], k
