"""Opens a picture's file as far as its header, and words what can go wrong with it."""

from __future__ import annotations

import hashlib
import io
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import IO, Any

from PIL import ExifTags, Image

from ..errors import PictureError

MOST_PIXELS = 250_000_000
MOST_BYTES = 1_000_000_000
MOST_PAGES = 2_000

# In the order tried. Pillow knows many more, but one runs Ghostscript and several take any bytes for theirs.
PLUGINS = {
    "JPEG": "PIL.JpegImagePlugin",
    "PNG": "PIL.PngImagePlugin",
    "WEBP": "PIL.WebPImagePlugin",
    "TIFF": "PIL.TiffImagePlugin",
    "GIF": "PIL.GifImagePlugin",
    "BMP": "PIL.BmpImagePlugin",
    "PPM": "PIL.PpmImagePlugin",
    "JPEG2000": "PIL.Jpeg2KImagePlugin",
    "AVIF": "PIL.AvifImagePlugin",
    "HEIF": "pillow_heif",
}
SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".tif", ".tiff", ".gif", ".bmp"}
    | {".pbm", ".pgm", ".ppm", ".pnm", ".jp2", ".avif", ".heic", ".heif", ".hif"}
)
CUT_OFF = "the file ends before the picture does"
THUMBNAIL_OR_MASK = 0b101  # bits of a TIFF's NewSubfileType

FileSource = str | PathLike[str] | bytes | bytearray | memoryview

_LIMIT_LOCK = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_LIMIT_LOCK.acquire, after_in_parent=_LIMIT_LOCK.release, after_in_child=_LIMIT_LOCK.release
    )


def read_stream(stream: IO[bytes]) -> bytes:
    """All of a pipe, or an error as soon as it has passed the limit."""
    data = io.BytesIO()
    while chunk := stream.read(1 << 20):
        data.write(chunk)
        check_bytes(data.tell())
    return data.getvalue()


def digest_of(source: FileSource) -> str:
    """The SHA-256 of a file, by which a photo is known under any name."""
    if not isinstance(source, str | PathLike):
        return hashlib.sha256(source).hexdigest()
    with decoding(), Path(source).open("rb") as file:
        check_bytes(file.seek(0, io.SEEK_END))
        file.seek(0)
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def open_image(source: FileSource | IO[bytes]) -> Iterator[Image.Image]:
    """No pixel is decoded yet. Inside the block, a decoder's failure becomes a PictureError."""
    with decoding(), _opened(source) as opened:
        file = opened if opened.seekable() else io.BytesIO(read_stream(opened))
        check_bytes(file.seek(0, io.SEEK_END))
        yield identify(file)


def _opened(source: FileSource | IO[bytes]) -> AbstractContextManager[IO[bytes]]:
    """A file that the caller opened is left open."""
    if isinstance(source, str | PathLike):
        return Path(source).open("rb")
    if isinstance(source, bytes | bytearray | memoryview):
        return io.BytesIO(source)
    if not isinstance(source.read(0), bytes):
        raise PictureError('the file is open as text; open it with "rb"')
    return nullcontext(source if hasattr(source, "seekable") else io.BytesIO(read_stream(source)))


def identify(file: IO[bytes]) -> Image.Image:
    """`Image.open`, less its limit on pixels: that is below a phone's, and the whole process shares it."""
    file.seek(0)
    start = file.read(16)
    if not start:
        raise PictureError("the file is empty")
    problem = "not a picture in a known format (JPEG, PNG, HEIC, AVIF, WebP, TIFF, GIF, BMP, PNM, JPEG 2000)"
    for name in PLUGINS:
        load_plugin(name)
        factory, accepts = Image.OPEN[name]
        if accepts and accepts(start):
            file.seek(0)
            with suppress(SyntaxError):  # An AVIF and a HEIC can begin alike, so the next may fit.
                return _open_jpeg(factory, file) if name == "JPEG" else factory(file, "")
            problem = f"the {name} header is damaged or cut off"
    raise PictureError(problem)


def _open_jpeg(factory: Callable[[IO[bytes], str], Image.Image], file: IO[bytes]) -> Image.Image:
    """In Pillow 13.1 the JPEG plugin applies that limit itself, so it is raised for a header that fails."""
    with suppress(Image.DecompressionBombError, Image.DecompressionBombWarning):
        return factory(file, "")
    file.seek(0)
    with _LIMIT_LOCK:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MOST_PIXELS
        try:
            return factory(file, "")
        except (Image.DecompressionBombError, Image.DecompressionBombWarning):
            raise PictureError(
                f"the picture is more than the limit of {MOST_PIXELS // 10**6} megapixels"
            ) from None
        finally:
            Image.MAX_IMAGE_PIXELS = usual


@cache
def load_plugin(name: str) -> None:
    plugin = import_module(PLUGINS[name])
    if name == "HEIF" and name not in Image.OPEN:
        plugin.register_heif_opener()


def page_frames(image: Image.Image) -> list[int]:
    """The frames that are pages. Those of an animation, a burst or a phone's MPO are not."""
    if image.format != "TIFF":
        return [image.tell()]
    frames: list[int] = []
    for frame in range(MOST_PAGES + 1):
        try:
            image.seek(frame)
        except EOFError:
            return frames or [0]
        check_directory(image)
        if not image.getexif().get(ExifTags.Base.NewSubfileType, 0) & THUMBNAIL_OR_MASK:
            check_pixels(image)
            frames.append(frame)
    raise PictureError(f"the file has more pages than the limit of {MOST_PAGES}")


def check_directory(image: Any) -> None:
    """Pillow only warns of a TIFF directory that is cut off, and then takes its page for the last."""
    directory = image.tag_v2
    directory.next = None
    image.fp.seek(directory.offset)
    directory.load(image.fp)
    if directory.next is None:
        raise PictureError(CUT_OFF)


def check_bytes(count: int) -> None:
    if count > MOST_BYTES:
        raise PictureError(f"the file is larger than the limit of {MOST_BYTES // 10**6} MB")


def check_pixels(image: Image.Image) -> None:
    width, height = image.size
    if width * height > MOST_PIXELS:
        raise PictureError(f"{width}x{height} is more than the limit of {MOST_PIXELS // 10**6} megapixels")
    if width * height <= 0:
        raise PictureError(f"the picture has no pixels: it is {width}x{height}")


@contextmanager
def decoding() -> Iterator[None]:
    """Decoders raise nearly every kind of exception on a damaged file."""
    try:
        yield
    except PictureError:
        raise
    except Exception as error:
        raise PictureError(explain(error)) from error


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    if isinstance(error, MemoryError):
        return "there is not enough memory to decode the picture"
    if isinstance(error, Image.DecompressionBombError):
        limit = 2 * (Image.MAX_IMAGE_PIXELS or 0) // 10**6
        return f"the picture is larger than this format's limit of {limit} megapixels"
    detail = " ".join(str(error).split())
    if any(sign in detail.lower() for sign in ("truncated", "end of file", "not enough")):
        return CUT_OFF
    return f"the file is damaged or cut off ({detail})"
