import io
import os
import threading
from pathlib import Path

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from edge_reader.errors import PictureError
from edge_reader.finding.effort import EFFORTS
from edge_reader.images import load_pages, load_picture, loading, pixels
from edge_reader.images.sizes import working_size

HEIC = Path(__file__).with_name("flag-on-its-side.heic")


@pytest.mark.parametrize(
    ("kind", "mode"),
    [(kind, "RGB") for kind in ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "PPM", "JPEG2000", "AVIF")]
    + [("JPEG", "CMYK"), ("JPEG", "L"), ("PNG", "P"), ("PNG", "1"), ("PNG", "RGBA"), ("PNG", "LA")]
    + [("TIFF", "CMYK"), ("TIFF", "LAB"), ("TIFF", "PA")],
)
def test_every_format_and_mode_gives_the_same_pixels(kind, mode, flag, encode, difference):
    image = flag.convert(mode)
    assert difference(load_picture(encode(image, kind)), image) < 4


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_each_orientation_is_applied_once(kind, orientation, flag, encode, difference):
    exif = flag.getexif()
    exif[ExifTags.Base.Orientation] = orientation
    upright = ImageOps.exif_transpose(flag)
    data = encode(flag, kind, exif=exif.tobytes())
    assert difference(load_picture(data), upright) < 4
    assert difference(load_picture(Image.open(io.BytesIO(data))), upright) < 4


def test_a_turned_heic_is_not_turned_twice(flag, difference):
    assert difference(load_picture(HEIC), flag) < 4


def test_the_name_says_nothing_about_the_format(tmp_path, flag, difference):
    path = tmp_path / "안내 指示 (1).JPG"
    flag.save(path, "PNG")
    assert difference(load_picture(str(path)), flag) == 0


def test_a_named_pipe_is_read(tmp_path, flag, encode, difference):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[encode(flag, "PNG")], daemon=True).start()
    assert difference(load_picture(pipe), flag) == 0


@pytest.mark.parametrize(
    ("kind", "dtype", "peak"),
    [
        ("PNG", "<u2", 65535),
        ("PNG", "<u2", 4095),
        ("TIFF", ">u2", 65535),
        ("TIFF", "i4", 255),
        ("TIFF", "f4", 1),
    ],
)
def test_deep_grey_is_scaled_and_not_clipped(kind, dtype, peak, encode):
    ramp = np.tile(np.arange(256), (4, 1))
    picture = load_picture(encode(Image.fromarray((ramp * peak / 255).astype(dtype)), kind))
    assert np.abs(picture.pixels - ramp).max() <= 1


@pytest.mark.parametrize("inks", [[0], [255], [128], [0, 255]])
def test_ink_in_the_alpha_channel_alone_shows(inks, encode):
    layer = np.full((20, 40, 4), inks[0], np.uint8)
    layer[..., 3] = 0
    for row, ink in enumerate(inks):
        layer[row] = (ink, ink, ink, 255)
    grey = load_picture(encode(Image.fromarray(layer), "PNG")).pixels[:, 0, 0].astype(int)
    assert (np.abs(grey[: len(inks)] - grey[-1]) > 100).all()


def test_what_lies_under_a_transparent_palette_entry_is_hidden(encode):
    image = Image.fromarray(np.eye(8, dtype=np.uint8))
    image.putpalette([0, 0, 0, 0, 0, 0])
    picture = load_picture(encode(image, "PNG", transparency=0))
    assert (picture.pixels[..., 0] == 255 - 255 * np.eye(8)).all()


