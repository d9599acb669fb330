"""A large JPEG is first decoded small, and its full size only where that is needed."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont

from edge_reader import Detector
from edge_reader.images import load_picture, loading, original
from edge_reader.images.jpeg import IndexedJpeg
from edge_reader.images.turning import Turn


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("most_pixels", [10**6, 20_000])
def test_a_part_of_the_original_is_that_part_of_the_full_size_picture(
    orientation, most_pixels, encode, monkeypatch
):
    for name, pixels in {
        "DETECTION_AREA": 1200,
        "FIRST_PIXELS": 2000,
        "FULL_SIZE_PIXELS": most_pixels,
    }.items():
        monkeypatch.setattr(loading, name, pixels)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    noise = np.random.default_rng(orientation).integers(0, 256, (171, 253, 3), np.uint8)
    data = encode(Image.fromarray(noise), "JPEG", exif=exif, subsampling=0)
    lazy, full = load_picture(data, full_size=True, lazily=True), load_picture(data, full_size=True)
    assert lazy.scale < lazy.finest_scale == full.scale
    for box in np.array([[(10.5, 31), (97, 66.2)], [(-9, -9), (999, 999)], [(500, 500), (600, 600)]]):
        (got, place), (wanted, wanted_place) = lazy.cut(box, is_fine=True), full.cut(box)
        assert np.array_equal(place, wanted_place) and got.shape == wanted.shape
        # libjpeg rounds each plane before it mixes the colours.
        assert np.abs(got.astype(int) - wanted).mean() <= 1


def test_parts_that_come_to_the_whole_picture_are_not_decoded_again():
    stored, asked = np.arange(12).reshape(3, 4), []

    def part(box):
        asked.append(box)
        return np.rot90(stored[box[1] : box[3], box[0] : box[2]])

    turned = original.Original(part, (3, 4), Turn(True, 0))
    for _ in range(9):
        assert np.array_equal(turned.cut(1, 0, 3, 2), np.rot90(stored)[:2, 1:])
    assert asked == [(2, 1, 4, 3), (2, 1, 4, 3), (0, 0, 4, 3)]


@pytest.mark.parametrize(("size", "least"), [(300, 0), (22, 5000)])
def test_little_of_the_original_is_decoded_for_one_line(size, least, monkeypatch):
    image, file, areas = Image.new("RGB", (4000, 3000), "white"), io.BytesIO(), []
    ImageDraw.Draw(image).text((900, 1400), "Platform 24", "black", ImageFont.load_default(size))
    image.save(file, "JPEG", quality=90)
    part = IndexedJpeg.part

    def counted(*args):
        areas.append((pixels := part(*args)).size // 3)
        return pixels

    monkeypatch.setattr(IndexedJpeg, "part", counted)
    (line,) = Detector(read=True).detect(file.getvalue()).lines
    assert line.text == "Platform 24" and least <= sum(areas) < 600_000
    assert line.quad[0] == pytest.approx((900, 1400), abs=size / 2)
