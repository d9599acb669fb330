"""What was seen, kept in one SQLite file: photos, signs, lines and events, and never a whole frame."""

from .entry import Entry, EventEntry, PhotoEntry, SignEntry
from .photo import Photo
from .query import read_entries, read_events, read_photos, read_signs
from .writer import Journal

__all__ = [
    "Entry",
    "EventEntry",
    "Journal",
    "Photo",
    "PhotoEntry",
    "SignEntry",
    "read_entries",
    "read_events",
    "read_photos",
    "read_signs",
]
