"""What was seen, kept in one SQLite file: photos, signs and lines, and never a whole frame."""

from .entry import Entry, PhotoEntry, SignEntry
from .photo import Photo
from .query import read_entries, read_photos, read_signs
from .writer import Journal

__all__ = [
    "Entry",
    "Journal",
    "Photo",
    "PhotoEntry",
    "SignEntry",
    "read_entries",
    "read_photos",
    "read_signs",
]
