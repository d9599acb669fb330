"""From a found line to its text. `reader.py` has the steps in order."""

from ._frames import Frame
from .evidence import Evidence
from .reader import Reader
from .score import Text

__all__ = ["Evidence", "Frame", "Reader", "Text"]
