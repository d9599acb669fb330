"""From a found line to its text. `reader.py` has the steps in order."""

from .evidence import Evidence
from .reader import Reader
from .score import Text

__all__ = ["Evidence", "Reader", "Text"]
