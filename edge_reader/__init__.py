"""Find the lines of text in a picture of a sign, and name each line's script."""

import os
import sys

# ONNX Runtime reads this once, on import, and otherwise sends usage data.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
if "onnxruntime" in sys.modules:  # It is too late for that. Its own call stops all but its first report.
    sys.modules["onnxruntime"].disable_telemetry_events()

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
