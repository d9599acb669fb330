"""Each kernel on inputs of every shape. A kernel checks no index, so a slip there would crash.

The kernels that label and threshold ink have their own such tests in blobs/test_table.py.
"""

from unittest.mock import patch

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from edge_reader.finding.bands import make_bands
from edge_reader.finding.blobs.ink import DARK, find_ink
from edge_reader.finding.blobs.table import Blobs, find_components
from edge_reader.finding.classify import _describe
from edge_reader.finding.classify.features import GROUPS, describe
from edge_reader.finding.fit._members import find_members
from edge_reader.finding.fit._rules import find_rules
from edge_reader.finding.paper._merge import find_groups
from edge_reader.finding.paper.signboard import _facilities, _planes, _regions, _superpixels, _threshold
from edge_reader.finding.propose import proposals
from edge_reader.finding.propose.proposals import grow_bands
from edge_reader.finding.scaling import build_pyramid
from edge_reader.finding.tables import BAND, as_matrix, join, take
from edge_reader.finding.verify import strips
from edge_reader.finding.verify._trace_lines import trace_lines
from edge_reader.workers import Workers

THREADS = Workers(3)
quickly = settings(max_examples=40)
generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)
sides = st.integers(1, 120)
any_float = st.floats(width=32) | st.floats(-300, 300, width=32)
wild_bands = arrays(np.float32, st.tuples(st.integers(0, 6), st.just(6)), elements=any_float).map(make_bands)


@st.composite
def scenes(draw):
    """The blobs and the pyramid of a blotchy picture, grey or in colour."""
    size, rng = (draw(sides), draw(sides)), draw(generators)
    blotches = rng.integers(0, 256, (*rng.integers(1, 30, 2), *draw(st.sampled_from([(), (3,)]))), np.uint8)
    pyramid = build_pyramid(cv2.resize(blotches, size), size)
    return Blobs.of(*find_components(find_ink(pyramid).layers), pyramid), pyramid


def mask_of(blobs, index):
    blob = blobs.components[index]
    mask = np.zeros((blob["bottom"] - blob["top"], blob["right"] - blob["left"]), bool)
    for y, start, stop in blobs.runs[blob["first_run"] :][: blob["runs"]].tolist():
        mask[y - blob["top"], start - blob["left"] : stop - blob["left"]] = True
    return mask


@given(wild_bands, wild_bands, generators)
def test_take_and_join_do_what_numpy_does(first, second, rng):
    both = join(first, second[::-1])
    assert (both.dtype, both.tobytes()) == (BAND, np.concatenate([first, second[::-1]]).tobytes())
    for rows in (rng.random(len(both)) < 0.5, rng.permutation(len(both))):
        assert take(both, rows).tobytes() == both[rows].tobytes()


@quickly
@given(scenes())
def test_a_blob_is_measured_within_its_box_and_its_planes(scene):
    blobs, pyramid = scene
    np.testing.assert_allclose(blobs.centres, blobs.quads.mean(1))
    for blob, measured in zip(blobs.components, blobs.properties, strict=True):
        plane = pyramid.levels[blob["level"]][blob["plane"]]
        box = plane[blob["top"] : blob["bottom"], blob["left"] : blob["right"]]
        assert box.min() <= measured["ink"][blob["plane"]] <= box.max()
        assert plane.min() <= measured["ground"][blob["plane"]] <= plane.max()


