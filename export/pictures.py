"""Picks and loads the pictures of a measurement."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from edge_reader.errors import PictureError, SettingsError
from edge_reader.images import Picture, load_picture

Item = TypeVar("Item")


def load_named(path: Path, *, full_size: bool = False) -> Picture:
    """A figure that left a broken picture out would mislead, so the run stops and says which it is."""
    try:
        return load_picture(path, full_size=full_size)
    except PictureError as error:
        raise PictureError(f"{path}: {error}") from None


def spread(items: Sequence[Item], limit: int | None) -> list[Item]:
    """At most `limit` items, at even steps: neighbours in a folder are often shots of one sign."""
    if limit is not None and limit < 1:
        raise SettingsError("--limit must be 1 or more")
    count = min(limit or len(items), len(items))
    return [items[k * len(items) // count] for k in range(count)]
