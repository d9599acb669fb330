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
    "{who}": {Kind.WHO},
    "{thing}": THINGS,
    "{when}": {Kind.WHEN},
    "{verb}": {Kind.VERB},
    "{state}": {Kind.STATE},
}
"""The kinds that may fill each slot of a pattern. Of two patterns that fit, the earlier slot's wins."""

NEGATIVE = re.compile(
    r"\b(?:no(?!\.)|not|non|never|none|cannot|\w+n['’]t|without|except|unless|only|closed|closure|prohibited"
    r"|prohibition|forbidden|ban|banned|keep (?:away|out|off)|unavailable|suspended|stopped|stoppage|out of"
    r"|sold out|cancel+ed|cancellation|lifted|ended|discontinued|abolished|moved|relocated|removed|broken"
    r"|blocked|blockage|unfit|planned|coming soon|under construction|exception|restricted|illegal|penalty"
    r"|enforcement|towing)\b",
    re.IGNORECASE,
)
"""English that reverses or limits the sense of the words round it. Each word is tested by its gloss."""
NEGATIVE_LETTERS = re.compile(
    "아[니닙냐]|않|없|못[하합함해]|안 ?[하합함해돼되됩된받]|말고|금지|불가"
    "|ません|ないで|ではなく|かねます|だめ|ダメ|ことわり|遠慮|控え|[うくぐすつぬぶむる]な!*$|^[别別]$"
)
"""The same in the sign's own letters, for a form of a negation that no list has."""
CROSS = re.compile("(?<![A-Za-z0-9])(?:[X×✕✖]|NG)$")
"""After a word, or on a line of its own, this says no."""