@quickly
@given(scenes())
def test_features_are_finite_and_agree_with_the_blobs_pixels(scene):
    blobs, pyramid = scene
    assert np.isfinite(describe(blobs, pyramid, list(GROUPS))).all()
    geometry = _describe.geometry(blobs.components, blobs.runs, blobs.properties)
    layout, patches = (
        _describe.layout(blobs.components, blobs.runs),
        _describe.patches(blobs.components, pyramid.planes, 1),
    )
    for index, blob in enumerate(blobs.components[:10]):
        mask = mask_of(blobs, index)
        holes = cv2.connectedComponents(np.uint8(~np.pad(mask, 1)), connectivity=4)[0] - 2
        assert (geometry["holes"][index], geometry["fill"][index]) == pytest.approx((holes, mask.mean()))
        assert layout[index].reshape(3, 3).sum(0) == pytest.approx(
            mask.sum(0).repeat(3).reshape(3, -1).sum(1) / (3 * mask.sum()), abs=1e-4
        )
        plane = pyramid.levels[blob["level"]][blob["plane"]]
        middle = plane[(blob["top"] + blob["bottom"]) // 2, (blob["left"] + blob["right"]) // 2]
        assert patches[index, 0, 0] == (255 - middle if blob["polarity"] == DARK else middle)


@quickly
@given(scenes())
def test_the_grid_finds_every_neighbour_in_a_blobs_layer(scene):
    blobs, _ = scene
    distances = abs(blobs.centres[:, None] - blobs.centres).max(2, initial=0)
    is_near = distances < np.float32(1.8) * blobs.properties["size"][:, None]
    expected = (is_near & (blobs.layers[:, None] == blobs.layers)).sum(1) - 1
    assert _describe.context(blobs.components, blobs.properties)["neighbours"].tolist() == expected.tolist()


@quickly
@given(scenes())
def test_a_merged_group_is_of_one_layer_and_nearly_square(scene):
    blobs, _ = scene
    groups = find_groups(blobs.components)
    assert len(groups) <= len(blobs)
    for group in (row[row >= 0] for row in groups):
        extent = np.ptp(blobs.quads[group].reshape(-1, 2), axis=0)
        assert (len(set(group)), len(set(blobs.layers[group]))) == (len(group), 1)
        assert len(group) > 1 and extent.min() >= 0.75 * extent.max()


@quickly
@given(scenes(), generators, st.integers(0, 60))
def test_grown_bands_are_capped_finite_and_average_their_blobs_evidence(scene, rng, most):
    blobs, _ = scene
    text, evidence = rng.random(len(blobs), np.float32), np.full((len(blobs), 1), 7, np.float32)
    bands, summaries = grow_bands(blobs, text, evidence, 0.3, most)
    assert min(most, (text >= 0.3).any()) <= len(bands) <= most
    assert np.isfinite(as_matrix(bands)).all() and np.isfinite(summaries).all()
    assert (bands["length"] > 0).all() and (bands["height"] > 0).all()
    np.testing.assert_allclose(summaries[:, -1], 7, rtol=1e-4)


@quickly
@given(scenes(), generators, st.sampled_from([5, 1000]))
def test_bands_that_threads_grow_are_the_same(scene, rng, most):
    blobs, _ = scene
    inputs = blobs, rng.random(len(blobs), np.float32), rng.random((len(blobs), 2), np.float32), 0.3, most
    with patch.object(proposals, "LEAST_SHARED", 1):
        alone, shared = grow_bands(*inputs), grow_bands(*inputs, THREADS)
    assert [table.tobytes() for table in shared] == [table.tobytes() for table in alone]


@given(scenes(), wild_bands)
def test_any_band_has_real_blobs_as_members_each_once(scene, bands):
    blobs, _ = scene
    pairs = find_members(bands, blobs.properties, 0.5)[["line", "blob"]].tolist()
    assert len(set(pairs)) == len(pairs)
    assert all(0 <= line < len(bands) and 0 <= blob < len(blobs) for line, blob in pairs)


@given(scenes(), wild_bands, generators)
def test_any_band_gives_a_strip_that_ends_in_one_blank_column(scene, bands, rng):
    columns = rng.integers(2, 40, len(bands), np.int32)
    pixels = strips.sample(scene[1].planes, bands, columns)
    is_blank = np.isin(np.arange(columns.sum()), columns.cumsum() - 1).repeat(strips.STRIDE)
    assert pixels.shape == (strips.ROWS, len(is_blank), 2)
    assert ((pixels == 0) == is_blank[:, None]).all()


@quickly
@given(scenes(), wild_bands)
def test_any_band_has_its_rules_in_order(scene, bands):
    rules = find_rules(scene[1].planes, bands)
    assert rules == sorted(rules)
    assert all(0 <= line < len(bands) and stop <= start for line, stop, start in rules)


@pytest.mark.parametrize("columns", [[1], [0], [-5], [2**31 - 1], [9, 9], []])
def test_columns_that_do_not_fit_their_bands_are_refused(columns):
    bands, columns = make_bands([9, 9, 0, 40, 10, 0]), np.int32(columns)
    with pytest.raises(ValueError, match="columns"):
        strips.sample(build_pyramid(np.zeros((20, 20), np.uint8), (20, 20)).planes, bands, columns)
    with pytest.raises(ValueError, match="does not fit"):
        trace_lines(np.zeros((strips.FIRST_SCRIPT + 1, 18), np.float32), bands, columns, 0.5, 1)


@given(wild_bands, generators, st.integers(1, 64), st.sampled_from([0, np.nan, np.inf, -np.inf, 1e30]))
def test_each_run_of_text_columns_is_one_line(bands, rng, scripts, odd):
    columns = rng.integers(1, 30, len(bands), np.int32)
    verdict = rng.normal(0, 4, (strips.FIRST_SCRIPT + scripts, columns.sum())).astype(np.float32)
    verdict[rng.random(verdict.shape) < 0.05] = odd
    is_text = verdict[strips.TEXT] > 0
    is_text[columns.cumsum() - 1] = False
    starts = np.flatnonzero(np.diff(is_text.astype(int), prepend=0) == 1)
    _, measures, poses, votes, sources = trace_lines(verdict, bands, columns, 0.5, 2)
    assert sources.tolist() == columns.cumsum().searchsorted(starts, "right").tolist()
    assert (measures["weakest"] > 0.5).all()
    if odd == 0:
        np.testing.assert_allclose([poses.sum(1), votes.sum(1)], 1, rtol=1e-4)


@given(generators, st.integers(0, 6), st.integers(0, 70), st.integers(0, 600))
def test_each_client_pays_the_facility_that_serves_it(rng, facilities, clients, opening_cost):
    costs = rng.integers(0, 256, (facilities, clients), np.uint8)
    labels, total = _facilities.open_greedily(costs, opening_cost)
    assert total == costs[np.unique(labels[labels >= 0])].min(0, initial=255).sum()


@quickly
@given(generators, sides, st.integers(1, 9), st.integers(0, 4))
def test_moments_and_row_ends_count_only_the_labels_in_range(rng, width, height, count):
    labels = rng.integers(-2, 6, (height, width), np.intc)
    lab = rng.uniform(0, 255, (3, height, width)).astype(np.float32)
    y, x = np.indices(labels.shape) + 0.5
    terms = np.stack([x, y, np.ones_like(x), *lab])
    moments, ends = _planes.moments(lab, labels, count), _regions.row_ends(labels, count)
    for label, mine in enumerate(labels == np.arange(count)[:, None, None]):
        np.testing.assert_allclose(moments[label], terms[:, mine] @ terms[:, mine].T)
        assert ends[label].tolist() == [
            row.nonzero()[0][[0, -1]].tolist() if row.any() else [-1, -1] for row in mine
        ]


@quickly
@given(generators, sides, st.integers(1, 9), st.integers(1, 4))
def test_costs_and_departures_are_distances_from_each_plane(rng, width, height, count):
    lab = rng.integers(0, 256, (height, width, 3), np.uint8)
    planes = rng.uniform([[-1], [-1], [0]], [[1], [1], [255]], (count, 3, 3)).astype(np.float32)
    y, x = np.indices((height, width)) + 0.5
    squares = ((lab - np.stack([x, y, np.ones_like(x)], 2) @ planes[:, None]) ** 2).sum(3)
    weights, base = np.full((count, 3), 0.005, np.float32), np.full(count, 3, np.float32)
    costs = _planes.data_costs(
        np.ascontiguousarray(lab.transpose(2, 0, 1), np.float32), planes, weights, base
    )
    np.testing.assert_allclose(costs, np.minimum(3 + 0.005 * squares, 255), atol=1.01)
    owners = rng.integers(0, count, (height, width), np.uint8)
    distances, _, histograms = _threshold.departures(lab, owners, planes)
    expected = np.sqrt(np.take_along_axis(squares, owners[None].astype(int), 0)[0])
    np.testing.assert_allclose(distances, np.minimum(expected, 255), atol=1.01)
    assert histograms.sum(1).tolist() == np.bincount(owners.ravel(), minlength=count).tolist()


@given(generators, st.integers(1, 40), st.integers(0, 80), st.integers(0, 6))
def test_no_edge_is_left_beside_a_superpixel_that_is_too_small(rng, nodes, edges, smallest):
    first, second = rng.integers(0, nodes, (2, edges), np.intc)
    roots = _superpixels.merge(first, second, np.sort(rng.random(edges, np.float32)), nodes, 0.3, smallest)
    sizes, is_between = np.bincount(roots)[roots], roots[first] != roots[second]
    assert (roots[roots] == roots).all()
    assert (np.minimum(sizes[first], sizes[second])[is_between] >= smallest).all()
