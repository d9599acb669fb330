from itertools import combinations, pairwise

import cv2
import numpy as np
import pytest

from edge_reader import Detector
from edge_reader.demo import PICTURE
from edge_reader.finding.bands import make_bands
from edge_reader.finding.blobs.ink import DARK, find_ink
from edge_reader.finding.blobs.table import Blobs, find_components
from edge_reader.finding.classify.cascade import Likely
from edge_reader.finding.fit.characters import cheapest_path, find_characters
from edge_reader.finding.fit.terms import Candidates
from edge_reader.finding.scaling import build_pyramid
from edge_reader_export.labels import read_icdar

SIDE, HEIGHT = 400, 40
# Strokes as left, top, right, bottom, in a line that is HEIGHT high.
SYLLABLE = [(0, 0, 18, 20), (28, 0, 33, 24), (4, 30, 33, 40)]  # three blobs, with a gap from top to middle
OPEN_SYLLABLE = [(0, 4, 20, 34), (28, 0, 33, 40)]  # two blobs, with a gap all the way down
LETTER = [(0, 0, 22, 40)]


def row(strokes, pitch, count):
    return [(a + k * pitch, b, c + k * pitch, d) for k in range(count) for a, b, c, d in strokes]


def characters_of(strokes, script, degrees=0, vertical=False):
    """Draws a turned line, and gives its characters' boxes in the line's own frame, as the strokes are."""
    length = max(right for _, _, right, _ in strokes)
    turn, middle, centre = np.exp(1j * np.radians(degrees)), complex(length, HEIGHT) / 2, SIDE * (0.5 + 0.5j)
    pixels = np.full((SIDE, SIDE), 230, np.uint8)
    for a, b, c, d in strokes:
        corners = (np.array([a + 1j * b, c + 1j * b, c + 1j * d, a + 1j * d]) - middle) * turn + centre
        cv2.fillConvexPoly(pixels, np.int32((corners.view(float).reshape(4, 2) - 0.5).round()), 20)
    pyramid = build_pyramid(pixels, (SIDE, SIDE))
    blobs = Blobs.of(*find_components(find_ink(pyramid).layers), pyramid)
    is_dark = blobs.components["polarity"] == DARK
    band = make_bands([[SIDE / 2, SIDE / 2, np.radians(degrees), length + 4, HEIGHT + 4, 0]])
    line = Candidates(band, np.ones(1), np.ones((1, 1)), np.array([vertical]))
    (quads,) = find_characters(
        line, [script], blobs, Likely(blobs.take(is_dark), np.zeros((is_dark.sum(), 1)), None)
    )
    corners = (quads @ [1, 1j] - centre) / turn + middle
    return np.ascontiguousarray(corners[:, [0, 2]]).view(float)


@pytest.mark.parametrize("degrees", [0, -20, 45, 90, 180])
@pytest.mark.parametrize("syllable", [SYLLABLE, OPEN_SYLLABLE])
def test_a_syllable_is_one_box_at_any_angle(syllable, degrees):
    boxes = characters_of(row(syllable, 42, 5), "hangul", degrees)
    np.testing.assert_allclose(boxes, row([(0, 0, 33, 40)], 42, 5), atol=3)


def test_the_same_strokes_are_separate_letters_in_latin():
    assert len(characters_of(row(OPEN_SYLLABLE, 42, 4), "latin")) == 8


def test_stacked_letters_may_be_as_long_as_their_column_is_wide():
    assert len(characters_of(row(OPEN_SYLLABLE, 42, 4), "latin", 90, vertical=True)) == 4


def test_letters_that_touch_are_divided():
    boxes = characters_of([*row(LETTER, 27, 4), (0, 37, 103, 40)], "latin")
    np.testing.assert_allclose(boxes, row(LETTER, 27, 4), atol=7)


def test_a_line_without_blobs_has_no_characters():
    pyramid = build_pyramid(np.zeros((50, 50), np.uint8), (50, 50))
    blobs = Blobs.of(*find_components([]), pyramid)
    line = Candidates(make_bands([[25, 25, 0, 40, 10, 0]]), np.ones(1), np.ones((1, 1)), np.zeros(1, bool))
    assert find_characters(line, ["latin"], blobs, Likely(blobs, np.empty((0, 1)), None))[0].shape == (
        0,
        4,
        2,
    )


@pytest.mark.parametrize("seed", range(30))
def test_the_path_is_the_cheapest_of_all(seed):
    rng = np.random.default_rng(seed)
    last, reach = rng.integers(1, 8), 3
    prices, entry = rng.random((last + 1, last + 1, 2)), rng.random(2)
    nodes = np.arange(1, last + 1)[:, None]
    origins = np.maximum(nodes - np.arange(1, reach + 1), 0)

    def cost(path):
        return (entry + sum(prices[a, b] for a, b in pairwise(path))).min()

    paths = [[0, *inner, last] for count in range(last) for inner in combinations(range(1, last), count)]
    best = min((path for path in paths if np.diff(path).max() <= reach), key=cost)
    assert cheapest_path(prices[origins, nodes], origins, entry) == best


def test_the_demo_sign_has_about_as_many_boxes_as_characters_and_the_same_lines():
    lines, plain = Detector(characters=True).detect(PICTURE).lines, Detector().detect(PICTURE).lines
    assert [line.quad for line in lines] == [line.quad for line in plain]
    assert all(line.characters is None for line in plain)
    centres = np.mean([quad for line in lines for quad in line.characters], 1).tolist()
    for label in read_icdar(PICTURE.with_suffix(".txt")):
        inside = sum(cv2.pointPolygonTest(label.quad, centre, False) > 0 for centre in centres)
        least, most = sum(map(str.isalnum, label.text)), len(label.text.replace(" ", ""))
        assert least - 1 <= inside <= most + 1, label.text
