"""The decoder for a camera's JPEG, held to libjpeg."""

import io
import re

import cv2
import numpy as np
import pytest
from PIL import Image

from edge_reader.errors import PictureError
from edge_reader.images import load_picture, loading
from edge_reader.images._jpeg import SLACK, unstuff
from edge_reader.images.files import UnusualFileError
from edge_reader.images.jpeg import IndexedJpeg
from edge_reader.images.metadata import TURNS
from edge_reader.images.turning import Turn

SAMPLINGS = [getattr(cv2, f"IMWRITE_JPEG_SAMPLING_FACTOR_{name}") for name in (444, 422, 440, 420, 411)]


@pytest.fixture
def scene():
    """BGR with smooth colours and, in its upper half, heavy grain, which fills every place of the zigzag."""
    rng = np.random.default_rng(0)
    colours = cv2.resize(rng.uniform(70, 180, (3, 4, 3)), (149, 107), interpolation=cv2.INTER_CUBIC)
    colours[:50] += rng.uniform(-50, 50, (50, 149, 1))
    return colours.astype(np.uint8)


def opened(data, turn=None):
    return IndexedJpeg(Image.open(io.BytesIO(data)), turn or Turn())


def saved(scene, **options):
    flags = [(getattr(cv2, f"IMWRITE_JPEG_{name.upper()}"), value) for name, value in options.items()]
    return cv2.imencode(".jpg", scene, [number for flag in flags for number in flag])[1].tobytes()


@pytest.mark.parametrize("sampling", SAMPLINGS)
@pytest.mark.parametrize(
    "options", [{"quality": 100}, {"quality": 90, "optimize": 1}, {"quality": 75, "rst_interval": 3}]
)
def test_each_size_is_the_mean_of_libjpegs_pixels(scene, sampling, options):
    data = saved(scene, sampling_factor=sampling, **options)
    full, jpeg = Image.open(io.BytesIO(data)), opened(data)
    for factor in (8, 4, 2, 1):
        got, wanted = jpeg.whole(factor).astype(int), np.asarray(full.reduce(factor))[..., ::-1]
        error = np.abs(got - wanted)[:-1, :-1]  # The last pixels reach into the encoder's padding.
        # libjpeg enlarges colour more coarsely, most of all for 4:1:1.
        assert got.shape == wanted.shape and error.mean() < 1 and error.max() <= 10


@pytest.mark.parametrize("orientation", TURNS)
def test_a_part_is_that_part_of_the_whole_and_both_are_upright(scene, orientation):
    data, turn = saved(scene, rst_interval=7), TURNS[orientation]
    stored, jpeg = opened(data).whole(1), opened(data, turn)
    assert np.array_equal(jpeg.whole(2), turn.upright(opened(data).whole(2)))
    for left, top, right, bottom in [(37, 50, 120, 81), (148, 106, 149, 107), (16, 32, 48, 48)]:
        part = jpeg.part(1, (left, top, right, bottom))
        assert np.array_equal(part, turn.upright(stored[top:bottom, left:right])) and part[0].flags.contiguous


def test_stuffing_and_restart_markers_are_taken_out_up_to_the_end():
    pieces = [b"\xff\x00", b"\xff\xd0", b"\xff\xd7", b"\x00", b"\xd9", b"abc"]
    scan = b"".join(pieces[index] for index in np.random.default_rng(0).integers(0, len(pieces), 300))
    wanted = re.sub(b"\xff[\xd0-\xd7]|(\xff)\x00", rb"\1", scan)
    assert unstuff(memoryview(scan + b"\xff\xd9more\xff\x00")).tobytes() == wanted + bytes(SLACK)


@pytest.mark.parametrize(
    ("mode", "options"),
    [("L", {}), ("CMYK", {}), ("RGB", {"progressive": True}), ("RGB", {"keep_rgb": True})],
)
def test_other_kinds_are_left_to_pillow(mode, options, flag, encode, monkeypatch):
    monkeypatch.setattr(loading, "DETECTION_AREA", 48 * 32)
    monkeypatch.setattr(loading, "FIRST_PIXELS", 48 * 32)
    data = encode(flag.convert(mode), "JPEG", **options)
    with pytest.raises(UnusualFileError):
        opened(data)
    wanted = np.asarray(flag.convert(mode).convert("RGB").reduce(2))[..., ::-1]
    assert np.abs(np.atleast_3d(load_picture(data).pixels).astype(int) - wanted).mean() < 4
    assert load_picture(data, full_size=True, lazily=True).pixels.shape[:2] == (64, 96)


@pytest.mark.parametrize("lost", [3, 40, 2000])
def test_a_file_that_is_cut_off_is_refused(scene, lost, monkeypatch):
    monkeypatch.setattr(loading, "DETECTION_AREA", 48 * 32)
    with pytest.raises(PictureError, match="ends before"):
        load_picture(saved(scene)[:-lost], full_size=True, lazily=True)
    with pytest.raises(PictureError, match="ends before"):
        load_picture(saved(scene)[:-lost])


def test_a_damaged_file_gives_a_picture_or_an_error(scene, monkeypatch):
    monkeypatch.setattr(loading, "DETECTION_AREA", 48 * 32)
    rng, outcomes = np.random.default_rng(0), set()
    for _ in range(100):
        data = np.frombuffer(saved(scene, rst_interval=5), np.uint8).copy()
        data[rng.integers(170, rng.choice([650, len(data)]))] = rng.integers(256)
        try:
            outcomes.add(load_picture(data.tobytes()).pixels.shape[2])
        except PictureError:
            outcomes.add(None)
    assert outcomes == {3, None}
