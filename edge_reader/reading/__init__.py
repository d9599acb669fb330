"""From a found line to its text. `reader.py` has the steps in order."""

from .evidence import Evidence
from .reader import Reader

__all__ = ["Evidence", "Reader"]
