"""Chooses how to decode a file, so that no more of it is decoded, converted and turned than is needed."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from .files import UnusualFileError, open_image
from .jpeg import IndexedJpeg
from .metadata import turn_of
from .original import Original
from .pixels import to_pixels
from .turning import Box, Turn

if TYPE_CHECKING:
    from .heic import TiledHeic

JPEGS = ("JPEG", "MPO")
MOST_SCALE = 8  # by which a decoder can divide each side
LARGE_HEIC = 4_000_000  # pixels, from which FFmpeg saves more time than it takes to import


def decode(image: Any, factor: int, finest: int) -> tuple[np.ndarray, Original | None]:
    """Upright pixels with each side divided by up to `factor`, and an original divided by `finest`.

    Where that would save nothing there is no original, and the pixels themselves are divided by `finest`.
    """
    width, height = image.size
    scale = 1 << factor.bit_length() - 1

    def original(part: Callable[[Box], np.ndarray], turn: Turn) -> Original:
        return Original(part, turn_of(image).size(-(-width // finest), -(-height // finest)), turn)

    with suppress(UnusualFileError):
        decoder = _decoder_of_parts(image, scale)
        return decoder.whole(scale), original(
            partial(decoder.part, finest), decoder.turn
        ) if finest < factor else None
    if image.format not in JPEGS:
        return decode_whole(image, finest), None
    image.fp.seek(0)
    turn = turn_of(image)
    again = original(_decoded_again(image.fp.read(), finest, turn), turn) if finest < factor else None
    if factor > 1 and (draft := image.draft(None, (width // factor, height // factor))):
        factor //= round(width / draft[1][2])
    return decode_whole(image, max(factor, 1)), again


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


def _decoded_again(jpeg: bytes, factor: int, turn: Turn) -> Callable[[Box], np.ndarray]:
    """The parts of a JPEG that Pillow decodes whole, with each side divided by `factor`, when first asked."""

    @cache
    def decoded() -> Image.Image:
        with open_image(jpeg) as image:
            image.draft(None, (image.width // factor, image.height // factor))
            image.load()
            return image

    return lambda box: to_pixels(decoded().crop(box), 1, turn)
