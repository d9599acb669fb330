"""How much memory a picture takes to decode, and how much this device can spare."""

from __future__ import annotations

import io
import re
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ..errors import PictureError

# Bytes a pixel at the decoder's peak, without and with transparency: the growth of resident memory while
# Pillow 13 and pillow-heif 1.9 load 4.8 megapixels, rounded up. Other formats take only the image itself.
DECODER_BYTES = {"WEBP": (17, 17), "JPEG2000": (20, 25), "AVIF": (10, 14), "HEIF": (8, 13), "TIFF": (8, 9)}
IMAGE_BYTES = 4
COEFFICIENT_BYTES = 2
START_OF_SCAN = 0xDA
TRIVIAL_BYTES = 32_000_000
"""Below this, the system is not asked what it has."""


def decoding_bytes(image: Any, reduction: int) -> int:
    """The memory to decode an opened image, and to hold it as BGR with each side divided by `reduction`."""
    pixels = image.width * image.height
    kept = pixels // reduction**2 * (1 if image.mode in ("1", "L") else 3)
    plain = 1 if image.mode in ("1", "L", "P") else IMAGE_BYTES
    if image.format in ("JPEG", "MPO"):
        scale = min(1 << (reduction.bit_length() - 1), 8)
        return kept + plain * pixels // scale**2 + round(pixels * coefficient_bytes(image))
    if image.format == "TIFF" and plain == 1:
        return kept + 2 * pixels
    return kept + pixels * DECODER_BYTES.get(image.format, (plain, plain))[image.has_transparency_data]


def coefficient_bytes(jpeg: Any) -> float:
    """For each pixel. With several scans, the decoder holds them all, whatever size is asked for."""
    if not jpeg.info.get("progressive") and channels_in_first_scan(jpeg.fp) == len(jpeg.layer):
        return 0
    samples = [across * down for _, across, down, _ in jpeg.layer]
    return float(COEFFICIENT_BYTES * sum(samples) / max(samples))


def channels_in_first_scan(file: IO[bytes]) -> int:
    """Pillow does not say. 0 if the JPEG's segments do not follow one another cleanly."""
    file.seek(2)
    while len(header := file.read(5)) == 5 and header[0] == 0xFF:
        if header[1] == START_OF_SCAN:
            return header[4]
        file.seek(int.from_bytes(header[2:4]) - 3, io.SEEK_CUR)
    return 0


def available_bytes() -> int | None:
    """What Linux can give without swapping. None on other systems."""
    with suppress(OSError):
        if found := re.search(r"MemAvailable:\s+(\d+) kB", Path("/proc/meminfo").read_text()):
            return int(found[1]) * 1024
    return None


def check_memory(image: Any, reduction: int, most_bytes: int | None) -> None:
    """A small file can unpack to more than a board has, and Linux would then kill the whole program."""
    needed = decoding_bytes(image, reduction)
    limits = (most_bytes, available_bytes() if needed > TRIVIAL_BYTES else None)
    limit = min((limit for limit in limits if limit is not None), default=needed)
    if needed > limit:
        raise PictureError(
            f"this {image.width}x{image.height} {image.format} takes {needed // 10**6} MB of memory to "
            f"decode, and {limit // 10**6} MB can be spared; make it smaller, or a plain JPEG"
        )
