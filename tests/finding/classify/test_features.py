import cv2
import numpy as np
import pytest

from edge_reader.finding.blobs.ink import DARK, LIGHT, Layer, find_ink
from edge_reader.finding.blobs.table import Blobs, find_components
from edge_reader.finding.classify.features import GROUPS, describe, feature_names
from edge_reader.finding.scaling import build_pyramid


def features_of(ink, polarity=DARK):
    pyramid = build_pyramid(220 - 180 * ink if polarity == DARK else 35 + 180 * ink, ink.shape[::-1])
    blobs = Blobs.of(*find_components([Layer(polarity * ink, 0)]), pyramid)
    return dict(zip(feature_names(list(GROUPS)), describe(blobs, pyramid, list(GROUPS)).T, strict=True))


def ring():
    ink = np.zeros((80, 200), np.uint8)
    ink[20:50, 20:44] = 1
    ink[24:46, 24:40] = 0
    return ink


@pytest.fixture(scope="module")
def clutter():
    pixels = cv2.resize(np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8), (163, 121))
    pyramid = build_pyramid(pixels, (163, 121))
    return Blobs.of(*find_components(find_ink(pyramid).layers), pyramid), pyramid


@pytest.mark.parametrize("group", GROUPS)
def test_each_group_gives_a_finite_number_for_each_name(clutter, group):
    blobs, pyramid = clutter
    for some in (blobs, blobs.take(np.empty(0, int))):
        rows = describe(some, pyramid, [group])
        assert rows.shape == (len(some), len(GROUPS[group].names))
        assert np.isfinite(rows).all()


def test_a_ring_has_its_size_its_stroke_and_one_hole():
    names = [
        "geometry.width",
        "geometry.height",
        "geometry.stroke",
        "geometry.holes",
        "colour.step",
        "layout.4",
    ]
    features = features_of(ring())
    assert [features[name][0] for name in names] == pytest.approx([24, 30, 4, 1, -180, 0])


def test_both_polarities_have_the_same_shape_features():
    dark, light = features_of(ring(), DARK), features_of(ring(), LIGHT)
    for name in feature_names(["geometry", "hog", "layout", "histogram", "gabor"]):
        assert dark[name] == pytest.approx(light[name], abs=1e-4), name


def test_edge_directions_and_the_ink_grid_agree_with_numpy(clutter):
    blobs, pyramid = clutter
    hog, layout = describe(blobs, pyramid, ["hog"]), describe(blobs, pyramid, ["layout"])
    np.testing.assert_allclose(layout.sum(1), 1, atol=1e-4)
    for component, bins in zip(blobs.components[::7], hog[::7, :8], strict=True):
        plane = np.pad(pyramid.levels[component["level"]][component["plane"]].astype(int), 1, "edge")
        runs = np.array(blobs.runs[component["first_run"] :][: component["runs"]].tolist()) + 1
        y, x = (
            np.array([(y, x) for y, a, b in runs for x in range(a, b) if 1 < x < plane.shape[1] - 2])
            .reshape(-1, 2)
            .T.astype(int)
        )
        dx, dy = plane[y, x + 1] - plane[y, x - 1], plane[y + 1, x] - plane[y - 1, x]
        nearest = np.round(np.arctan2(dy, dx) / (np.pi / 4)).astype(int)
        # The kernel's diagonal bins begin at a slope of 2/5, a little before 22.5 degrees.
        slope = np.minimum(abs(dx), abs(dy)) / np.maximum(np.maximum(abs(dx), abs(dy)), 1)
        is_diagonal = (slope > 0.4) | ((slope == 0.4) & (abs(dy) > abs(dx)))
        diagonal = np.floor(np.arctan2(dy, dx) / (np.pi / 2)).astype(int) * 2 + 1
        octant = np.where(is_diagonal, diagonal, nearest) + 4 * (component["polarity"] == LIGHT)
        expected = np.bincount(octant % 8, abs(dx) + abs(dy), 8)
        np.testing.assert_allclose(bins, expected / (expected.sum() + 1), atol=1e-5)


def test_context_tells_a_blob_with_a_twin_from_one_alone():
    features = features_of(ring() + np.roll(ring(), 30, 1) + np.roll(ring(), 150, 1))
    assert features["context.alike"].tolist() == [1, 1, 0]


def test_gabor_responds_to_the_direction_of_the_strokes():
    comb = np.zeros((80, 80), np.uint8)
    comb[20:50, 20:50] = np.arange(30) % 8 < 4
    comb[20, 20:48] = 1
    upright, lying = features_of(comb), features_of(np.ascontiguousarray(comb.T))
    assert upright["gabor.4px_0"][0] > 2 * upright["gabor.4px_90"][0]
    assert lying["gabor.4px_90"][0] > 2 * lying["gabor.4px_0"][0]
