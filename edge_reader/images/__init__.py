"""Turns whatever the user has into pixels, and a line of them into its crop."""

from ._frames import Frame, stretch_of
from .files import MOST_BYTES, MOST_PIXELS, SUFFIXES, read_stream
from .loading import PictureSource, load_pages, load_picture
from .picture import Picture

__all__ = [
    "MOST_BYTES",
    "MOST_PIXELS",
    "SUFFIXES",
    "Frame",
    "Picture",
    "PictureSource",
    "load_pages",
    "load_picture",
    "read_stream",
    "stretch_of",
]
