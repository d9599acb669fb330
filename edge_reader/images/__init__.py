"""Turns whatever the user has into pixels."""

from .files import MOST_BYTES, MOST_PIXELS, SUFFIXES, read_stream
from .loading import PictureSource, load_pages, load_picture
from .picture import Picture

__all__ = [
    "MOST_BYTES",
    "MOST_PIXELS",
    "SUFFIXES",
    "Picture",
    "PictureSource",
    "load_pages",
    "load_picture",
    "read_stream",
]
