"""Find the lines of text in a picture of a sign, and name each line's script."""

import os

# ONNX Runtime reads this once, on import, and otherwise sends usage data.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

from .detector import Detector
from .errors import EdgeReaderError, ModelError, PictureError, SettingsError
from .result import Arrow, Direction, Line, Result, Sign, Word
from .scripts import Script

__all__ = [
    "Arrow",
    "Detector",
    "Direction",
    "EdgeReaderError",
    "Line",
    "ModelError",
    "PictureError",
    "Result",
    "Script",
    "SettingsError",
    "Sign",
    "Word",
]
