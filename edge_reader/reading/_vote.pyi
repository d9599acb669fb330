from collections.abc import Sequence

from ..images import Frame
from ._columns import View

def choose_turns(
    frames: list[Frame],
    are_vertical: list[bool],
    views: list[View],
    signs: Sequence[Sequence[int]],
    known: list[Frame],
    by_picture: bool,
) -> list[tuple[int, int | None]]:
    """The likeliest turn of each line's characters in its strip, and the next if that is worth a view.

    Digits and many letters look much the same upside down, so the lines of a sign vote on the way up.
    The nearest of the `known` frames, which start at their text's top-left, votes as if on the same sign.
    With `by_picture`, the lines of other signs have a smaller say.
    """

def form_costs(text: str) -> tuple[float, ...]:
    """The nats against a text in each of LANGUAGES, for the forms of its characters."""

def language_costs(texts: list[str]) -> list[tuple[float, ...]]:
    """For each text of one sign, the nats against each of LANGUAGES, going by the others."""
