from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge_reader.finding.bands import make_bands, quads_of
from edge_reader.finding.propose.proposals import delaunay_neighbours, grow_bands


def edges_of(points, layers=None):
    layers = np.zeros(len(points), np.int32) if layers is None else np.int32(layers)
    first, neighbours = delaunay_neighbours(np.float32(points), layers)
    assert len(first) == len(points) + 1 and first[-1] == len(neighbours)
    return {(a, int(b)) for a in range(len(points)) for b in neighbours[first[a] : first[a + 1]]}


@given(st.integers(0, 2**32 - 1))
def test_points_with_an_empty_circle_between_them_are_neighbours(seed):
    """Every Gabriel edge is a Delaunay edge, and a planar graph has fewer than 3n edges."""
    rng = np.random.default_rng(seed)
    points = np.unique(rng.integers(0, 1200, (30, 2)), axis=0) / 2
    layers = rng.integers(0, 3, len(points))
    edges = edges_of(points, layers)
    for a, b in combinations(range(len(points)), 2):
        others = [c for c in range(len(points)) if layers[c] == layers[a] and c not in (a, b)]
        if layers[a] == layers[b] and all(
            (points[a] - points[c]) @ (points[b] - points[c]) > 0 for c in others
        ):
            assert {(a, b), (b, a)} <= edges
    assert all(layers[a] == layers[b] for a, b in edges)
    assert len(edges) < 2 * 3 * len(points)


def test_points_on_one_line_are_chained_though_they_make_no_triangle():
    assert edges_of([[x, 7] for x in (0, 10, 20, 30)]) == {(0, 1), (1, 0), (1, 2), (2, 1), (2, 3), (3, 2)}


def test_equal_points_and_too_few_points_are_no_error():
    assert edges_of([[5, 5], [5, 5], [9, 5]]) == {(0, 2), (2, 0)}
    assert edges_of([[5, 5], [5, 5]]) == edges_of([[5, 5]]) == set()


def letters(angle, pitch, count=6):
    along = (np.arange(count) - (count - 1) / 2) * pitch
    x, y = 300 + along * np.cos(angle), 200 + along * np.sin(angle)
    return quads_of(make_bands([[x[i], y[i], angle, 16, 24, 0] for i in range(count)]))


def proposals_for(blobs, most=100):
    text = np.ones(len(blobs), np.float32)
    return grow_bands(blobs, text, text[:, None].copy(), 0.5, most)[0]


@pytest.mark.parametrize("degrees", [0, 20, -35, 60, 90])
@pytest.mark.parametrize("pitch", [22, 60])
def test_a_row_is_proposed_whole_at_any_angle_and_spacing(blobs_in, degrees, pitch):
    bands = proposals_for(blobs_in(letters(np.radians(degrees), pitch)))
    longest = bands[bands["length"].argmax()]
    assert np.degrees(longest["angle"]) == pytest.approx(degrees, abs=3)
    assert longest["length"] == pytest.approx(5 * pitch + 16, abs=7)
    assert longest["height"] == pytest.approx(24, rel=0.25)


def test_the_cap_on_proposals_holds(blobs_in):
    rows = [letters(0, 22) + np.array([0, shift]) for shift in range(-160, 160, 40)]
    assert len(proposals_for(blobs_in(np.concatenate(rows)), most=5)) == 5


@pytest.mark.parametrize(("gap", "is_whole"), [(3, True), (4, False)])
def test_a_row_is_proposed_across_gaps_of_three_heights_and_no_more(blobs_in, gap, is_whole):
    bands = proposals_for(blobs_in(letters(0, 16 + 24 * gap, count=3)))
    assert (bands["length"].max() > 2 * 24 * gap) == is_whole
