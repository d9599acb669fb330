"""A large JPEG is first decoded small, and its full size only where that is needed."""

import io
import pickle
import threading

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont

from edge_reader import Detector
from edge_reader.images import load_picture, loading, original
from edge_reader.workers import Workers


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("most_pixels", "mode"), [(10**6, "RGB"), (20_000, "RGB"), (10**6, "L"), (10**6, "CMYK")]
)
def test_a_part_of_the_original_is_that_part_of_the_full_size_picture(
    orientation, most_pixels, mode, encode, monkeypatch
):
    for name, pixels in {
        "DETECTION_AREA": 1200,
        "FIRST_PIXELS": 2000,
        "FULL_SIZE_PIXELS": most_pixels,
    }.items():
        monkeypatch.setattr(loading, name, pixels)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    rng = np.random.default_rng(orientation)
    colours = cv2.resize(rng.integers(60, 196, (3, 4, 3), np.uint8), (253, 171))
    grain = rng.integers(-50, 50, (171, 253, 1))
    data = encode(Image.fromarray((colours + grain).astype(np.uint8)).convert(mode), "JPEG", exif=exif)
    lazy, full = load_picture(data, full_size=True, lazily=True), load_picture(data, full_size=True)
    assert lazy.scale < lazy.finest_scale == full.scale
    for box in np.array([[(10.5, 31), (97, 66.2)], [(-9, -9), (999, 999)], [(500, 500), (600, 600)]]):
        (got, filled), (wanted, wanted_filled) = lazy.cut(box, is_fine=True), full.cut(box)
        assert got.size and got.shape == wanted.shape and np.array_equal(filled, wanted_filled)
        # Colour comes from the small picture, so only brightness is the same at every pixel.
        difference = got.astype(int) - wanted
        assert np.abs(difference @ (0.114, 0.587, 0.299) if mode != "L" else difference).max() < 4
        assert np.abs(difference).mean() < 3
        grey = wanted if mode == "L" else cv2.cvtColor(wanted, cv2.COLOR_BGR2GRAY)
        assert cv2.absdiff(lazy.fine_brightness(filled), grey).mean() < 1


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


def test_two_originals_are_decoded_side_by_side(monkeypatch):
    Image.new("RGB", (4000, 3000)).save(file := io.BytesIO(), "JPEG")
    pictures = [load_picture(file.getvalue(), full_size=True, lazily=True) for _ in range(2)]
    together, open_image = threading.Barrier(2, timeout=10), original.open_image
    monkeypatch.setattr(original, "open_image", lambda data: (together.wait(), open_image(data))[1])
    parts = Workers(2).map(lambda picture: picture.original.brightness(0, 0, 9, 5), pictures)
    assert [part.shape for part in parts] == [(5, 9), (5, 9)]


def test_a_spare_thread_decodes_the_original_beside_the_first_decoding(monkeypatch):
    image, file = Image.new("RGB", (4000, 3000), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((900, 1400), "Platform 24", "black", ImageFont.load_default(22))
    image.save(file, "JPEG", quality=90)
    alone = Detector(read=True).detect(file.getvalue()).lines
    together, open_image, to_pixels = threading.Barrier(2, timeout=10), original.open_image, loading.to_pixels
    monkeypatch.setattr(original, "open_image", lambda data: (together.wait(), open_image(data))[1])
    monkeypatch.setattr(loading, "to_pixels", lambda *given: (together.wait(), to_pixels(*given))[1])
    assert Detector(read=True, threads=2).detect(file.getvalue()).lines == alone != ()


def test_a_picture_with_an_original_can_be_sent_to_another_process(encode):
    data = encode(Image.radial_gradient("L").resize((2880, 2160)), "JPEG")
    picture = load_picture(data, full_size=True, lazily=True, workers=Workers(2))
    parts = (
        each.original.brightness(5, 5, 99, 60) for each in (picture, pickle.loads(pickle.dumps(picture)))
    )
    assert np.array_equal(*parts)


def test_the_finest_print_of_24_megapixels_is_found_in_the_original():
    image, file = Image.new("RGB", (6000, 4000), (200, 200, 200)), io.BytesIO()
    draw, texts = (
        ImageDraw.Draw(image),
        ["Harbour Platform", "Museum Tickets", "Station Central", "Airport Garden"],
    )
    draw.text((1500, 1400), "Platform 24", "black", ImageFont.load_default(55))
    for row, text in enumerate(texts):
        draw.text((1500, 1480 + 20 * row), text, (70, 70, 70), ImageFont.load_default(10))
    image.save(file, "JPEG", quality=90)
    assert [line.text for line in Detector(read=True).detect(file.getvalue()).lines] == [
        "Platform 24",
        *texts,
    ]


@pytest.mark.parametrize(
    ("size", "options", "scale"),
    [((2880, 2160), {}, 0.5), ((2560, 1920), {}, 1), ((2880, 2160), {"progressive": True}, 1)],
    ids=["large", "small", "progressive"],
)
def test_two_steps_are_taken_only_where_they_pay(size, options, scale, encode):
    picture = load_picture(encode(Image.new("L", size), "JPEG", **options), full_size=True, lazily=True)
    assert (picture.scale, picture.finest_scale) == (scale, 1)
