"""Follows the lines seen by a camera, or in a video or stream."""

from .capture.mounting import CameraSetup
from .loop import Counters, Live, LiveFrame

__all__ = ["CameraSetup", "Counters", "Live", "LiveFrame"]
