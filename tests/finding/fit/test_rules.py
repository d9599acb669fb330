import cv2
import numpy as np
import pytest

from edge_reader.finding.bands import bands_of, quads_of
from edge_reader.finding.fit.rules import split_at_rules
from edge_reader.finding.fit.terms import Candidates
from edge_reader.finding.pipeline import Finder
from edge_reader.finding.scaling import build_pyramid

GROUND, INK = 60, 235
WORDS = (("HARBOUR", 60), ("MUSEUM", 350), ("PARKING", 630))
INKED = [(x + 10, x + 236) for _, x in WORDS]
RULES = (322, 600)


def board(rules=RULES, reach=70, thickness=3, grey=INK, lean=0):
    """Three words about a height apart, on a line whose middle is at y = 340."""
    pixels = np.full((720, 960), GROUND, np.uint8)
    for word, x in WORDS:
        mask = np.zeros((200, 900), np.uint8)
        cv2.putText(mask, word, (20, 140), cv2.FONT_HERSHEY_DUPLEX, 3, 255, 8, cv2.LINE_AA)
        left, top, width, height = cv2.boundingRect(mask)
        ink = cv2.resize(
            mask[top : top + height, left : left + width], (226, 50), interpolation=cv2.INTER_AREA
        )
        pixels[315:365, x + 10 : x + 236] = GROUND + ink / 255 * (INK - GROUND)
    for x in rules:
        cv2.line(pixels, (x + lean, 340 - reach), (x - lean, 340 + reach), grey, thickness, cv2.LINE_AA)
    return pixels


def spans(pixels, degrees=0, stop=875):
    """From where to where each part of one line across the board runs."""
    turn = cv2.getRotationMatrix2D((480, 340), degrees, 1)
    pixels = cv2.warpAffine(pixels, turn, (960, 720), borderMode=cv2.BORDER_REPLICATE)
    quad = np.float32([[(62, 310), (stop, 310), (stop, 370), (62, 370)]])
    line = Candidates(
        bands_of(cv2.transform(quad, turn) / 1.5), np.ones(1), np.ones((1, 4)), np.zeros(1, bool)
    )
    parts, scripts = split_at_rules(line, np.array([2]), build_pyramid(pixels, (640, 480)))
    assert scripts.tolist() == [2] * len(parts)
    return cv2.transform(1.5 * quads_of(parts.bands), cv2.invertAffineTransform(turn))[:, :2, 0]


@pytest.mark.parametrize("degrees", [0, 17, 90])
@pytest.mark.parametrize("rule", [{}, {"thickness": 2}, {"thickness": 8}, {"lean": 12}, {"grey": 170}])
def test_each_rule_ends_a_line_at_its_ink(rule, degrees):
    for pixels in (board(**rule), 255 - board(**rule)):
        np.testing.assert_allclose(spans(pixels, degrees), INKED, atol=10)


def test_a_line_that_overshoots_onto_a_rule_is_trimmed():
    np.testing.assert_allclose(spans(board(), stop=625), INKED[:2], atol=10)


@pytest.mark.parametrize(
    "other",
    [{"rules": ()}, {"reach": 30}, {"grey": GROUND + 30}, {"rules": (180, 455)}],
    ids=["nothing", "a letter I", "a faint seam", "a pole before a word"],
)
def test_other_strokes_split_nothing(other):
    np.testing.assert_allclose(spans(board(**other)), [(62, 875)], atol=0.1)


def test_the_finder_gives_a_line_for_each_name_between_rules():
    quads = np.array([line.quad for line in Finder().detect(board(thickness=2, grey=190)).lines])
    np.testing.assert_allclose(quads[:, :2, 0], INKED, atol=24)
