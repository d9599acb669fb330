"""Shows a sign with a surveyor's changes, whichever of its sightings they were made in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, product

from ..result import Line
from ..text import key_of, similarity
from .entry import Entry
from .wording import SLIP_FREE_SCORE, Words, may_be_slip

SAME_LINE_SIMILARITY = 0.5  # of two readings of one line of a sign


def with_edits(shown: Sequence[Entry], view: Sequence[Entry], is_pinned: bool) -> list[Entry]:
    """Return the lines that a sign shows, with what a person changed in another view of it.

    A corrected line takes the place of its twin. One with no twin comes last, as does any such line of a
    pinned view, since it may have been moved there.
    """
    places = {entry.id: [entry] for entry in shown}
    pairs = list(_with_twins(view, shown))
    further = {entry.id: entry for entry, twin in pairs if not (twin and _is_one_line(entry, twin))}
    for entry, twin in pairs:
        if not twin or entry.id in further:
            continue
        if twin.is_reworded or not entry.is_reworded:
            places[twin.id] = [_with_names_of(twin, entry)]
            continue
        # This view may have the twin in pieces, of which only one was corrected.
        rest = _key(twin).replace(key_of(entry.as_read.text), " ")
        pieces = [each for each in view if each is entry or (each.id in further and _is_part(each, rest))]
        places[twin.id] = [replace(_with_names_of(each, twin), row=twin.row) for each in pieces]
        for each in pieces:
            further.pop(each.id, None)
    last = (each for each in further.values() if each.line.text and (each.original or is_pinned))
    return [*chain(*places.values()), *(replace(entry, row=None) for entry in last)]


def is_disputed(view: Sequence[Entry], other: Sequence[Entry]) -> bool:
    """Say whether a correction in one view cannot hold for the other, so that they show two signs."""
    pairs = _with_twins(view, other)
    return any(entry.is_reworded and twin and not _is_one_line(entry, twin) for entry, twin in pairs)


def _with_twins(view: Sequence[Entry], other: Sequence[Entry]) -> Iterator[tuple[Entry, Entry | None]]:
    """Give each line of `view` with the line of `other` that is most like it, and each of those only once.

    Lines that `other` has too, but cut in other places, are left out.
    """
    ranked = sorted(
        (
            -likeness,
            -_similarity(one.as_read, two.as_read),
            one.row != two.row,
            abs(ours - theirs),
            ours,
            theirs,
        )
        for (ours, one), (theirs, two) in product(enumerate(view), enumerate(other))
        if (likeness := _likeness(one, two)) >= SAME_LINE_SIMILARITY
    )
    twins: dict[int, Entry] = {}
    free = dict(enumerate(other))
    for *_, ours, theirs in ranked:
        if ours not in twins and theirs in free:
            twins[ours] = free.pop(theirs)
    keys = list(map(_key, view))
    whole = "".join(keys)
    recut = "".join(key for key in map(_key, other) if key in whole and key not in keys)
    return ((entry, twins.get(index)) for index, entry in enumerate(view) if not _is_part(entry, recut))


def _likeness(one: Entry, other: Entry) -> float:
    """A line that was added, or not read, is like only the very same text."""
    if not (one.as_read.text and other.as_read.text):
        return _key(one) == _key(other) != ""
    return max(_similarity(*lines) for lines in product((one.line, one.as_read), (other.line, other.as_read)))


def _is_one_line(entry: Entry, twin: Entry) -> bool:
    """A correction outweighs any reading but one that is sure and differs from what was corrected."""
    if _key(entry) == _key(twin):
        return True
    if entry.is_reworded == twin.is_reworded:
        return not entry.is_reworded and may_be_slip(_words(entry), _words(twin))
    corrected, plain = (entry, twin) if entry.is_reworded else (twin, entry)
    misread = key_of(corrected.as_read.text)
    return _words(plain).score < SLIP_FREE_SCORE or misread in _key(plain) or _key(plain) in misread


def _with_names_of(entry: Entry, twin: Entry) -> Entry:
    """Return the entry with the script and language that a person gave its twin, if that is all they did."""
    if twin.is_reworded:
        return entry
    named = {
        name: value
        for name in ("script", "language")
        if (value := getattr(twin.line, name)) != getattr(twin.as_read, name)
    }
    return replace(entry, line=replace(entry.line, **named), original=entry.as_read) if named else entry


def _similarity(one: Line, other: Line) -> float:
    return similarity(key_of(one.text), key_of(other.text))


def _is_part(entry: Entry, key: str) -> bool:
    return bool(_key(entry)) and _key(entry) in key


def _key(entry: Entry) -> str:
    return key_of(entry.line.text)


def _words(entry: Entry) -> Words:
    return Words.of(entry.line.text, entry.line.text_score)
