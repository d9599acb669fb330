"""A large JPEG is first decoded small, and its full size only where that is needed."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont

from edge_reader import Detector
from edge_reader.images import load_picture, loading, original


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
    data = encode(Image.fromarray(noise), "JPEG", exif=exif)
    lazy, full = load_picture(data, full_size=True, lazily=True), load_picture(data, full_size=True)
    assert lazy.scale < lazy.finest_scale == full.scale
    for box in np.array([[(10.5, 31), (97, 66.2)], [(-9, -9), (999, 999)], [(500, 500), (600, 600)]]):
        for got, wanted in zip(lazy.cut(box, is_fine=True), full.cut(box), strict=True):
            assert got.size and np.array_equal(got, wanted)


@pytest.mark.parametrize(("size", "decodings"), [(300, 0), (22, 1)])
def test_the_original_is_decoded_for_small_text_alone(size, decodings, monkeypatch):
    image, file, opened = Image.new("RGB", (4000, 3000), "white"), io.BytesIO(), []
    ImageDraw.Draw(image).text((900, 1400), "Platform 24", "black", ImageFont.load_default(size))
    image.save(file, "JPEG", quality=90)
    open_image = original.open_image
    monkeypatch.setattr(original, "open_image", lambda data: opened.append(data) or open_image(data))
    (line,) = Detector(read=True).detect(file.getvalue()).lines
    assert (line.text, len(opened)) == ("Platform 24", decodings)
    assert line.quad[0] == pytest.approx((900, 1400), abs=size / 2)
