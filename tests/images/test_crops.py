import cv2
import numpy as np
import pytest

from edge_reader.images import Picture
from edge_reader.images.crops import LONGEST, MARGIN, straighten
from edge_reader.result import Line, Script, as_quad

QUAD = np.float32([(300, 60), (380, 330), (310, 360), (200, 90)])  # runs down the picture, in perspective


def line_at(quad, vertical=False):
    return Line(as_quad(quad), Script.LATIN, 1.0, vertical)


@pytest.mark.parametrize("reduction", [1, 2])
def test_each_corner_lands_in_its_place_even_in_a_picture_decoded_small(reduction):
    shades = np.kron(np.uint8([[60, 120], [240, 180]]), np.ones((50, 150), np.uint8))
    to_scene = cv2.getPerspectiveTransform(np.float32([(0, 0), (300, 0), (300, 100), (0, 100)]), QUAD)
    scene = cv2.warpPerspective(shades, to_scene, (500, 400))[::reduction, ::reduction].copy()
    crop = straighten(Picture(scene, 500, 400), line_at(QUAD), 62)
    inset = round(62 * MARGIN / (1 + 2 * MARGIN)) + 3
    assert len(crop) == 62
    corners = crop[[inset, inset, -inset, -inset], [inset, -inset, -inset, inset]]
    assert corners.tolist() == pytest.approx([60, 120, 180, 240], abs=10)
    assert crop[[0, -1]].max() == 0


def test_a_column_stays_upright_and_is_sized_by_its_width():
    picture = Picture(np.zeros((400, 400, 3), np.uint8), 400, 400)
    column = line_at([(50, 50), (100, 50), (100, 350), (50, 350)], vertical=True)
    assert straighten(picture, column).shape == (312, 62, 3)
    assert straighten(picture, column, 31).shape == (156, 31, 3)


@pytest.mark.parametrize("height", [200, 60, 20])
def test_shrinking_keeps_thin_strokes_from_vanishing_or_clotting(height):
    stripes = np.zeros((800, 1200), np.uint8)
    stripes[:, ::4] = 255
    line = line_at([(100, 100), (1100, 100), (1100, 700), (100, 700)])
    crop = straighten(Picture(stripes, 1200, 800), line, height)
    assert np.abs(crop[:, 1:-1] - 64.0).max() < 32


@pytest.mark.parametrize(
    "quad", [[(5, 5)] * 4, [(0, 5), (9e4, 5), (9e4, 5), (0, 5)], [(-90, -30), (-9, -30), (-9, -9), (-90, -9)]]
)
def test_a_quad_that_is_flat_or_outside_still_gives_a_bounded_crop(quad):
    crop = straighten(Picture(np.zeros((20, 20), np.uint8), 20, 20), line_at(quad), 64)
    assert crop.size > 0
    assert max(crop.shape) <= LONGEST
