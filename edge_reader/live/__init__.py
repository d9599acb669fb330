"""Follows the lines seen by a camera, or in a video or stream."""

from .loop import Counters, Live, LiveFrame

__all__ = ["Counters", "Live", "LiveFrame"]
