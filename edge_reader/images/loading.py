"""From a path, a file, bytes, a PIL image or an array to a Picture, decoded no larger than the job needs."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import IO, TypedDict

import cv2
import numpy as np
from PIL import Image

from ..errors import PictureError
from ..workers import ALONE, Workers
from . import metadata
from .files import FileSource, check_pixels, decoding, open_image, page_frames
from .memory import check_memory
from .original import Original, decode_brightness
from .picture import Picture
from .pixels import to_pixels
from .sizes import working_size

DETECTION_AREA = 1280 * 960  # pixels a tile: no effort looks at more
# Past this, even `full_size` is halved. At 7 bytes a pixel, it is what a board of 512 MB can spare.
FULL_SIZE_PIXELS = 28_000_000
# A JPEG that is loaded `lazily` is first halved if that leaves this many, as every effort would halve it.
FIRST_PIXELS = 1440 * 1080

PictureSource = FileSource | IO[bytes] | Image.Image | np.ndarray | Picture


class Loading(TypedDict):
    """The arguments that `load_picture` and `load_pages` share."""

    full_size: bool
    lazily: bool
    workers: Workers


def load_picture(
    source: PictureSource,
    *,
    full_size: bool = False,
    lazily: bool = False,
    most_bytes: int | None = None,
    workers: Workers = ALONE,
) -> Picture:
    """A BGR or grey array is used with no copy. `full_size` keeps the detail that reading needs.

    With `lazily`, a large JPEG keeps that detail in `Picture.original`. That is decoded when it is needed
    or, since most photos do need it, at once by a spare thread of the `workers`.
    A file is refused if decoding it takes more memory than is free, or than `most_bytes`.
    """
    if isinstance(source, np.ndarray):
        return from_array(source)
    if isinstance(source, Picture):
        return source
    if isinstance(source, Image.Image):
        with decoding():
            return from_image(source, full_size, is_ours=False)
    if not isinstance(source, str | PathLike | bytes | bytearray | memoryview) and not hasattr(
        source, "read"
    ):
        kind = "None" if source is None else type(source).__name__
        raise PictureError(
            f"expected a path, an open file, its bytes, a PIL image or a NumPy array, not {kind}"
        )
    with open_image(source) as image:
        first, *others = page_frames(image)
        if others:
            raise PictureError(
                f"the file has {1 + len(others)} pages, and one picture is expected here; "
                "`edge-reader detect` and `edge_reader.images.load_pages` take each in turn"
            )
        image.seek(first)
        return from_image(
            image, full_size, is_ours=True, lazily=lazily, most_bytes=most_bytes, workers=workers
        )


def load_pages(
    source: FileSource | IO[bytes], *, full_size: bool = False, lazily: bool = False, workers: Workers = ALONE
) -> Iterator[Picture]:
    """Each page of a TIFF in turn, or the one picture of any other file."""
    with open_image(source) as image:
        frames = page_frames(image)
        for page, frame in enumerate(frames, 1):
            image.seek(frame)
            picture = from_image(image, full_size, is_ours=True, lazily=lazily, workers=workers)
            if page == len(frames):
                image.close()  # Frees the decoder's copy before the caller starts on ours.
            yield replace(picture, page=page) if len(frames) > 1 else picture


def from_array(array: np.ndarray) -> Picture:
    pixels = array[..., 0] if array.shape[2:] == (1,) else array
    if (
        pixels.dtype != np.uint8
        or pixels.ndim < 2
        or pixels.shape[2:] not in ((), (3,), (4,))
        or not pixels.size
    ):
        raise PictureError(
            "expected a uint8 array of shape (height, width, 3) in BGR order, (height, width, 4) in BGRA, or "
            f"(height, width) for grey, with at least one pixel; got {array.dtype} of shape {array.shape}"
        )
    if pixels.shape[2:] == (4,):
        pixels = _without_alpha(pixels)
    return Picture(pixels, pixels.shape[1], pixels.shape[0])


def _without_alpha(bgra: np.ndarray) -> np.ndarray:
    """A fourth channel of one value is the padding of a screen or a camera. Any other is transparency."""
    alpha = bgra[..., 3]
    if alpha.min() == alpha.max():
        return cv2.cvtColor(bgra, cv2.COLOR_BGRA2BGR)
    return to_pixels(Image.fromarray(cv2.cvtColor(bgra, cv2.COLOR_BGRA2RGBA)), 1, False, None)


def from_image(
    image: Image.Image,
    full_size: bool,
    *,
    is_ours: bool,
    lazily: bool = False,
    most_bytes: int | None = None,
    workers: Workers = ALONE,
) -> Picture:
    check_pixels(image)
    width, height = image.size
    factor = reduction(width, height, full_size)
    if is_ours:
        check_memory(image, factor, most_bytes)
    # A JPEG can be decoded at a half, a quarter or an eighth. That changes the image, so not the caller's.
    # A HEIC would answer the same call with its thumbnail.
    is_jpeg = is_ours and image.format in ("JPEG", "MPO")
    finest, decoded = factor, None
    if is_jpeg and full_size and lazily and is_worth_halving(image, factor):
        image.fp.seek(0)  # type: ignore[attr-defined]
        jpeg = image.fp.read()  # type: ignore[attr-defined]
        factor, decoded = 2 * factor, workers.start(partial(decode_brightness, jpeg, finest))
    if is_jpeg and factor > 1 and (draft := image.draft(None, (width // factor, height // factor))):
        factor //= round(width / draft[1][2])
    image.load()
    swap, flip = metadata.turn_of(image)
    pixels = to_pixels(image, max(factor, 1), swap, flip)
    if swap:
        width, height = height, width
    taken, utc_offset = metadata.time_of(image)
    size = -(-width // finest), -(-height // finest)
    original = Original(decoded, pixels, size, swap, flip) if decoded else None
    position = metadata.position_of(image)
    return Picture(pixels, width, height, position, taken, utc_offset=utc_offset, original=original)


def is_worth_halving(jpeg: Image.Image, factor: int) -> bool:
    """Whether to decode it first at half the size that `factor` gives.

    A progressive JPEG takes nearly as long at any size, so it is decoded only once.
    """
    return (
        not jpeg.info.get("progressive")
        and jpeg.width * jpeg.height >= FIRST_PIXELS * (2 * factor) ** 2
        and 2 * factor <= reduction(*jpeg.size, full_size=False)
    )


def reduction(width: int, height: int, full_size: bool) -> int:
    """The whole number by which to divide each side."""
    least_width, least_height = working_size(width, height, DETECTION_AREA)
    most = min(width // least_width, height // least_height)
    if not full_size:
        return most
    # A power of two, which a JPEG's decoder does by itself.
    halvings = max(math.ceil(math.log(width * height / FULL_SIZE_PIXELS, 4)), 0)
    return min(1 << halvings, most)
