"""The kinds of words and phrases, which say where each may stand."""

from __future__ import annotations

import re
from enum import StrEnum


class Kind(StrEnum):
    THING = "thing"
    """A noun. An act is one too, as parking is."""
    WHO = "who"
    """People or vehicles."""
    PLACE = "place"
    """What a sign may point to."""
    NAME = "name"
    WHEN = "when"
    NUMBER = "number"
    VERB = "verb"
    """A verb or an adjective."""
    PHRASE = "phrase"
    """A whole statement, such as "no smoking"."""
    STATE = "state"
    """A statement about the thing beside it, such as "out of order"."""
    WARNING = "warning"
    """A heading that keeps its sense whatever follows, such as "danger"."""
    WORD = "word"
    """Any other word that stands alone."""
    SUFFIX = "suffix"
    """It has its sense only at the end of a known word."""
    GENERIC = "generic"
    """A suffix that may also end a name that no list has, as road and station do."""
    COUNTER = "counter"
    """It has its sense only after a number."""
    PARTICLE = "particle"
    STEM = "stem"
    """A verb as it stands before an ending."""
    ENDING = "ending"
    UNKNOWN = "unknown"
    """East Asian letters that no list has. They are taken for a name."""
    FOREIGN = "foreign"
    """A word in another alphabet."""


THINGS = frozenset({Kind.THING, Kind.WHO, Kind.PLACE, Kind.NAME})
SLOTS = {
    "{n}": {Kind.NUMBER},
    "{name}": {Kind.PLACE, Kind.NAME},
    "{thing}": THINGS,
    "{who}": {Kind.WHO},
    "{when}": {Kind.WHEN},
    "{verb}": {Kind.VERB},
    "{state}": {Kind.STATE},
}
"""The kinds that may fill each slot of a pattern. 機車行 sells motorcycles, and is not "Bound for" them."""

NEGATIVE = re.compile(
    r"\b(?:no(?!\.)|not|non|never|none|cannot|\w+n['’]t|without|except|unless|only|closed|closure|prohibited"
    r"|prohibition|forbidden|ban|banned|keep (?:away|out|off)|unavailable|suspended|stopped|stoppage|out of"
    r"|sold out|cancel+ed|cancellation|lifted|ended|discontinued|abolished|moved|relocated|removed|broken"
    r"|blocked|blockage|unfit|planned|coming soon|under construction)\b",
    re.IGNORECASE,
)
"""English that reverses or limits the sense of the words round it. Each word is tested by its gloss."""
