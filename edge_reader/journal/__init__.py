"""What was seen, kept in one SQLite file: a row for each sighting, and never a whole frame."""

from .entry import Entry
from .query import read_entries
from .writer import Journal

__all__ = ["Entry", "Journal", "read_entries"]
