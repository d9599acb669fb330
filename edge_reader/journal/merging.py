"""Shows a sign with a surveyor's changes, whichever of its sightings they were made in."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..text import are_same, key_of, similarity
from .entry import Entry

SAME_LINE_SIMILARITY = 0.5  # of two readings of one line of a sign


def with_edits(shown: Sequence[Entry], edited: Iterable[Entry]) -> list[Entry]:
    """Return the lines of one view with the edited lines of others.

    A corrected line takes the place of its twin. Any other line comes last, unless the sign says it already.
    """
    entries = list(shown)
    for entry in edited:
        likeness, *_, twin = max(
            (_likeness(entry, each), each.row == entry.row, bool(each.original), -index)
            for index, each in enumerate(entries)
        )
        is_said = key_of(entry.line.text) in "".join(key_of(each.line.text) for each in entries)
        if likeness == 1 or (likeness >= SAME_LINE_SIMILARITY and not is_said):
            entries[-twin] = replace(entry, row=entries[-twin].row)
        elif not is_said:
            entries.append(replace(entry, row=None))
    return entries


def _likeness(edited: Entry, shown: Entry) -> float:
    """Only a corrected reading has a twin: a line as it was read, or one corrected alike in another photo."""
    if not (edited.original and edited.original.text):
        return 0
    if shown.original:
        return shown.photo_id != edited.photo_id and are_same(shown.line.text, edited.line.text)
    return max(
        similarity(key_of(line.text), key_of(shown.line.text)) for line in (edited.original, edited.line)
    )
