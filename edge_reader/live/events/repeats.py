"""Says when a row or a message has been told before, though the reader may not spell it the same twice."""

from __future__ import annotations

from collections import OrderedDict

from ...result import DOUBTFUL, Line
from ...text import contains, distance, key_of, numbers_in

MISREAD = 0.15  # the share of a text's characters in which two readings of it may differ
MOST_MESSAGES = 32
FORGOTTEN_S = 300.0  # a message that has not been seen for this long is told again


def is_misreading(key: str, other: str) -> bool:
    """Say whether two keys have the same numbers, and few other differences."""
    return numbers_in(key) == numbers_in(other) and distance(key, other) <= MISREAD * max(
        len(key), len(other)
    )


class Repeats:
    """The messages that have lately scrolled by."""

    def __init__(self) -> None:
        self._seen: OrderedDict[str, tuple[float, float]] = OrderedDict()
        """The last time and the score of each, by key, from the oldest."""

    def is_new(self, line: Line, clock: float, is_piece: bool) -> bool:
        """Note a message. One that `is_piece` of an endless one is sought across the earlier pieces."""
        key, score = key_of(line.text), line.text_score or 0
        recent = {each: was for each, (when, was) in self._seen.items() if clock - when < FORGOTTEN_S}
        alike = [
            each
            for each, was in recent.items()
            if each == key or (min(score, was) < DOUBTFUL and is_misreading(key, each))
        ]
        is_within = is_piece and contains("".join(recent), key, int(MISREAD * len(key) / 3))
        kept = alike[0] if alike else key
        self._seen[kept] = clock, recent.get(kept, score)
        self._seen.move_to_end(kept)
        if len(self._seen) > MOST_MESSAGES:
            self._seen.popitem(last=False)
        return not (alike or is_within)
