"""Turns a found line into text, with the reader for its script."""

from .reading import Reading

__all__ = ["Reading"]
