"""`text_score`: one logistic regression over a line's evidence, a second reader and a glossary."""

from __future__ import annotations

import math
from typing import NamedTuple

DEFAULT_WEIGHTS = {
    # Of the line, whichever text it is given.
    "not_text": -0.05,  # the log probability of no text or another script
    "other_script": -25.0,  # the square of the probability of another script
    "faint": 0.0,  # one less the finder's score
    "runs_on": -1.3,  # the probability of a character at an end of the strip, beyond the line
    "at_edge": -0.3,  # the line reaches the picture's edge
    # Of our own text.
    "constant": 0.9,
    "share": 2.7,  # its log share of the candidates' probability
    "rivals": -0.07,  # the log share of all other candidates
    "misfit": -0.6,  # the log of the nats that the network holds against it
    "agreement": 0.15,  # the share of the views that read it
    "one_view": -0.5,
    "unknown": -6.0,  # the probability of a character outside the alphabet
    "prior": 0.8,  # the character model's nats for each character
    "length": -0.1,  # the log of its length
    "one_letter": -1.8,
    "is_ascii": 0.3,
    # Of the second reader. Its certainty is in nats.
    "second_agrees": 0.5,  # its certainty, for a text that it read too
    "second_differs": -0.5,  # the same, for any other
    "second": -1.5,  # a text that it alone read
    "second_certainty": 1.0,
    "second_ours": -1.9,  # the score of our own text
    "second_misfit": 0.0,  # the nats by which our network prefers its own text
    # Of a glossary.
    "listed_differs": -1.0,  # its certainty, for our own text if it has another
    "listed": 0.0,  # its text
    "listed_share": 1.0,  # the log of the probability that it gives that text, numbers and all
    "listed_sure": 1.0,  # its certainty of that text
}
"""Training fits a recogniser's own weights near these, which stand in for any that a folder lacks."""
MOST_MISFIT = 20.0
"""Nats."""


class Text(NamedTuple):
    text: str
    score: float
    """The probability that its letters, its digits and the marks that change a number are all right."""


NOTHING = Text("", 0.0)


def certainty(said: Text) -> float:
    return -math.log(1.01 - said.score)
