import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from PIL.ExifTags import Base

from edge_reader.errors import PictureError
from edge_reader.images import load_picture, memory

MEASURE = r"""
import re, sys
from pathlib import Path
from edge_reader.images import files, loading, memory

def peak():
    return 1024 * int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])

with files.open_image(sys.argv[1]) as image:
    expected = memory.decoding_bytes(image, loading.reduction(*image.size, True))
before = peak()
loading.load_picture(sys.argv[1], full_size=True)
print(expected, peak() - before)
"""
BANDS_BYTES = 25_000_000
on_linux = pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="needs Linux")


def expected_and_used(path):
    return map(int, subprocess.check_output([sys.executable, "-c", MEASURE, path]).split())


@on_linux
@pytest.mark.parametrize(
    ("name", "options"),
    [("a.webp", {"lossless": True, "method": 0}), ("a.jpg", {"progressive": True}), ("a.bmp", {})],
)
def test_the_estimate_covers_what_decoding_takes(name, options, tmp_path):
    Image.new("RGB", (4000, 3000)).save(tmp_path / name, **options)
    expected, used = expected_and_used(tmp_path / name)
    assert expected / 2 < used < expected + BANDS_BYTES


@on_linux
def test_a_turned_48_megapixel_jpeg_is_loaded_for_reading_in_110_mb(tmp_path):
    exif = Image.Exif()
    exif[Base.Orientation] = 6
    Image.new("RGB", (8000, 6000)).save(tmp_path / "a.jpg", exif=exif)
    _, used = expected_and_used(tmp_path / "a.jpg")
    assert used < 110_000_000


def test_a_picture_that_the_board_has_no_room_for_is_refused(encode, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 50_000_000)
    black = Image.new("RGB", (2000, 2000))
    assert load_picture(encode(black, "JPEG")).width == 2000
    with pytest.raises(PictureError, match=r"2000x2000 WEBP takes \d+ MB.* 50 MB can be spared"):
        load_picture(encode(black, "WEBP", lossless=True, method=0))


def test_a_jpeg_with_a_scan_for_each_channel_counts_as_progressive(encode):
    plain = encode(Image.new("RGB", (2000, 2000)), "JPEG", comment=b"\xff\xda\0\0\1")
    assert load_picture(plain, most_bytes=35_000_000).width == 2000
    with pytest.raises(PictureError, match="MB of memory"):
        load_picture(plain.replace(b"\xff\xda\0\x0c\3", b"\xff\xda\0\x0c\1"), most_bytes=35_000_000)
