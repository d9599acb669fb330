"""A folder of labelled pictures, which grows one photo at a time."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from pathlib import Path

from edge_reader.formats.atomic import write_picture
from edge_reader.images import Frame, load_picture
from edge_reader.images.sizes import shrink, working_size

from ..labels import IGNORED, write_icdar
from .labeller import Labeller

KEPT_AREA = 2000 * 1500
"""Pixels of a saved picture, at most."""
THINNEST = 9
"""Pixels. A line that is thinner in the saved picture cannot be read there."""
LONGEST_STEM = 40
"""Characters of a photo's name that are kept."""


def add_photo(photo: Path, folder: Path, labeller: Labeller) -> bool:
    """Save a photo, upright and reduced, beside its label file. False if it has labels there already."""
    name = _name_of(photo)
    if any((folder / f"{name}{suffix}").exists() for suffix in (".txt", ".json")):
        return False
    pixels, labels = labeller.label(load_picture(photo, full_size=True).pixels)
    height, width = pixels.shape[:2]
    size = working_size(width, height, KEPT_AREA)
    labels = [replace(label, quad=(label.quad * size / (width, height)).round()) for label in labels]
    labels = [
        label if Frame.of(label.quad).thickness >= THINNEST else replace(label, text=IGNORED, ignored=True)
        for label in labels
    ]
    write_picture(folder / f"{name}.jpg", shrink(pixels, size))
    write_icdar(folder / f"{name}.txt", labels)  # Last, because it marks the photo as done.
    return True


def _name_of(photo: Path) -> str:
    """Cameras use their names again, so a digest of the content tells photos apart."""
    with photo.open("rb") as file:
        return f"{photo.stem[:LONGEST_STEM]}-{hashlib.file_digest(file, 'sha256').hexdigest()[:8]}"
