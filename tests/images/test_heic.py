"""The decoder for a phone's HEIC, held to libheif."""

import io

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from edge_reader.errors import PictureError
from edge_reader.images import decoders, load_picture, loading
from edge_reader.images.files import load_plugin


@pytest.fixture
def heic(encode, monkeypatch):
    """Makes a 150x100 HEIC, which counts as large."""
    load_plugin("HEIF")
    monkeypatch.setattr(decoders, "LARGE_HEIC", 0)
    monkeypatch.setattr(loading, "DETECTION_AREA", 1200)
    monkeypatch.setattr(loading, "FIRST_PIXELS", 3000)
    colours = np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8)

    def heic(orientation=1, tile=64, mode="RGB", **options):
        monkeypatch.setattr(pillow_heif.options, "GRID_TILE_SIZE", tile)
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        image = Image.fromarray(cv2.resize(colours[..., : len(mode)], (150, 100)))
        return encode(image, "HEIF", exif=exif.tobytes(), enc_params={"preset": "ultrafast"}, **options)

    return heic


@pytest.mark.parametrize(
    "options",
    [*({"orientation": n} for n in range(1, 9)), {"matrix_coefficients": 1, "full_range_flag": 0}],
    ids=str,
)
def test_the_small_picture_and_its_parts_are_libheifs(heic, options):
    data = heic(**options)
    picture, full = load_picture(data, full_size=True, lazily=True), Image.open(io.BytesIO(data))
    assert (picture.width, picture.height) == full.size == picture.original.size
    assert np.abs(picture.pixels.astype(int) - np.asarray(full.reduce(2))[..., ::-1]).mean() < 2
    for box in [(10, 31, 97, 70), (64, 90, 100, 100), (0, 0, *full.size)]:
        wanted = np.asarray(full.crop(box))[..., ::-1]
        assert np.abs(picture.original.cut(*box).astype(int) - wanted).mean() < 2


@pytest.mark.parametrize("options", [{"tile": 0}, {"mode": "RGBA"}], ids=str)
def test_other_kinds_are_left_to_libheif(heic, options):
    picture = load_picture(heic(**options), full_size=True, lazily=True)
    assert picture.original is None and picture.pixels.shape == (100, 150, 3)


def test_a_file_that_ends_in_its_last_tile_is_refused(heic):
    data = heic()
    with pytest.raises(PictureError):
        load_picture(data[: data.rindex(b"Exif") - 30], full_size=True, lazily=True)
