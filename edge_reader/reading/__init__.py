"""From a found line to its text. `reader.py` has the steps in order."""

from .evidence import DOUBTFUL, Evidence
from .reader import Reader

__all__ = ["DOUBTFUL", "Evidence", "Reader"]
