"""Brings any of Pillow's modes to 8-bit BGR or grey, a band at a time, with no second full-size copy."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import cv2
import numpy as np
from PIL import Image

BAND_PIXELS = 1 << 17  # A band of this size stays in the processor's cache.
BACKDROPS = (255, 0, 128)  # grey levels, in order of preference
LEAST_CONTRAST = 60  # grey levels between a backdrop and what shows on it

Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""


def to_pixels(
    image: Image.Image, factor: int, swap: bool, flip: int | None, box: Box | None = None
) -> np.ndarray:
    """Each pixel that comes out is the mean of `factor` by `factor` pixels of `image`, or of its `box`.

    `swap` exchanges the axes, and then `flip` is applied as `cv2.flip` counts.
    """
    convert, (left, top, right, bottom) = converter(image), box or (0, 0, *image.size)
    height, width = -((top - bottom) // factor), -((left - right) // factor)
    # A band is flipped while it is in the cache, and so in the file's own axes.
    flip = 1 - flip if swap and flip in (0, 1) else flip
    pixels, done, is_upwards = None, 0, flip in (0, -1)
    for band in bands(image, factor, box):
        plain = convert(band).reduce(factor) if factor > 1 else convert(band)
        # Pillow holds colour in four bytes, which are also quicker to turn than three.
        is_grey = plain.mode == "L"
        packed = plain.tobytes("raw", "L" if is_grey else "RGBX", 0, -1 if is_upwards else 1)
        rows = np.frombuffer(packed, np.uint8).reshape(plain.height, width, -1)
        rows = cv2.flip(rows, 1) if flip in (1, -1) else rows
        if pixels is None:
            size = (width, height) if swap else (height, width)
            pixels = np.empty(size if is_grey else (*size, 3), np.uint8)
        start = height - done - len(rows) if is_upwards else done
        place = pixels[:, start : start + len(rows)] if swap else pixels[start : start + len(rows)]
        done, rows = done + len(rows), cv2.transpose(rows) if swap else rows
        if is_grey:
            place[:] = rows.reshape(place.shape)
        else:
            cv2.cvtColor(rows, cv2.COLOR_RGBA2BGR, place)
    assert pixels is not None
    return pixels


def as_bgr(pixels: np.ndarray) -> np.ndarray:
    """BGR pixels themselves, or grey ones in three equal channels."""
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)


def bands(image: Image.Image, multiple: int = 1, box: Box | None = None) -> Iterator[Image.Image]:
    left, top, right, bottom = box or (0, 0, *image.size)
    step = max(BAND_PIXELS // (right - left) // multiple, 1) * multiple
    for start in range(top, bottom, step):
        yield image.crop((left, start, right, min(start + step, bottom)))


def converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """A function from a band of `image` to the mode L or RGB."""
    if image.mode.startswith(("I", "F")):
        return partial(stretch, limits=range_of(image))
    if image.has_transparency_data:
        return partial(flatten, backdrop=backdrop_for(image))
    mode = "L" if image.mode in ("1", "L") else "RGB"
    return lambda band: band if band.mode == mode else band.convert(mode)


def levels(band: Image.Image) -> np.ndarray:
    return np.nan_to_num(np.asarray(band).astype(np.float32), posinf=0, neginf=0)


def range_of(image: Image.Image) -> tuple[float, float]:
    """Deep pictures seldom fill their type: a sensor's 12 bits come in 16, and floats end at 1 or 255."""
    low = high = 0.0
    for values in map(levels, bands(image)):
        low, high = min(low, float(values.min())), max(high, float(values.max()))
    return low, high if image.mode == "F" else 2 ** int(high).bit_length() - 1


def stretch(band: Image.Image, limits: tuple[float, float]) -> Image.Image:
    low, high = limits
    return Image.fromarray(np.rint((levels(band) - low) * (255 / (high - low or 1))).astype(np.uint8))


def backdrop_for(image: Image.Image) -> int:
    """The grey that hides least of what is visible, so that text in the alpha channel alone shows."""
    counts = np.zeros(256)
    for band in bands(image):
        colour = band.convert("RGBA")
        counts += colour.convert("L").histogram(mask=colour.getchannel("A"))
    return min(BACKDROPS, key=lambda grey: counts[abs(np.arange(256) - grey) < LEAST_CONTRAST].sum())


def flatten(band: Image.Image, backdrop: int) -> Image.Image:
    flat = Image.new("RGB", band.size, (backdrop,) * 3)
    colour = band.convert("RGBA")
    flat.paste(colour, mask=colour)
    return flat
