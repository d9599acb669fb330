import io
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from edge_reader.errors import PictureError
from edge_reader.images import MOST_BYTES, files, load_pages, load_picture, read_stream

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def png_header(width, height):
    """A PNG that claims a size and ends where its pixels begin."""
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\1\0IDAT"


@pytest.mark.parametrize(
    ("kind", "options"),
    [(kind, {}) for kind in ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "PPM", "JPEG2000", "AVIF", "HEIC")]
    + [("JPEG", {"progressive": True}), ("TIFF", {"compression": "tiff_lzw"})]
    + [("TIFF", {"save_all": True}), ("TIFF", {"save_all": True, "compression": "tiff_lzw"})],
)
def test_a_file_cut_anywhere_is_an_error_or_loses_nothing(kind, options, flag, encode):
    if kind == "HEIC":
        data = Path(__file__).with_name("flag-on-its-side.heic").read_bytes()
    else:
        small = flag.resize((24, 16)).convert("L")
        more = [small.rotate(90), small.rotate(180)] if "save_all" in options else []
        data = encode(small, kind, append_images=more, **options)
    whole = [picture.pixels for picture in load_pages(data)]
    for length in range(0, len(data), 3):
        try:
            pictures = list(load_pages(data[:length]))
        except PictureError:
            continue
        assert np.array_equal([picture.pixels for picture in pictures], whole), length


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b"a shopping list", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 8 8\n", "not a picture"),
        ("no such picture.jpg", "no such file"),
        (Path(__file__).parent, "is a directory"),
        (None, "expected a path.*not None"),
        ([[0, 0]], "not list"),
        (Image.new("RGB", (0, 5)), "no pixels"),
        (png_header(20_000, 20_000), "20000x20000 is more than the limit of 250 megapixels"),
    ],
)
def test_the_message_names_the_cause(source, cause):
    with pytest.raises(PictureError, match=cause):
        load_picture(source)


@pytest.mark.parametrize(
    "array",
    [np.zeros((4, 4, 3)), np.zeros((4, 4), bool)]
    + [np.zeros(shape, np.uint8) for shape in [(), (9,), (3, 8, 8), (4, 4, 5), (0, 4, 3), (1, 4, 4, 3)]],
)
def test_a_wrong_array_is_told_what_is_expected(array):
    with pytest.raises(PictureError, match=r"expected a uint8 array.*got") as caught:
        load_picture(array)
    assert str(array.shape) in str(caught.value)


def test_a_200_megapixel_photo_passes_without_loosening_pillows_own_limit():
    limit = Image.MAX_IMAGE_PIXELS
    with files.open_image(png_header(16320, 12240)) as image:
        files.check_pixels(image)
        assert image.size == (16320, 12240)
    assert limit == Image.MAX_IMAGE_PIXELS


def jpeg_header(width, height):
    Image.new("L", (8, 8)).save(file := io.BytesIO(), "JPEG")
    return file.getvalue().replace(b"\x08\0\x08\0\x08\x01", struct.pack(">BHHB", 8, height, width, 1))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [(12000, 9000), (16320, 12240)])
def test_a_phones_largest_jpeg_is_loaded_and_pillows_own_limit_stays(size):
    limit = Image.MAX_IMAGE_PIXELS
    picture = load_picture(jpeg_header(*size))  # The decoder fills in the blocks that are missing.
    assert ((picture.width, picture.height), Image.MAX_IMAGE_PIXELS) == (size, limit)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [20_000, 60_000])
def test_a_larger_jpeg_is_told_our_limit(side):
    limit = Image.MAX_IMAGE_PIXELS
    with pytest.raises(PictureError, match="more than the limit of 250 megapixels"):
        load_picture(jpeg_header(side, side))
    assert limit == Image.MAX_IMAGE_PIXELS


def test_a_huge_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "sparse.jpg").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    with pytest.raises(PictureError, match="limit of 1000 MB"):
        load_picture(path)


def test_a_stream_is_left_once_it_passes_the_limit(monkeypatch):
    monkeypatch.setattr(files, "MOST_BYTES", 10)
    stream = io.BytesIO(bytes(3 << 20))
    with pytest.raises(PictureError, match="limit"):
        read_stream(stream)
    assert stream.read(1)


def test_too_many_pages_are_refused_before_the_first(flag, encode, monkeypatch):
    monkeypatch.setattr(files, "MOST_PAGES", 2)
    assert len(list(load_pages(encode(flag, "TIFF", save_all=True, append_images=[flag])))) == 2
    with pytest.raises(PictureError, match="more pages"):
        next(load_pages(encode(flag, "TIFF", save_all=True, append_images=[flag, flag])))
