"""A frame's geometry against NumPy and OpenCV."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader.images import Frame, stretch_of
from edge_reader.images.crops import SQUARE
from edge_reader.result import Line, Script, as_quad

seeds, shares = st.integers(0, 2**32 - 1), st.floats(-0.5, 1.5)


@given(seeds, st.integers(-4, 4), shares, shares)
def test_a_frame_measures_and_interpolates_its_corners(seed, first, x, y):
    quad = SQUARE * (200, 40) + np.random.default_rng(seed).uniform(-12, 12, (4, 2))
    frame, corners = Frame.of(quad, first), np.roll(quad, -first, axis=0)
    sides = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    assert (frame.corners == corners).all() and frame.quad == as_quad(corners)
    assert frame.size == pytest.approx(sides.reshape(2, 2).mean(0))
    assert frame.box == (*corners.min(0), *corners.max(0))
    weights = (1 - x) * (1 - y), x * (1 - y), x * y, (1 - x) * y
    assert frame.at(x, y) == pytest.approx(complex(*np.dot(weights, corners)))
    to_picture = cv2.getPerspectiveTransform(np.float32(SQUARE * (90, 32) - 0.5), np.float32(corners - 0.5))
    assert frame.homography(90, 32) / frame.homography(90, 32)[2, 2] == pytest.approx(to_picture, abs=1e-3)
    assert frame.moved((3, 4), (2, 0.5)).corners == pytest.approx((corners - (3, 4)) * (2, 0.5))


def test_margins_are_in_heights():
    frame = Frame.between(10 + 30j, 210 + 30j, 40j).with_margins(0.25, 0.5)
    assert frame.box == pytest.approx((-10, 0, 230, 60))


@pytest.mark.parametrize("vertical", [False, True])
def test_a_stretch_of_a_line_follows_its_perspective(vertical):
    corners = np.float32([(0, 0), (300, 20), (300, 60), (0, 80)])
    part = np.float32([SQUARE * (0.3, 1) + (0.2, 0)])
    (wanted,) = cv2.perspectiveTransform(part, cv2.getPerspectiveTransform(SQUARE, corners))
    line = Line(as_quad(np.roll(corners, vertical, axis=0)), Script.HAN, 1, vertical)
    assert stretch_of(line, 0.2, 0.5) == pytest.approx(np.roll(wanted, vertical, axis=0), abs=0.06)
