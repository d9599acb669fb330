"""Chooses how to decode a file, so that no more of it is decoded, converted and turned than is needed."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from .files import UnusualFileError
from .jpeg import IndexedJpeg
from .metadata import turn_of
from .original import Original
from .pixels import to_pixels

if TYPE_CHECKING:
    from .heic import TiledHeic

JPEGS = ("JPEG", "MPO")
MOST_SCALE = 8  # by which a decoder can divide each side
LARGE_HEIC = 4_000_000  # pixels, from which FFmpeg saves more time than it takes to import


def decode(image: Any, factor: int, finest: int) -> tuple[np.ndarray, Original | None]:
    """Upright pixels with each side divided by up to `factor`, and an original divided by `finest`.

    A file that can only be decoded whole has no original. Its pixels are divided by `finest`.
    """
    (width, height), scale = image.size, 1 << factor.bit_length() - 1
    with suppress(UnusualFileError):
        decoder = _decoder_of_parts(image, scale)
        size = turn_of(image).size(-(-width // finest), -(-height // finest))
        original = Original(partial(decoder.part, finest), size, decoder.turn) if finest < factor else None
        return decoder.whole(scale), original
    # libjpeg can decode at a half, a quarter or an eighth. libheif would answer with the thumbnail.
    if (
        image.format in JPEGS
        and finest > 1
        and (draft := image.draft(None, (width // finest, height // finest)))
    ):
        finest //= round(width / draft[1][2])
    return decode_whole(image, max(finest, 1)), None


def decode_whole(image: Image.Image, factor: int) -> np.ndarray:
    image.load()
    return to_pixels(image, factor, turn_of(image))


def _decoder_of_parts(image: Any, scale: int) -> IndexedJpeg | TiledHeic:
    if image.format in JPEGS and 1 < scale <= MOST_SCALE:
        return IndexedJpeg(image, turn_of(image))
    if image.format == "HEIF" and image.width * image.height >= LARGE_HEIC and scale <= MOST_SCALE:
        from .heic import TiledHeic

        return TiledHeic(image)
    raise UnusualFileError
