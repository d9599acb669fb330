"""What EXIF says about a picture. Damaged EXIF counts as none, since the pixels are still good."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

# For each EXIF orientation: whether to swap the axes, and then how to flip (as `cv2.flip` counts).
TURNS = {
    2: (False, 1),
    3: (False, -1),
    4: (False, 0),
    5: (True, None),
    6: (True, 1),
    7: (True, -1),
    8: (True, 0),
}


def turn_of(image: Image.Image) -> tuple[bool, int | None]:
    """Ask after loading: the TIFF and HEIC decoders turn the pixels themselves."""
    with suppress(Exception):
        return TURNS[image.getexif()[Base.Orientation]]
    return False, None


def turn(pixels: np.ndarray, swap: bool, flip: int | None) -> np.ndarray:
    """May write over `pixels`."""
    if swap:
        pixels = cv2.transpose(pixels)
    return pixels if flip is None else cv2.flip(pixels, flip, dst=pixels)


def position_of(image: Image.Image) -> tuple[float, float] | None:
    with suppress(Exception):
        tags = image.getexif().get_ifd(IFD.GPSInfo)
        latitude = degrees(tags, GPS.GPSLatitude, GPS.GPSLatitudeRef, negative="S")
        longitude = degrees(tags, GPS.GPSLongitude, GPS.GPSLongitudeRef, negative="W")
        # A camera with no fix writes zeros, or 0/0, which is NaN and fails both comparisons.
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
            return latitude, longitude
    return None


def degrees(tags: Mapping[int, Any], value: GPS, side: GPS, negative: str) -> float:
    whole, minutes, seconds = map(float, tags[value])
    size = round(whole + minutes / 60 + seconds / 3600, 7)
    return -size if tags[side].upper().startswith(negative) else size


def time_of(image: Image.Image) -> float | None:
    """A time that names no zone is taken to be in this device's."""
    with suppress(Exception):
        tags = image.getexif().get_ifd(IFD.Exif)
        clock = tags[Base.DateTimeOriginal].strip("\0 ").replace(":", "-", 2)
        return datetime.fromisoformat(clock + tags.get(Base.OffsetTimeOriginal, "").strip("\0 :")).timestamp()
    return None
