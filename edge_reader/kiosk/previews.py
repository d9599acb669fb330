"""A result's JSON object, with small JPEGs of the picture and of its lines for a page to show."""

from __future__ import annotations

import base64
from typing import Any, NamedTuple

import cv2
import numpy as np

from ..formats.records import to_record
from ..images import Picture
from ..images.crops import straighten
from ..images.sizes import shrink, working_size
from ..result import Result

PICTURE_AREA = 1280 * 960
CROP_HEIGHT = 72
JPEG_QUALITY = 82


class Extras(NamedTuple):
    picture: bool = False
    crops: bool = False


def illustrated_record(result: Result, picture: Picture, source: str, extras: Extras) -> dict[str, Any]:
    record = to_record(result, source)
    if extras.picture:
        height, width = picture.pixels.shape[:2]
        record["picture"] = _jpeg(shrink(picture.pixels, working_size(width, height, PICTURE_AREA)))
    if extras.crops:
        for entry, line in zip(record["lines"], result.lines, strict=True):
            entry["crop"] = _jpeg(straighten(picture, line, CROP_HEIGHT))
    return record


def _jpeg(pixels: np.ndarray) -> str:
    _, encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
    return base64.b64encode(encoded).decode()
