import cv2
import numpy as np
import pytest

from edge_reader.images import Frame, load_picture
from edge_reader.images.crops import SQUARE
from edge_reader.reading import Reader, strips
from edge_reader.reading.flicker import without_stripes


def frame_of(line):
    return Frame.of_line(line).with_margins(strips.SIDE_MARGIN, strips.END_MARGIN)


def striped(pixels, phase=0, light=0.28):
    is_dim = (np.arange(len(pixels)) + phase) % 22 < 9
    return np.uint8(pixels * np.where(is_dim, light, 1)[:, None, None])


@pytest.mark.parametrize("degrees", [0, 15])
def test_stripes_are_undone_on_a_level_or_tilted_line(sign, degrees):
    picture, line = sign("Departures", degrees=degrees)
    frame = frame_of(line)
    even = strips.cut(*without_stripes(striped(picture.pixels), frame))
    assert np.abs(even.astype(int) - strips.cut(picture.pixels, frame)).mean() < 8


@pytest.mark.parametrize(("ink", "board"), [("black", "white"), ("orange", "black")])
def test_an_evenly_lit_line_has_no_stripes(sign, ink, board):
    picture, line = sign("Departures", ink=ink, board=board)
    assert without_stripes(picture.pixels, frame_of(line)) is None


@pytest.mark.parametrize("shift", [(-900, 0), (0, -900), (900, 0), (0, 900), (-330, -340)])
def test_a_frame_may_lie_outside_the_picture(shift):
    frame = Frame.of(SQUARE * (200, 40) + (250, 330) + shift)
    assert without_stripes(np.full((700, 700), 90, np.uint8), frame) is None


def test_the_patch_of_a_huge_line_is_shrunk(sign):
    picture, line = sign("Departures")
    pixels = cv2.resize(striped(picture.pixels), None, fx=8, fy=8)
    frame = frame_of(line)
    patch, within = without_stripes(pixels, Frame.of(8 * frame.corners))
    assert len(patch) < 4 * strips.HEIGHT
    assert np.abs(strips.cut(patch, within).astype(int) - strips.cut(picture.pixels, frame)).mean() < 15


@pytest.mark.parametrize(("text", "vertical"), [("Железнодорожный", False), ("東京駅", True)])
def test_a_foreign_line_or_a_column_is_left_as_it_is(sign, monkeypatch, text, vertical):
    picture, line = sign(text, "other", ink="orange", board="black", vertical=vertical)
    reader, asked = Reader(), []
    reader.recogniser.calibration = {"constant": -1}
    monkeypatch.setattr("edge_reader.reading.reader.without_stripes", lambda *given: asked.append(given))
    reader.read(load_picture(striped(picture.pixels, light=0.6)), [line])
    assert not asked
