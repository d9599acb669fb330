import numpy as np
import pytest

from edge_reader import Detector

KINDS = [
    *("trilingual", "side_by_side", "wide_spacing", "far_fields", "perspective", "tilted", "sideways"),
    *("vertical", "lone_digit", "dot_matrix", "two_polarities", "glare", "shadow", "motion_blur"),
    *("low_light", "equal_luma", "tiny_text", "huge_text", "columns", "pictograms"),
    *("justified", "size_jump"),
]


@pytest.fixture(scope="module")
def detector():
    return Detector()


def is_right(lines, quads, scripts):
    """The right scripts in the right order, and every corner within 0.6 of the line's thickness."""
    thickness = np.linalg.norm(quads - np.roll(quads, 1, 1), axis=2).min(1)
    return [line.script for line in lines] == scripts and all(
        np.linalg.norm(np.array([line.quad for line in lines]) - quads, axis=2).max(1) < 0.6 * thickness
    )


@pytest.mark.parametrize("kind", KINDS)
def test_most_signs_of_each_kind_are_exactly_right(detector, sign, kind):
    signs = [sign(kind, seed) for seed in range(4)]
    assert sum(is_right(detector.detect(pixels).lines, *truth) for pixels, *truth in signs) >= 3


def test_quads_narrow_under_perspective(detector, sign):
    def taper(quad):
        return np.log(
            np.linalg.norm(np.subtract(quad[3], quad[0])) / np.linalg.norm(np.subtract(quad[2], quad[1]))
        )

    missed = wanted = 0
    for pixels, quads, _ in (sign("perspective", seed) for seed in range(6)):
        lines = detector.detect(pixels).lines
        for quad in quads:
            nearest = min(lines, key=lambda line, quad=quad: np.abs(line.quad - quad).sum())
            missed, wanted = missed + abs(taper(nearest.quad) - taper(quad)), wanted + abs(taper(quad))
    assert missed < 0.8 * wanted