@pytest.mark.parametrize("factor", [1, 2, 3, 7])
def test_bands_leave_no_seam(factor, monkeypatch):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (101, 53, 3), np.uint8))
    monkeypatch.setattr(pixels, "BAND_PIXELS", 600)
    expected = np.asarray(image.reduce(factor))[..., ::-1]
    assert np.array_equal(pixels.to_pixels(image, factor, False, None), expected)
    assert np.array_equal(pixels.to_pixels(image, factor, True, 0), np.rot90(expected))


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("size", [(70, 50), (129, 97), (200, 150), (330, 250), (1100, 830), (60, 1500)])
def test_a_reduced_picture_keeps_the_working_size_and_reports_the_full_one(
    kind, size, flag, encode, monkeypatch
):
    monkeypatch.setattr(loading, "DETECTION_AREA", 64 * 48)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    data = encode(flag.resize(size), kind, exif=exif)
    picture, least = load_picture(data), np.array(working_size(*size, 64 * 48))
    assert (picture.height, picture.width) == size
    assert (least <= picture.pixels.shape[:2]).all() and (picture.pixels.shape[:2] <= 2 * least).any()
    assert load_picture(data, full_size=True).pixels.shape[:2] == size


@pytest.mark.parametrize(
    ("size", "factor"), [((6000, 4000), 1), ((8160, 6144), 2), ((12000, 9000), 2), ((16320, 12240), 4)]
)
def test_full_size_has_a_bound_that_spares_a_24_megapixel_photo(size, factor):
    assert loading.reduction(*size, full_size=True) == factor


def test_the_callers_image_is_left_as_it_was(flag, encode, monkeypatch):
    monkeypatch.setattr(loading, "DETECTION_AREA", 24 * 16)
    image = Image.open(io.BytesIO(encode(flag, "JPEG")))
    assert load_picture(image).pixels.shape == (16, 24, 3)
    assert np.asarray(image).shape == (64, 96, 3)


@pytest.mark.parametrize("shape", [(4, 6, 3), (4, 6)])
def test_an_array_is_not_copied(shape):
    array = np.zeros(shape, np.uint8)
    picture = load_picture(array)
    assert picture.pixels is array and (picture.width, picture.height) == (6, 4)


def test_each_page_of_a_tiff_comes_with_its_own_size(flag, encode, difference):
    pages = [flag, flag.rotate(90, expand=True).convert("L"), flag.resize((10, 10))]
    data = encode(flag, "TIFF", save_all=True, append_images=pages[1:], compression="tiff_lzw")
    pictures = list(load_pages(data))
    assert [picture.page for picture in pictures] == [1, 2, 3]
    assert [difference(*pair) for pair in zip(pictures, pages, strict=True)] == [0, 0, 0]
    with pytest.raises(PictureError, match="3 pages"):
        load_picture(data)


def test_a_tiffs_thumbnail_is_not_a_page(flag, encode, difference):
    thumbnail = flag.resize((12, 8))
    thumbnail.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 1}}
    data = encode(flag, "TIFF", save_all=True, append_images=[thumbnail])
    assert difference(load_picture(data), flag) == 0


@pytest.mark.parametrize("kind", ["MPO", "GIF", "WEBP", "PNG"])
def test_the_frames_of_other_formats_are_not_pages(kind, flag, encode, difference):
    (picture,) = load_pages(encode(flag, kind, save_all=True, append_images=[flag.rotate(180)]))
    assert picture.page is None and difference(picture, flag) < 4


def test_no_effort_looks_at_more_than_is_decoded():
    assert max(effort.area for effort in EFFORTS.values()) <= loading.DETECTION_AREA


def test_an_open_file_is_read_from_its_start_and_left_open(flag, encode, tmp_path):
    (path := tmp_path / "flag.png").write_bytes(encode(flag, "PNG"))
    with path.open("rb") as file:
        for _ in range(2):
            assert np.array_equal(load_picture(file).pixels, load_picture(path).pixels)
    with path.open(encoding="latin-1") as file, pytest.raises(PictureError, match='"rb"'):
        load_picture(file)


def test_a_fourth_channel_is_padding_if_it_is_even_and_otherwise_transparency(flag, encode):
    bgra = np.array(flag.convert("RGBA"))[..., [2, 1, 0, 3]]
    for padding in (0, 255):
        bgra[..., 3] = padding
        assert np.array_equal(load_picture(bgra).pixels, bgra[..., :3])
    bgra[: len(bgra) // 2, :, 3] = 0
    saved = encode(Image.fromarray(bgra[..., [2, 1, 0, 3]]), "PNG")
    assert np.array_equal(load_picture(bgra).pixels, load_picture(saved).pixels)
