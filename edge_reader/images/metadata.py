"""What EXIF says about a picture. Damaged EXIF counts as none, since the pixels are still good."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import Any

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
BELIEVABLE_YEARS = range(1826, 2200)
ZONE_STEP = timedelta(minutes=15)
FURTHEST_ZONE = timedelta(hours=14)
FIX_AGE = timedelta(minutes=2)
"""How long before a photo its GPS fix may have been made."""


def turn_of(image: Image.Image) -> tuple[bool, int | None]:
    """Ask after loading: the TIFF and HEIC decoders turn the pixels themselves."""
    with suppress(Exception):
        return TURNS[image.getexif()[Base.Orientation]]
    return False, None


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


def time_of(image: Image.Image) -> tuple[float, int] | tuple[None, None]:
    """When a photo was taken, as Unix time, and the seconds by which its clock was ahead of UTC.

    Where the file names no zone, its GPS time may give it away. Failing that, it is this device's zone.
    """
    with suppress(Exception):
        tags = image.getexif().get_ifd(IFD.Exif)
        clock = tags[Base.DateTimeOriginal].strip("\0 ").replace(":", "-", 2)
        taken = datetime.fromisoformat(clock + tags.get(Base.OffsetTimeOriginal, "").strip("\0 :"))
        if taken.year in BELIEVABLE_YEARS:
            if taken.tzinfo is None:
                zone = zone_by_gps(image, taken)
                taken = taken.replace(tzinfo=zone) if zone else taken.astimezone()
            return taken.timestamp(), round((taken.utcoffset() or timedelta()).total_seconds())
    return None, None


def zone_by_gps(image: Image.Image, clock: datetime) -> timezone | None:
    with suppress(Exception):
        tags = image.getexif().get_ifd(IFD.GPSInfo)
        hours, minutes, seconds = map(float, tags[GPS.GPSTimeStamp])
        day = datetime.strptime(tags[GPS.GPSDateStamp].strip("\0 "), "%Y:%m:%d")
        ahead = clock - day - timedelta(hours=hours, minutes=minutes, seconds=seconds)
        offset = round(ahead / ZONE_STEP) * ZONE_STEP
        if abs(ahead - offset) <= FIX_AGE and abs(offset) <= FURTHEST_ZONE:
            return timezone(offset)
    return None
