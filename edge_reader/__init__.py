"""Find the lines of text in a picture of a sign, and name each line's script."""

import os
import sys
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

# ONNX Runtime reads this once, on import, and otherwise sends usage data.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
if "onnxruntime" in sys.modules:  # It is too late for that. Its own call stops all but its first report.
    sys.modules["onnxruntime"].disable_telemetry_events()

if TYPE_CHECKING:
    from .detector import Detector
    from .errors import EdgeReaderError, ModelError, PictureError, SettingsError
    from .result import Arrow, Direction, Line, Result, Sign, Word
    from .scripts import Script
else:

    def __getattr__(name: str) -> object:
        """Import a name at its first use, so that a command can set NumPy up before it is loaded."""
        if name in __all__:
            homes = (import_module(f".{home}", __name__) for home in ("errors", "result", "detector"))
            return next(getattr(home, name) for home in homes if hasattr(home, name))
        if name.isidentifier() and find_spec(f".{name}", __name__):
            return import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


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
